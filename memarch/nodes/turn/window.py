"""Sharing out the model's context, and making a conversation fit its share."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

from memarch.llm.providers import DEFAULT_CONTEXT_WINDOW
from memarch.llm.tokens import TokenCounter
from memarch.services import Services

TOKENS_PER_MESSAGE = 5


@dataclass(frozen=True)
class Budget:
    window: int
    prompt: int  # the rest is room for the reply, and for the error of counting with another tokenizer
    recall: int
    summary: int
    persona: int


def budget_of(services: Services) -> Budget:
    window = services.model.endpoint.context_window if services.model else DEFAULT_CONTEXT_WINDOW
    return Budget(
        window=window,
        prompt=window - min(window // 4, 8_000 + window // 10),
        recall=min(window // 7, 2_000),
        summary=min(window // 16, 600),
        persona=window // 10,
    )


def size_of(messages: Sequence[AnyMessage], tokens: TokenCounter) -> int:
    calls = [call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]
    texts = [*(message.text for message in messages), *(json.dumps(call) for call in calls)]
    return sum(tokens.count(text) + TOKENS_PER_MESSAGE for text in texts)


def turns_of(messages: Sequence[AnyMessage]) -> list[list[AnyMessage]]:
    """Cut only before a user's message, so that a tool call always stays with its result."""
    turns: list[list[AnyMessage]] = []
    for message in messages:
        if isinstance(message, HumanMessage) or not turns:
            turns.append([])
        turns[-1].append(message)
    return turns


def latest_turns(
    messages: Sequence[AnyMessage], room: int, tokens: TokenCounter, most: int | None = None
) -> list[AnyMessage]:
    """The last turn, and as many before it as fit the room and the count of messages."""
    kept: list[AnyMessage] = []
    for turn in reversed(turns_of(messages)):
        room -= size_of(turn, tokens)
        if kept and (room < 0 or (most is not None and len(kept) + len(turn) > most)):
            break
        kept = turn + kept
    return kept


def fit(messages: Sequence[AnyMessage], room: int, tokens: TokenCounter) -> list[AnyMessage]:
    """What to send: the latest turns, with the longest texts clipped if the last alone is too long."""
    kept = _with_every_call_answered(latest_turns(messages, room, tokens))
    while (excess := size_of(kept, tokens) - room) > 0:
        longest = max(range(len(kept)), key=lambda n: len(kept[n].text))
        size = tokens.count(kept[longest].text)
        if size < 20:
            break
        clipped = tokens.clip(kept[longest].text, max(size - excess, size // 2))
        kept[longest] = kept[longest].model_copy(update={"content": clipped})
    return kept


def _with_every_call_answered(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Providers refuse a tool call with no result, which a turn that was killed and never resumed leaves behind."""
    repaired: list[AnyMessage] = []
    for n, message in enumerate(messages):
        repaired.append(message)
        following = messages[n + 1] if n + 1 < len(messages) else None
        if isinstance(message, AIMessage) and not isinstance(following, ToolMessage):
            repaired += [
                ToolMessage("This call was interrupted.", tool_call_id=call["id"]) for call in message.tool_calls
            ]
    return repaired
