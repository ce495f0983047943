"""Opening the home for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from memarch.app.api import Memarch

CLIENT = "cli"


@contextmanager
def opened(context: typer.Context) -> Iterator["Memarch"]:
    from memarch.app.api import Memarch
    from memarch.interfaces.cli.display import ProgressBar

    with ProgressBar() as bar, Memarch(context.obj, client=CLIENT, on_progress=bar.update) as memarch:
        yield memarch
