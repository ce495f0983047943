"""A turn's state: a bounded window of messages, a summary, and pointers to what was recalled.

Everything in it is plain data or a LangChain message, so that a checkpoint names none of memarch's classes.
"""

import threading
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.config import get_config, get_stream_writer
from langgraph.graph import add_messages

from memarch.records.events import Event
from memarch.records.messages import message_id


class TurnInput(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class TurnState(TurnInput, total=False):
    summary: str
    thread: str
    domain: str
    client: str
    recorded: str  # the id of the window's last message that the transcript has
    erasures: int  # how many erasures had begun when the turn did

    # These start afresh with each turn.
    asked: str  # the id of the user's message
    at: str
    query: str
    budget: int
    in_view: list[str]
    rungs: list[str]
    finds: list[dict[str, Any]]
    steps: int
    usage: dict[str, int]
    error: str
    stopped: bool
    deferred: list[dict[str, Any]]  # destructive tool calls, which wait until the turn is recorded
    captured: list[dict[str, str]]
    verdicts: list[dict[str, Any]]


TurnUpdate = dict[str, Any]


def transcript_id(state: TurnState, window_id: str) -> str:
    return message_id(state["domain"], state["thread"], window_id)


def tell(event: Event) -> None:
    get_stream_writer()(event.model_dump(mode="json", exclude_none=True))


def stop_signal() -> threading.Event:
    """Set by the caller to cut the reply short. It travels in the config, since it cannot be checkpointed."""
    signal: threading.Event = get_config()["configurable"].get("stop") or threading.Event()
    return signal
