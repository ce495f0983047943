"""Reading a thread as turns: a message of the user's, and the replies and failed calls that followed it."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from memarch.records.branches import REPLAY_CLIENT
from memarch.records.messages import Message
from memarch.stores.database import Database, batches
from memarch.stores.tables import messages, traces
from memarch.text.calls import FAILED

_m = messages.c


def last_turns(database: Database, domain: str, thread: str, limit: int) -> list[list[Message]]:
    """Oldest first. A task's instructions to its model are stored as the user's, but are not searchable."""
    here = (_m.domain == domain, _m.thread == thread)
    opens = (_m.role == "user") & (_m.searchable | (_m.client == REPLAY_CLIENT))
    openings = select(_m.position).where(*here, opens).order_by(_m.position.desc())
    turns: list[list[Message]] = []
    with database.read() as connection:
        start = connection.scalar(openings.offset(limit - 1).limit(1)) or 0
        is_failure = (_m.role == "tool") & _m.text.startswith(FAILED)
        shown = select(messages).where(*here, _m.position >= start, _m.role.in_(("user", "assistant")) | is_failure)
        for row in connection.execute(shown.order_by(_m.position)).mappings():
            message = Message.model_validate(dict(row))
            if not turns or (message.role == "user" and (message.searchable or message.client == REPLAY_CLIENT)):
                turns.append([])
            turns[-1].append(message)
    return turns


def traces_of(database: Database, message_ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    query = select(traces.c.message_id, traces.c.trace)
    with database.read() as connection:
        found = (connection.execute(query.where(traces.c.message_id.in_(ids))) for ids in batches(message_ids))
        return {key: trace for rows in found for key, trace in rows}
