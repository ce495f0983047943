"""Write docs/reference.md from the code. `make docs` runs this, and a test checks that the page is current."""

from collections.abc import Iterator
from pathlib import Path

import typer

from memarch.interfaces.cli.main import app
from memarch.interfaces.cli.slash import COMMANDS
from memarch.operations.registry import OPERATIONS
from memarch.settings import Settings

PAGE = Path(__file__).with_name("reference.md")


def lines() -> Iterator[str]:
    yield "# Reference\n\nGenerated from the code by `make docs`.\n\n## Commands\n"
    yield "`memarch --home FOLDER COMMAND` uses another home. `--help` explains each option.\n"
    yield "| Command | Options | What it does |\n|---|---|---|"
    for name, command in typer.main.get_command(app).commands.items():
        flags = [one.opts[0] for one in command.params if one.opts[0].startswith("-") and not one.hidden]
        arguments = [one.name.upper() for one in command.params if not one.opts[0].startswith("-")]
        yield f"| `{' '.join([name, *arguments])}` | {code(flags)} | {command.help} |"
    yield "\n## Slash commands\n\n| Command | What it does |\n|---|---|"
    yield from (f"| `{name}` | {escaped(command.__doc__)} |" for name, command in COMMANDS.items())
    yield "\n## Settings\n"
    yield "Each is a keyword of `Memarch`, a variable such as `MEMARCH_MODEL`, or a key in the home's `config.toml`."
    yield "The first of those three that is set wins. `home`, API keys and channel tokens cannot be in the file.\n"
    yield "| Setting | Default | Meaning |\n|---|---|---|"
    for name, field in Settings.model_fields.items():
        yield f"| `{name}` | {'' if field.default in (None, [], {}) else f'`{field.default}`'} | {field.description} |"
    yield "\n## Operations\n"
    yield "Run one with `Memarch.call` or `memarch call`. `?` marks an optional input. `tool_explain` gives the full"
    yield "schemas. Times are ISO 8601, and one with no zone is UTC. An unset `domain` is the client's selected one.\n"
    yield "| Operation | Input | Output | Effect, and agents that have it | What it does |\n|---|---|---|---|---|"
    for name, one in OPERATIONS.items():
        inputs = [key + ("" if field.is_required() else "?") for key, field in one.input.model_fields.items()]
        effect = ", ".join([one.effect, *one.surfaces])
        yield f"| `{name}` | {code(inputs)} | {code(list(one.output.model_fields))} | {effect} | {one.description} |"


def escaped(text: str) -> str:
    return text.replace("|", "\\|")


def code(names: list[str]) -> str:
    return " ".join(f"`{name}`" for name in names)


def page() -> str:
    return "\n".join(lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
