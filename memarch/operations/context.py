"""The retrieval ladder for a caller, and the account of what it gave a turn."""

from datetime import datetime

from pydantic import Field

from memarch.operations.definition import Context, operation
from memarch.records.errors import InputError
from memarch.records.fields import Arguments, Name, Query, Record
from memarch.records.models import Choice
from memarch.records.recalled import Find, Recalled, Rung
from memarch.records.verdicts import Outcome


class ContextInput(Arguments):
    query: Query = Field(description="What you are about to do or answer.")
    domain: Name | None = None
    budget: int = Field(1_000, ge=50, le=20_000, description="In tokens.")


class ActionContext(Record):
    text: str = Field(description="Dated, quoted lines, ready for a prompt.")
    tokens: int
    rungs: list[Rung] = Field(description="Those that were reached.")
    items: list[Recalled]


class ExplainInput(Arguments):
    thread: Name | None = Field(None, description="Unset: whichever was last active.")
    back: int = Field(0, ge=0, le=1_000, description="How many turns before the last.")


class Written(Record):
    outcome: Outcome
    id: str | None
    text: str | None = Field(description="The memory's text, if there is one and it has not been forgotten.")
    retired: list[str]


class Explanation(Record):
    thread: str
    message: str
    at: datetime | None
    budget: int
    rungs: list[Rung]
    found: list[Recalled]
    route: list[Choice] = Field(description="The models, in the order in which they were to be tried.")
    written: list[Written]


@operation("read", "mcp")
def pre_action_context(context: Context, asked: ContextInput) -> ActionContext:
    """Gather what to know before acting: open topics, who the user is, relevant facts, and past messages if
    those are thin, all within a token budget."""
    from memarch.memory.ladder import as_context

    domain = context.domain(asked.domain)
    result = context.graphs.run("ladder", {"query": asked.query, "domain": domain, "budget": asked.budget})
    hidden = context.hidden_among([find["id"] for find in result["finds"]])
    finds = [Find(**find) for find in result["finds"] if find["fitted"] and find["id"] not in hidden]
    entries = context.visible_catalog() if "catalog" in result["rungs"] else []
    items = context.services.ladder.load(finds, domain, entries)
    text = as_context(items)
    return ActionContext(text=text, tokens=context.services.tokens.count(text), rungs=result["rungs"], items=items)


@operation("read")
def explain_turn(context: Context, asked: ExplainInput) -> Explanation:
    """Show for a recent turn what each rung found, the scores, what fitted, the route, and what was written."""
    stores = context.services.stores
    recent = stores.traces.recent(asked.thread, asked.back)
    if recent is None:
        raise InputError(
            f'There is no such turn in the thread "{asked.thread}".' if asked.thread else "There is no such turn yet."
        )
    message, trace = stores.transcripts.get([recent[0]])[0], recent[1]
    finds = [Find(**find) for find in trace["finds"]]
    texts = {
        memory.id: memory.text for memory in stores.memories.get(one["id"] for one in trace["written"] if one["id"])
    }
    return Explanation(
        thread=message.thread,
        message=message.text,
        at=message.at,
        budget=trace["budget"],
        rungs=trace["rungs"],
        found=context.services.ladder.load(finds, message.domain, context.catalog()),
        route=trace["choices"],
        written=[Written(**one, text=texts.get(one["id"])) for one in trace["written"]],
    )
