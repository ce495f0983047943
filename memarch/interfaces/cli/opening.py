"""Opening the home for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from memarch.app.api import Memarch

CLIENT = "cli"


@contextmanager
def opened(context: typer.Context, workspace: Path | None = None) -> Iterator["Memarch"]:
    from memarch.app.api import Memarch
    from memarch.interfaces.cli.display import ProgressBar

    workspace = workspace or context.find_root().params["workspace"]
    settings: dict[str, Any] = {"workspace": workspace} if workspace else {}
    with ProgressBar() as bar, Memarch(context.obj, client=CLIENT, on_progress=bar.update, **settings) as memarch:
        yield memarch
