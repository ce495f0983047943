"""`memarch doctor`."""

import typer
from rich.text import Text

from memarch.interfaces.cli import display
from memarch.interfaces.cli.opening import opened
from memarch.interfaces.cli.options import Json

_STYLES = {"ok": "green", "warning": "yellow", "critical": "red"}


def doctor(context: typer.Context, as_json: Json = False) -> None:
    """Check the settings, the stores, the embedder, the models and the sandbox."""
    from memarch.records.errors import ConfigError, MemarchError

    try:
        with opened(context) as memarch:
            health = memarch.call("check_health")
    except MemarchError as error:
        check = "settings" if isinstance(error, ConfigError) else "database"
        health = {"findings": [{"check": check, "status": "critical", "detail": str(error)}]}
    (display.show_json if as_json else show_findings)(health)
    raise typer.Exit(any(finding["status"] == "critical" for finding in health["findings"]))


def show_findings(health: display.Result) -> None:
    for one in health["findings"]:
        status = (f"{one['status']:9}", _STYLES[one["status"]])
        display.out.print(Text.assemble(status, f"{one['check']:10}", display.inert(one["detail"])))
