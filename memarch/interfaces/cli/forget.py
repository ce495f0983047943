"""`memarch forget`: preview, ask, erase."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from memarch.interfaces.cli import display
from memarch.interfaces.cli.opening import opened
from memarch.interfaces.cli.options import Domain, Json

if TYPE_CHECKING:
    from memarch.app.api import Memarch

# An operation and its input.
Request = tuple[str, dict[str, Any]]


def forget(
    context: typer.Context,
    what: Annotated[str | None, typer.Argument(help="A memory's id, or words to find it by.")] = None,
    thread: Annotated[str | None, typer.Option(help="Erase this thread, and the memories that it stated.")] = None,
    whole_domain: Annotated[str | None, typer.Option(help="Erase this domain.")] = None,
    sensitive: Annotated[bool, typer.Option("--sensitive", help="Erase the memories about health and mood.")] = False,
    everything: Annotated[
        Literal["memories", "history"] | None, typer.Option("--all", help="Erase all of one, in every domain.")
    ] = None,
    domain: Domain = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: Json = False,
) -> None:
    """Erase for good, after showing what will go."""
    if sum(map(bool, (what, thread, whole_domain, sensitive, everything))) != 1:
        raise typer.BadParameter("Give one of: a memory, --thread, --whole-domain, --sensitive, --all.")
    with opened(context) as memarch:
        request: Request
        if what:
            request = find_memory(memarch, what, domain, may_guess=not yes)
        elif thread:
            request = "forget_thread", {"thread": thread, "domain": domain}
        elif whole_domain:
            request = "forget_domain", {"domain": whole_domain}
        elif sensitive:
            request = "forget_sensitive", {"domain": domain}
        else:
            request = "forget_all", {"what": everything, "confirm": True}
        receipt = erase(memarch, request, ask=not yes)
        if receipt is None:
            raise typer.Exit(1)
        (display.show_json if as_json else display.show_receipt)(receipt)


def find_memory(memarch: "Memarch", what: str, domain: str | None, *, may_guess: bool) -> Request:
    from memarch.records.errors import InputError

    if re.fullmatch("[0-9a-f]{12}", what):
        return "forget_memory", {"id": what}
    hits = memarch.recall(what, domain=domain, limit=5)
    if not hits:
        raise InputError(
            f'No memory has the id "{what}" or bears on those words. `memarch list --history` shows them all, '
            "and `memarch forget --thread NAME` erases messages that made no memory."
        )
    if not may_guess:
        raise InputError(f'--yes needs an id. The best match is {hits[0].id}: "{hits[0].text}".')
    return "forget_memory", {"id": hits[0].id}


def erase(memarch: "Memarch", request: Request, *, ask: bool) -> display.Result | None:
    """The receipt, or None if the user says no."""
    operation, arguments = request
    if ask:
        preview = memarch.call(operation, arguments | {"preview": True})
        for memory in preview["memories"][:20]:
            display.say(f"{memory['id']}  {display.day(memory['at'])}  {memory['text']}", console=display.err)
        if not display.agrees(f"This erases {display.counted(preview['erased'])} for good. Go ahead?"):
            display.note("Nothing was erased.")
            return None
    return memarch.call(operation, arguments)
