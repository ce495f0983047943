"""The nodes that keep the window and the transcript in step: intake before the reply, record after it."""

import json
from collections.abc import Sequence

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, RemoveMessage
from langgraph.config import get_config
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from memarch.memory.tombstones import FORGOTTEN
from memarch.nodes.turn.state import TurnState, TurnUpdate, tell, transcript_id
from memarch.nodes.turn.window import budget_of
from memarch.records.errors import InputError
from memarch.records.events import Event
from memarch.records.fields import MAX_TEXT_CHARS
from memarch.records.messages import Message, Role
from memarch.services import Services
from memarch.text.encodings import storable
from memarch.text.secrets import redact

REBUILT_MESSAGES = 30
# The name of a reply that only quotes memory.
QUOTING = "memory"

_ROLES: dict[str, Role] = {"human": "user", "ai": "assistant", "tool": "tool"}


def intake(state: TurnState, services: Services) -> TurnUpdate:
    """Store the user's message before anything can fail, and start the turn."""
    options = get_config()["configurable"]
    client = options.get("client", "python")
    domain = options.get("domain") or services.stores.domains.selected(client)
    here: TurnState = {
        "messages": [],
        "thread": str(options.get("thread_id", "default")),
        "domain": domain,
        "client": client,
    }
    arrived = _unrecorded(state)
    if not arrived or not isinstance(arrived[-1], HumanMessage) or not arrived[-1].text.strip():
        raise InputError("A turn needs a message from the user.")
    clean = [one.model_copy(update={"content": redact(storable(one.text), services.known_secrets)}) for one in arrived]
    if clean[-1].text != storable(arrived[-1].text):
        tell(Event(type="notice", text="A secret in your message was masked. It is not stored, nor sent to a model."))

    update: TurnUpdate = {"messages": clean}
    earlier = state["messages"][: -len(arrived)]
    if not earlier or state.get("domain", domain) != domain:
        earlier = [one for one in rebuilt_window(here, services) if all(one.id != new.id for new in clean)]
        update = {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *earlier, *clean], "summary": ""}
    erasures = services.stores.erasures.count()
    _store(here, clean, services)
    return {
        **here,
        **update,
        "recorded": clean[-1].id,
        "erasures": erasures,
        "asked": clean[-1].id,
        "at": services.clock().isoformat(),
        "query": services.tokens.clip(clean[-1].text[: 8 * MAX_TEXT_CHARS], 400),
        "budget": budget_of(services).recall,
        "in_view": [transcript_id(here, str(one.id)) for one in (*earlier, *clean)],
        "steps": 0,
        "usage": {},
        "error": "",
        "stopped": False,
        "deferred": [],
        "captured": [],
        "verdicts": [],
    }


def record(state: TurnState, services: Services) -> TurnUpdate:
    replies = _unrecorded(state)
    in_context = [find["id"] for find in state["finds"] if find["fitted"]]
    with services.stores.transaction():
        if _was_given_something_now_forgotten(state, services):
            replies = [AIMessage(FORGOTTEN, id=reply.id) for reply in replies[-1:]]
        in_context += [memory_id for _, memory_id in services.stores.memories.mentioned_in(in_context, stated=True)]
        _store(state, replies, services)
        for reply in replies[-1:]:
            services.stores.memories.mention(in_context, transcript_id(state, str(reply.id)), stated=False)
    services.indexer.keep_up()
    return {"recorded": state["messages"][-1].id, "in_view": []}


def rebuilt_window(state: TurnState, services: Services) -> list[AnyMessage]:
    """The end of the thread from its transcript, for when its checkpoints are gone or it was imported."""
    tail = services.stores.transcripts.tail(state["domain"], state["thread"], REBUILT_MESSAGES)
    return [
        (HumanMessage if message.role == "user" else AIMessage)(message.text, id=message.external_id)
        for message in tail
        if message.searchable
    ]


def _was_given_something_now_forgotten(state: TurnState, services: Services) -> bool:
    """A forget that ran while the model was answering could not see the reply."""
    stores = services.stores
    if stores.erasures.count() == state["erasures"]:
        return False
    memories = {find["id"] for find in state["finds"] if find["fitted"] and find["sort"] == "memory"}
    messages = {
        *state["in_view"],
        *(find["id"] for find in state["finds"] if find["fitted"] and find["sort"] == "message"),
    }
    intact = [message for message in stores.transcripts.get(messages) if FORGOTTEN not in message.text]
    return len(stores.memories.get(memories)) < len(memories) or len(intact) < len(messages)


def _unrecorded(state: TurnState) -> list[AnyMessage]:
    ids = [message.id for message in state["messages"]]
    return state["messages"][ids.index(state["recorded"]) + 1 if state.get("recorded") in ids else 0 :]


def _store(state: TurnState, window: Sequence[AnyMessage], services: Services) -> None:
    now, batch = services.clock(), []
    for message in window:
        calls = message.tool_calls if isinstance(message, AIMessage) else []
        lines = [message.text, *(f"{call['name']}({json.dumps(call['args'], ensure_ascii=False)})" for call in calls)]
        role = _ROLES.get(message.type, "system")
        batch.append(
            Message(
                id=transcript_id(state, str(message.id)),
                external_id=str(message.id),
                domain=state["domain"],
                thread=state["thread"],
                role=role,
                text=redact(storable("\n".join(filter(None, lines))), services.known_secrets),
                at=now,
                client=state["client"],
                searchable=role in ("user", "assistant") and not calls and message.name != QUOTING,
            )
        )
    services.stores.transcripts.append(batch)
