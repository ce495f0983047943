"""Messages as OpenAI's API takes them. They have no ids and no times."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice

from memarch.importers.items import Format, Item, Json, Said, Unreadable, Value, Values, digest, text_of

NAME = "openai"


def _is_message(record: object) -> bool:
    return isinstance(record, dict) and "role" in record and ("content" in record or "tool_calls" in record)


def _recognises(record: Json) -> bool:
    listed = record.get("messages")
    return any(map(_is_message, listed)) if isinstance(listed, list) else _is_message(record)


def _read(values: Values) -> Iterator[Item]:
    """A conversation is an object's `messages`, an array of messages, or a run of lines that are messages."""
    openings = Counter[str]()
    for _, run in groupby(_messages(values), key=lambda one: one[0]):
        yield from _conversation((value for _, value in run), openings)


def _messages(values: Values) -> Iterator[tuple[object, Value | Unreadable]]:
    conversation: object = None
    for n, value in enumerate(values()):
        if isinstance(value, Unreadable):
            yield conversation, value
        elif isinstance(value.data, dict) and isinstance(listed := value.data.get("messages"), list):
            yield from (((n,), value._replace(data=one)) for one in listed)
        else:
            yield (conversation := value.group), value


def _conversation(values: Iterable[Value | Unreadable], openings: Counter[str]) -> Iterator[Item]:
    """An id covers all that came before, so a conversation that has grown adds only its new messages."""
    items = map(_said, values)
    opening = list(islice(items, 8))
    texts = [one.text for one in opening if isinstance(one, Said) and one.text]
    openings[key := digest(*texts[:2])] += 1
    thread, so_far = f"{NAME}-{key}" + (f"-{openings[key]}" if openings[key] > 1 else ""), ""
    for item in chain(opening, items):
        if isinstance(item, Said):
            so_far = digest(so_far, item.role, item.text)
        yield item._replace(thread=thread, id=so_far) if isinstance(item, Said) else item


def _said(value: Value | Unreadable) -> Said | Unreadable | None:
    if isinstance(value, Unreadable):
        return value
    if not _is_message(value.data):
        return Unreadable(value.where, "not a message")
    role = str(value.data["role"]).strip().lower()
    text = text_of(value.data.get("content"), "text", "input_text", "output_text")
    return Said("", "", role, text, None) if role in ("user", "assistant", "tool") else None  # type: ignore[arg-type]


OPENAI_STYLE = Format(NAME, _recognises, _read)
