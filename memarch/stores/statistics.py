"""Counting what a home holds."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from typing import Any

from sqlalchemy import Select, Table, func, select

from memarch.stores import tables
from memarch.stores.bundle import Stores
from memarch.stores.memories import CURRENT

TOPICS_SHOWN = 15


def statistics(stores: Stores, domain: str | None, now: datetime) -> dict[str, Any]:
    def within(query: Select[*tuple[Any, ...]], table: Table) -> Select[*tuple[Any, ...]]:
        return (query.where(table.c.domain == domain) if domain else query).select_from(table)

    memories = tables.memories
    counted = {
        "memories": memories,
        "messages": tables.messages,
        "documents": tables.documents,
        "reviews": tables.reviews,
    }
    kinds, layers, topics = Counter[str](), Counter[str](), Counter[str]()
    with stores.database.read() as connection:
        counts = {
            name: connection.execute(within(select(func.count()), table)).scalar_one()
            for name, table in counted.items()
        }
        threads = select(func.count(tables.messages.c.thread.distinct()))
        counts["threads"] = connection.execute(within(threads, tables.messages)).scalar_one()
        current = within(select(memories.c.kind, memories.c.layer, memories.c.topics).where(CURRENT), memories)
        for kind, layer, keywords in connection.execute(current, {"now": now}):
            kinds[kind] += 1
            layers[layer] += 1
            topics.update(keywords)
    counts |= {"memories": kinds.total(), "history": counts["memories"] - kinds.total()}
    return {
        "counts": counts,
        "by_kind": kinds,
        "by_layer": layers,
        "topics": dict(topics.most_common(TOPICS_SHOWN)),
        "disk_bytes": _disk_bytes(stores),
    }


def _disk_bytes(stores: Stores) -> dict[str, int]:
    sizes = Counter[str]()
    for file in stores.home.path.rglob("*"):
        with suppress(FileNotFoundError):
            top = file.relative_to(stores.home.path).parts[0].removesuffix("-wal").removesuffix("-shm")
            sizes[top] += file.stat().st_size if file.is_file() else 0
    return dict(+sizes)
