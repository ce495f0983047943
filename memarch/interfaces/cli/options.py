"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Domain = Annotated[str | None, typer.Option(help="Use this domain instead of the selected one.")]
Thread = Annotated[str | None, typer.Option(help="The thread's name.")]
Workspace = Annotated[Path | None, typer.Option(help="The folder that tools work in. Default: one in the home.")]
Attach = Annotated[list[Path] | None, typer.Option(help="A text file to send with the message.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Allow what would be asked. It lifts no confinement.")]
