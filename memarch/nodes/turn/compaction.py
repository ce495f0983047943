"""Folding old turns into a summary when the window fills. The transcript keeps them whole."""

from collections.abc import Sequence
from typing import Literal

from langchain_core.messages import AnyMessage, HumanMessage, RemoveMessage

from memarch import prompts
from memarch.nodes.turn.prompt import Prompter
from memarch.nodes.turn.reply import with_usage
from memarch.nodes.turn.state import TurnState, TurnUpdate, stop_signal, tell
from memarch.nodes.turn.window import budget_of, latest_turns, size_of, turns_of
from memarch.records.errors import ModelError
from memarch.records.events import Event
from memarch.services import Services
from memarch.text.sentences import quote, shorten

# Every checkpoint holds the whole window, so it is bounded however large the model's context is.
MAX_WINDOW_MESSAGES = 60


def after_recall(state: TurnState, prompter: Prompter) -> Literal["compact", "model", "quote"]:
    messages = state["messages"]
    is_full = (
        len(messages) > MAX_WINDOW_MESSAGES or size_of(messages, prompter.services.tokens) > prompter.room_for_history()
    )
    return "compact" if is_full and len(turns_of(messages)) > 1 else after_compact(state, prompter)


def after_compact(state: TurnState, prompter: Prompter) -> Literal["model", "quote"]:
    return "model" if prompter.services.model else "quote"


def compact(state: TurnState, prompter: Prompter) -> TurnUpdate:
    services, messages = prompter.services, state["messages"]
    kept = latest_turns(messages, prompter.room_for_history() // 3, services.tokens, most=MAX_WINDOW_MESSAGES // 3)
    old, summary = messages[: -len(kept)], state.get("summary", "")
    update: TurnUpdate = {"messages": [RemoveMessage(str(message.id)) for message in old]}
    if services.model:
        tell(Event(type="notice", text="Asking the model to summarise the older turns."))
        try:
            completion = services.model.ask(_request(summary, old, services), stop_signal())
        except ModelError:
            tell(Event(type="notice", text="The summary failed, so the start of each older message is kept instead."))
        else:
            summary = services.tokens.clip(completion.text.strip(), budget_of(services).summary)
            return update | {"summary": summary, "usage": with_usage(state, completion)}
    return update | {"summary": _excerpts(summary, old, services)}


def _request(summary: str, old: Sequence[AnyMessage], services: Services) -> str:
    budget, tokens = budget_of(services), services.tokens
    room = budget.prompt - budget.summary - 200
    each = max(room // len(old), 100) if size_of(old, tokens) > room else room
    lines = "\n".join(f"{message.type}: {quote(tokens.clip(message.text, each))}" for message in old if message.text)
    return prompts.render(
        "summary", words=budget.summary * 2 // 3, summary=quote(summary), conversation=tokens.clip(lines, room)
    )


def _excerpts(summary: str, old: Sequence[AnyMessage], services: Services) -> str:
    """Half for the summary so far, and the rest for what the user said last."""
    limit, tokens = budget_of(services).summary, services.tokens
    head, lines = tokens.clip(summary, limit // 2), list[str]()
    for message in reversed(old):
        line = f"The user said: {shorten(message.text, 160)}"
        if isinstance(message, HumanMessage) and tokens.count("\n".join([head, line, *lines])) <= limit:
            lines.insert(0, line)
    return "\n".join([head, *lines]).strip()
