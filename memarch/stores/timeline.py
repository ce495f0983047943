"""Choosing the facts of a timeline."""

from datetime import datetime

from sqlalchemy import or_, select

from memarch.stores.database import Database
from memarch.stores.memories import WAS_TRUE
from memarch.stores.tables import memories

_m = memories.c
_SUCCESSORS = select(memories.alias().c.replaced_by)
_HAS_CHANGED = or_(_m.replaced_by.is_not(None), _m.id.in_(_SUCCESSORS).is_(True))


def fact_ids(database: Database, domain: str, as_of: datetime | None, limit: int) -> list[str]:
    """Of each fact the last version, or the one that was true at `as_of`."""
    query = select(_m.id).where(_m.domain == domain, _m.kind != "episodic")
    query = query.where(WAS_TRUE).params(now=as_of) if as_of else query.where(_m.replaced_by.is_(None))
    with database.read() as connection:
        return list(connection.scalars(query.order_by(_HAS_CHANGED.desc(), _m.valid_from.desc()).limit(limit)))
