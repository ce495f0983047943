"""Where the agents on this machine keep their sessions."""

import os
from pathlib import Path


def claude_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def codex_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def local_histories() -> dict[Path, int]:
    """Each folder that holds sessions, and how many."""
    folders = (claude_folder() / "projects", codex_folder() / "sessions", codex_folder() / "archived_sessions")
    return {folder: count for folder in folders if (count := sum(1 for _ in folder.rglob("*.jsonl*")))}
