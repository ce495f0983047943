"""Self-review: read the written files back, run the check, have the model compare, and send faults back."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal
from uuid import uuid4

from langchain_core.messages import SystemMessage

from memarch import prompts
from memarch.nodes.work import asking
from memarch.nodes.work.files import other_workspace
from memarch.nodes.work.prompt import Prompter, quoted_files
from memarch.nodes.work.state import Update, WorkState, notice, tell, turn_id
from memarch.records.errors import InputError
from memarch.records.events import Event
from memarch.records.fields import Record
from memarch.services import Services
from memarch.text.encodings import decode
from memarch.text.replies import record_in
from memarch.text.secrets import redact
from memarch.text.sentences import quote, shorten
from memarch.tools.inspection import faults_in

MAX_ROUNDS = 2
MAX_FAULTS = 8

_TELLING = re.compile(r"\b(?:[Tt]est[\w.:]{1,60}\w|\w{1,40}(?:Error|Exception)|\d+ (?:failed|errors?))\b")


class _Compared(Record):
    faults: list[str]


def review(state: WorkState, prompter: Prompter) -> Update:
    """The cheap ways come first, and the first that finds a fault ends the round."""
    if other_workspace(state, prompter.services):
        return {}  # It stays due, so the model's node comes next, and stops the work.
    files, check, checked = _read_back(state, prompter.services), state["check"], state["checked"]
    if faults := list(_inspect(files, state, prompter.services)):
        return _found(state, faults)
    if check and not checked:
        tell(Event(type="progress", text="Running the check."))
        call = {"key": uuid4().hex[:12], "name": "cmd_run", "args": {"cmd": check["cmd"]}}
        return {"pending": [call | {"is_check": True, "is_the_users": check["is_the_users"]}]}
    if check and checked and checked["passed"] is False:
        return _found(state, [f"The check `{check['cmd']}` failed:\n{checked['text']}"])
    is_verified = bool(checked and checked["passed"])
    update: Update = {}
    if files and state["request"]:
        compared, update = _compare(files, state, prompter)
        if compared and compared.faults:
            return update | _found(state, [shorten(fault, 400) for fault in compared.faults])
        is_verified = is_verified or compared is not None
    if files or is_verified:
        tell(Event(type="progress", text="Review found no fault."))
    return update | {"faults": [], "passed": True if is_verified else None, "review_is_due": False}


def after_review(state: WorkState) -> Literal["approve", "model", "done"]:
    return "approve" if state["pending"] else "model" if state["review_is_due"] else "done"


def gist(fault: str) -> str:
    """One line. A failed check's last lines say the most."""
    first, *rest = filter(str.strip, fault.split("\n"))
    return shorten(" ".join([first, *rest[-2:]]), 400)


def without_output(fault: str) -> str:
    """For a lesson. Of what a failed check printed, it keeps the names of tests and errors, and no prose."""
    head, failed, output = fault.partition("` failed:")
    names = dict.fromkeys(_TELLING.findall(output))
    return f"{head}` failed ({', '.join(names) or 'no test is named'})." if failed else fault


def _found(state: WorkState, faults: list[str]) -> Update:
    faults, gives_up = faults[:MAX_FAULTS], state["rounds"] >= MAX_ROUNDS
    gists, update = [gist(fault or "?") for fault in faults], {"passed": False, "checked": None}
    if gives_up:
        return update | {"faults": gists, "review_is_due": False}
    tell(Event(type="progress", text=f"Review sends it back: {' '.join(gists)}"))
    feedback = SystemMessage(prompts.render("faults", faults="\n".join(f"- {quote(fault)}" for fault in faults)))
    return update | {
        "messages": [feedback],
        "faults": gists,
        "fixed": state["fixed"] + gists,
        "rounds": state["rounds"] + 1,
    }


def _read_back(state: WorkState, services: Services) -> dict[str, str]:
    files = {}
    for name in state["written"]:
        with suppress(InputError):  # It has been moved or deleted since.
            files[name] = services.workspace.text(name)
    return files


def _inspect(files: dict[str, str], state: WorkState, services: Services) -> Iterator[str]:
    originals = services.editor.originals(turn_id(state))
    for name, text in files.items():
        before = originals.get(name)
        yield from faults_in(name, text, decode(before.data) if before and before.data else "")


def _compare(files: dict[str, str], state: WorkState, prompter: Prompter) -> tuple[_Compared | None, Update]:
    services = prompter.services
    tell(Event(type="progress", text=f"Asking the model to compare {', '.join(files)} with the request."))
    masked = {name: redact(text[:200_000], services.known_secrets) for name, text in files.items()}

    def prompt(room: int) -> str:
        request = quote(services.tokens.clip(state["request"], room // 4))
        return prompts.render("compare", request=request, files=quoted_files(masked, room * 2 // 3, services))

    asked = asking.ask(state, prompter, prompt)
    compared = record_in(asked.text, _Compared)
    if compared is None and not asked.update["stopped"]:
        notice("The model's comparison could not be read, so it does not count.")
    # The work stays its author's, whoever had to step in to compare it.
    return compared, asked.update | {"route": state["route"], "has_read_outside": True}
