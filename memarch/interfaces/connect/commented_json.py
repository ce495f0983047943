"""JSON with comments and trailing commas, as VS Code allows, edited as text."""

import json
import re
from typing import Any, NamedTuple

COMMENT = r"//[^\n]*|/\*(?s:.*?)\*/"
_STRING = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf"{_STRING}|[{{}}\[\],:]|[^\s{{}}\[\],:]+")


class _Member(NamedTuple):
    """A key of an object, with the positions in the text of its start, its value, its end and its comma."""

    key: str
    start: int
    value: int
    end: int
    comma: int | None


class Json:
    def load(self, text: str) -> Any:
        bare = re.sub(rf"({_STRING})|,(?=\s*[}}\]])", lambda found: found[1] or " ", _without_comments(text))
        return json.loads(bare) if bare.strip() else {}

    def put(self, text: str, keys: tuple[str, ...], value: Any) -> str:
        if not _without_comments(text).strip():
            text += "{}\n" if text.endswith("\n") or not text else "\n{}\n"
        bare = _without_comments(text)
        opening = bare.index("{")
        for key in keys[:-1]:
            opening = {member.key: member for member in _members(bare, opening)[0]}[key].value
        members, closing = _members(bare, opening)
        step = next(iter(re.findall(r'(?m)^([ \t]+)"', bare)), "  ")
        margin, found = step * len(keys), {member.key: member for member in members}.get(keys[-1])
        written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{margin}")
        if found and value is not None:
            return text[: found.value] + written + text[found.end :]
        if found:
            return _without(text, found, members)
        end = len(text[:closing].rstrip())
        before = text[:end]
        after = text[end:] if "\n" in text[end:closing] else f"\n{margin[len(step) :]}{text[closing:]}"
        if members and members[-1].comma is None:
            before = f"{before[: members[-1].end]},{before[members[-1].end :]}"
        return f"{before}\n{margin}{json.dumps(keys[-1])}: {written}{after}"


def _without(text: str, member: _Member, members: list[_Member]) -> str:
    after = text[member.end :] if member.comma is None else text[member.comma + 1 :]
    before = text[: member.start].rstrip(" \t")
    before = before.removesuffix("\n") if after.startswith("\n") else before
    if member.comma is None and len(members) > 1 and (comma := members[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _without_comments(text: str) -> str:
    """Of the same length, so that a position in it is one in the text."""
    return re.sub(rf"({_STRING})|{COMMENT}", lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _members(bare: str, opening: int) -> tuple[list[_Member], int]:
    """Those of the object that opens there, and where it closes."""
    members, tokens, depth = list[_Member](), list[re.Match[str]](), 0
    for token in _TOKEN.finditer(bare, opening + 1):
        if depth or token[0] not in ",}":
            depth += (token[0] in "{[") - (token[0] in "}]")
            tokens.append(token)
            continue
        if tokens:
            comma = token.start() if token[0] == "," else None
            members.append(
                _Member(json.loads(tokens[0][0]), tokens[0].start(), tokens[2].start(), tokens[-1].end(), comma)
            )
        if token[0] == "}":
            return members, token.start()
        tokens = []
    raise ValueError("an object is not closed")
