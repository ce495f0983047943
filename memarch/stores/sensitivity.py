"""What counts as sensitive besides a sensitive memory itself."""

from typing import Any

from sqlalchemy import ColumnElement, and_, bindparam, exists, select, union

from memarch.stores.tables import memories, mentions, messages


def is_sensitive(message_id: ColumnElement[Any]) -> ColumnElement[bool]:
    """Whether the message stated a sensitive memory, or was given one."""
    mention, memory = mentions.alias(), memories.alias()
    return exists().where(mention.c.message_id == message_id, mention.c.memory_id == memory.c.id, memory.c.sensitive)


_IDS = bindparam("ids", expanding=True, type_=memories.c.id.type)
_asked = messages.alias()  # A reply repeats what it answers.

SENSITIVE_AMONG = union(
    select(memories.c.id).where(memories.c.id.in_(_IDS), memories.c.sensitive),
    select(messages.c.id).where(messages.c.id.in_(_IDS), is_sensitive(messages.c.id)),
    select(messages.c.id)
    .join(_asked, and_(_asked.c.domain == messages.c.domain, _asked.c.thread == messages.c.thread))
    .where(messages.c.id.in_(_IDS), messages.c.role == "assistant", _asked.c.position == messages.c.position - 1)
    .where(_asked.c.role == "user", is_sensitive(_asked.c.id)),
    select(memories.c.id)
    .join(mentions)
    .where(memories.c.id.in_(_IDS), memories.c.kind != "semantic", mentions.c.stated)
    .where(is_sensitive(mentions.c.message_id)),
)
