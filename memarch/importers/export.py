"""memarch's own export, read for a home that is not empty: its messages, and its current facts for the gate."""

from collections.abc import Iterator
from functools import partial

from memarch.importers.items import Format, Item, Json, each
from memarch.records.memories import DatedFact, Memory
from memarch.records.messages import Message

HEADER = "memarch_export"


def _record(record: Json) -> Iterator[Item]:
    if record.get("type") == "message":
        yield Message.model_validate(record)
    elif record.get("type") == "memory" and (memory := Memory.model_validate(record)).valid_until is None:
        yield DatedFact(text=memory.text, at=memory.at, was=memory)
    else:
        yield None


EXPORT = Format("export", lambda record: record.get("type") == HEADER, partial(each, read=_record))
