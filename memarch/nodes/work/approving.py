"""Asking the user before a call that destroys something or reaches outside."""

from langgraph.types import interrupt

from memarch.nodes.work.calling import Calls
from memarch.nodes.work.files import other_workspace
from memarch.nodes.work.state import Update, WorkState, stop_signal
from memarch.records.errors import ArgumentError, MemarchError
from memarch.records.tools import Approval, StandingAnswer
from memarch.services import Services
from memarch.text.calls import NO_WAY_AROUND
from memarch.text.secrets import redact


def approve(state: WorkState, calls: Calls) -> Update:
    """Marks the next call as refused or as allowed. It runs twice when it asks, so it changes nothing before that."""
    call, services = state["pending"][0], calls.prompter.services
    if elsewhere := other_workspace(state, services):
        return {"pending": [call | {"refusal": elsewhere}, *state["pending"][1:]]}
    try:
        tool, arguments = calls.next_call(state)
        approval = tool.asks(arguments, calls.caller(state))
    except MemarchError as error:
        marks = {"refusal": str(error), "is_bad": isinstance(error, ArgumentError)}
    else:
        refusal = approval and _refusal(approval, state, services, is_the_users=call.get("is_the_users", False))
        unconfined = bool(approval and approval.each_time)
        marks = {"refusal": refusal or "", "is_disallowed": bool(refusal), "unconfined": unconfined}
    return {"pending": [call | marks, *state["pending"][1:]]}


def _refusal(approval: Approval, state: WorkState, services: Services, is_the_users: bool) -> str | None:
    permissions, thread = services.stores.permissions, state["thread"]
    standing = [
        one.allowed for one in permissions.answers() if one.action == approval.action and one.thread in (None, thread)
    ]
    if is_the_users and not approval.each_time:
        return None
    if not all(standing):
        return f"The user never allows {approval.action}.{NO_WAY_AROUND}"
    if standing and not approval.each_time:
        return None
    shown = approval.model_copy(update={"detail": redact(approval.detail, services.known_secrets)})
    answer = "no" if stop_signal().is_set() else interrupt(shown.model_dump())
    if answer == "never" or (answer in ("thread", "always") and not approval.each_time):
        where = thread if answer == "thread" else None
        permissions.keep(StandingAnswer(action=approval.action, thread=where, allowed=answer != "never"))
    if answer in (True, "once", "thread", "always"):
        return None
    return f"The user did not allow it.{NO_WAY_AROUND}"
