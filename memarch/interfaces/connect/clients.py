"""Where each client keeps its MCP servers, and what memarch puts there."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from memarch.importers.histories import claude_folder, codex_folder
from memarch.interfaces.connect.commented_json import Json
from memarch.interfaces.connect.documents import Keys, Syntax, Toml

NAME = "memarch"
HOOK_EVENTS = ("SessionStart", "UserPromptSubmit", "SessionEnd")
HOOK_SECONDS = 10

_OWN_HOOK = re.compile(r"\bmemarch(?:\.exe)?['\"]? (?:--home .+ )?hook$", re.I)


@dataclass(frozen=True)
class Config:
    """A file, and for each of memarch's keys in it, what becomes of the value. None stands for no value."""

    file: Path
    syntax: Syntax
    connecting: Mapping[Keys, Callable[[Any], Any]]
    undoing: Callable[[Any], Any]


def configs_of(client: str, home: Path, hooks: bool = True) -> list[Config]:
    """The first registers the server."""
    file, table = _place(client)
    command, *arguments = _own_command()
    entry = {"type": "stdio"} if client in ("claude-code", "cursor", "vscode") else {}
    server = entry | {"command": command, "args": [*arguments, "mcp", "--client", client]}

    def with_server(old: Any) -> dict[str, Any]:
        """The user's own options, variables and --tools stay."""
        kept = {key: value for key, value in dict(old or {}).items() if key != "url"}
        was = list(kept.get("args") or [])
        tool_sets = was[was.index("--tools") :][:2] if "--tools" in was else []
        env = dict(kept.get("env") or {}) | {"MEMARCH_HOME": str(home)}
        return kept | server | {"args": [*server["args"], *tool_sets], "env": env}

    def with_hook(groups: Any) -> Any:
        line = shlex.join([command, *arguments, "--home", str(home), "hook"])
        own = {"hooks": [{"type": "command", "command": line, "timeout": HOOK_SECONDS}]}
        return groups if own in (groups or []) else [*(_without_hook(groups) or []), own]

    configs = [Config(file, Toml() if client == "codex" else Json(), {(table, NAME): with_server}, lambda old: None)]
    if client == "claude-code" and hooks:
        events: dict[Keys, Callable[[Any], Any]] = {("hooks", event): with_hook for event in HOOK_EVENTS}
        configs.append(Config(claude_folder() / "settings.json", Json(), events, _without_hook))
    return configs


def _place(client: str) -> tuple[Path, str]:
    def of_app(name: str) -> Path:
        return user_config_path(name, appauthor=False, roaming=True)

    claude = claude_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return {
        "claude-code": (claude / ".claude.json", "mcpServers"),
        "claude-desktop": (of_app("Claude") / "claude_desktop_config.json", "mcpServers"),
        "codex": (codex_folder() / "config.toml", "mcp_servers"),
        "cursor": (Path.home() / ".cursor" / "mcp.json", "mcpServers"),
        "vscode": (of_app("Code") / "User" / "mcp.json", "servers"),
    }[client]


def _own_command() -> list[str]:
    """By its full path, since a desktop app lacks the shell's PATH."""
    script = shutil.which(NAME, path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-P", "-m", NAME]


def _without_hook(groups: Any) -> Any:
    if not isinstance(groups, list | None):
        raise ValueError("the hooks of an event are not a list")
    kept = []
    for group in groups or []:
        others = [hook for hook in group.get("hooks", []) if not _OWN_HOOK.search(hook.get("command", ""))]
        if others == group.get("hooks", []):
            kept.append(group)
        elif others:
            kept.append(group | {"hooks": others})
    return kept or (None if groups else groups)
