"""Finding what replays have copied from a thread."""

from sqlalchemy import select

from memarch.records.branches import REPLAY_CLIENT, is_branch_of
from memarch.records.messages import Message
from memarch.stores.database import Database
from memarch.stores.tables import messages

_m = messages.c


def replays_of(database: Database, domain: str, thread: str) -> list[Message]:
    """The messages that replays wrote in the thread's branches, without the turns that followed there."""
    query = select(messages).where(_m.domain == domain, _m.client == REPLAY_CLIENT)
    with database.read() as connection:
        rows = connection.execute(query.where(_m.thread.startswith(thread, autoescape=True))).mappings()
        return [Message.model_validate(dict(row)) for row in rows if is_branch_of(row["thread"], thread)]
