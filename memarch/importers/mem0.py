"""A mem0 collection, as its `get_all` returns it."""

from collections.abc import Iterator
from functools import partial

from memarch.importers.items import Format, Item, Json, each, moment_of
from memarch.records.memories import DatedFact


def fact_of(record: Json) -> DatedFact:
    return DatedFact(text=record["memory"], at=moment_of(record.get("updated_at") or record.get("created_at")))


def _facts(record: Json) -> Iterator[Item]:
    yield fact_of(record)


MEM0 = Format("mem0", lambda record: {"id", "memory"} <= record.keys(), partial(each, read=_facts))
