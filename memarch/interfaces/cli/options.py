"""Options that several commands take."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Domain = Annotated[str | None, typer.Option(help="Use this domain instead of the selected one.")]
Thread = Annotated[str | None, typer.Option(help="The thread's name.")]
