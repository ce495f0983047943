"""memarch's own transcript format: JSON Lines, one message on each."""

import json
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError, field_validator

from memarch.importers.lines import Unreadable, read_lines
from memarch.records.errors import InputError, faults_of
from memarch.records.fields import Moment, Name, Record
from memarch.records.messages import Message, Role, message_id
from memarch.text.encodings import storable

CLIENT = "import"
# A file whose first lines hold no message is not read to its end.
LINES_TO_RECOGNISE = 50


class _Line(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    thread: Name
    id: Name | None = None
    role: Role
    name: Name | None = None
    content: str | None
    at: Moment | None = None

    @field_validator("id", "name", "at", mode="before")
    @classmethod
    def _blank_is_missing(cls, value: Any) -> Any:
        return (value.strip() or None) if isinstance(value, str) else value

    @field_validator("role", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value


def read_messages(file: Path, domain: str) -> Iterator[Message | Unreadable]:
    """Each line's message, or why there is none. A file in another format is refused before anything is given."""
    before_the_first: list[Unreadable] | None = []
    for number, line in read_lines(file):
        item = line if isinstance(line, Unreadable) else _message(number, line, domain)
        if before_the_first is None:
            yield item
        elif isinstance(item, Message):
            yield from before_the_first
            yield item
            before_the_first = None
        else:
            before_the_first.append(item)
            if len(before_the_first) >= LINES_TO_RECOGNISE:
                break
    if before_the_first:
        raise InputError(
            f"{file} is not a memarch transcript ({before_the_first[0]}). Nothing was imported. "
            'Each line must be a JSON object with "thread", "id", "role", "content" and "at".'
        )


def _message(number: int, text: str, domain: str) -> Message | Unreadable:
    try:
        fields = json.loads(text)
        if isinstance(fields, dict) and isinstance(fields.get("content"), str):
            fields["content"] = storable(fields["content"])
        line = _Line.model_validate(fields)
    except ValidationError as error:
        return Unreadable(number, faults_of(error) if isinstance(fields, dict) else "not a JSON object")
    except (ValueError, RecursionError):
        return Unreadable(number, "not valid JSON")
    external_id = line.id or sha256(repr((number, line.content)).encode()).hexdigest()[:16]
    return Message(
        id=message_id(domain, line.thread, external_id),
        external_id=external_id,
        domain=domain,
        thread=line.thread,
        role=line.role,
        name=line.name,
        text=line.content or "",
        at=line.at,
        client=CLIENT,
        searchable=line.role in ("user", "assistant"),
    )
