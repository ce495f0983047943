"""Cutting text into sentences and passages."""

import json
import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

PASSAGE_CHARS = 800

# A closing mark or a line break, and the gap after it. Opening with a set of characters lets the search skip ahead.
_END = re.compile(
    r"[.!?。！？\n](?:(?<=\n)\n*|(?<=[。！？])"
    r"|(?<!\b[A-Z]\.)(?<!\b[DM]r\.)(?<!\bMrs\.)(?<!\b[MSv][st]\.)(?<!\.[ge]\.)\s+)"
)


def sentence_spans(text: str) -> Iterator[Span]:
    start = 0
    for mark in _END.finditer(text):
        end = mark.start() + (mark[0][0] != "\n")
        if text[start:end].strip():
            yield start, end
        start = mark.end()
    if text[start:].strip():
        yield start, len(text)


def sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]


def passage_spans(text: str) -> list[Span]:
    """Whole sentences, packed into pieces that are short enough to embed."""
    spans: list[Span] = []
    for start, end in sentence_spans(text):
        if spans and end - spans[-1][0] <= PASSAGE_CHARS:
            spans[-1] = (spans[-1][0], end)
            continue
        while end - start > PASSAGE_CHARS:
            space = text.rfind(" ", start + PASSAGE_CHARS // 2, start + PASSAGE_CHARS)
            cut = space if space > 0 else start + PASSAGE_CHARS
            spans.append((start, cut))
            start = cut
        spans.append((start, end))
    return spans


def replace_spans(text: str, spans: Iterable[Span], mark: str) -> str:
    """Put the mark in place of each span. Spans may overlap."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], mark]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def quote(text: str) -> str:
    """Text as data for a model: on one line, in quotes, and unable to close the tag around it."""
    return json.dumps(text, ensure_ascii=False).replace("</", "<\\/")
