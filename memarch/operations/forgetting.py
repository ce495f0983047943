"""Erasing a memory, a thread, a domain, or everything."""

from typing import Literal

from pydantic import Field

from memarch.operations.definition import Context, operation
from memarch.records.errors import InputError
from memarch.records.fields import Arguments, Name
from memarch.records.tools import Approval
from memarch.records.verdicts import Receipt

UNSEARCHED = "perhaps places that this client may not search"


class _Previewable(Arguments):
    preview: bool = Field(False, description="Only report what would be erased.")


class ForgetInput(_Previewable):
    id: Name


class ForgetThreadInput(_Previewable):
    thread: Name
    domain: Name | None = None


class ForgetDomainInput(_Previewable):
    domain: Name


class ForgetSensitiveInput(_Previewable):
    domain: Name | None = None


class ForgetAllInput(_Previewable):
    what: Literal["memories", "history"]
    confirm: bool = False


def _asks_to_forget(context: Context, asked: ForgetInput) -> Approval:
    return Approval(tool="forget_memory", action="forget_memory", detail=context.memory(asked.id).text)


@operation("destructive", "model", "mcp", asks=_asks_to_forget)
def forget_memory(context: Context, asked: ForgetInput) -> Receipt:
    """Erase a memory for good, with its earlier versions and its traces in messages. Only when the user asks."""
    caller, eraser = context.caller, context.services.eraser
    receipt = eraser.forget(lambda plan: plan.for_memories([context.memory(asked.id)]), preview=asked.preview)
    if caller.domains is None and caller.may_see_sensitive:
        return receipt
    # Where else its words are, and even whether, would tell of what this caller may not see.
    shown = {memory.id for memory in context.visible([one.id for one in receipt.memories])}
    limited = {"remaining": [UNSEARCHED], "memories": [one for one in receipt.memories if one.id in shown]}
    return receipt.model_copy(update=limited)


@operation("destructive")
def forget_thread(context: Context, asked: ForgetThreadInput) -> Receipt:
    """Erase a thread's messages, their copies in its replays, and the memories that they stated."""
    from memarch.stores.branches import replays_of

    stores, domain = context.services.stores, context.domain(asked.domain)
    messages = stores.transcripts.everything(domain, asked.thread)
    if not messages:
        raise InputError(f'There is no thread "{asked.thread}" in the domain "{domain}".')
    messages += replays_of(stores.database, domain, asked.thread)
    stated = stores.memories.mentioned_in([message.id for message in messages], stated=True)
    memories = stores.memories.get(memory_id for _, memory_id in stated)
    return context.services.eraser.forget(lambda plan: plan.for_memories(memories, messages), preview=asked.preview)


@operation("destructive")
def forget_domain(context: Context, asked: ForgetDomainInput) -> Receipt:
    """Erase a domain with all that it holds."""
    if asked.domain not in context.services.stores.domains.names():
        raise InputError(f'There is no domain "{asked.domain}".')
    return context.services.eraser.forget(lambda plan: plan.for_domain(asked.domain), preview=asked.preview)


@operation("destructive")
def forget_sensitive(context: Context, asked: ForgetSensitiveInput) -> Receipt:
    """Erase a domain's memories about health and mood, expired ones included."""
    memories = [
        one for one in context.services.stores.memories.everything(context.domain(asked.domain)) if one.sensitive
    ]
    return context.services.eraser.forget(lambda plan: plan.for_memories(memories), preview=asked.preview)


@operation("destructive")
def forget_all(context: Context, asked: ForgetAllInput) -> Receipt:
    """Erase every memory, or every conversation, in every domain. Needs `confirm`."""
    if not (asked.confirm or asked.preview):
        raise InputError(f"This erases all {asked.what} for good. Pass confirm=true to go ahead.")
    return context.services.eraser.forget(
        lambda plan: plan.for_all_memories() if asked.what == "memories" else plan.for_all_history(),
        preview=asked.preview,
    )
