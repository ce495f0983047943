"""The form in which a model is given what was recalled. The gate refuses a line in this form as a new fact."""

import re

from memarch.text.sentences import quote

# Around all that a hook adds to another agent's context, so that an import can leave it out.
OWN_TAG = "memarch_context"


def dated_line(text: str, day: str | None, source: str, *, id: str = "", note: str = "") -> str:
    label = f"[{id}] " if id else ""
    return f"- {label}{day or 'undated'} {bare_or_quoted(source)}{f', {note}' if note else ''}: {quote(text)}"


def bare_or_quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name) else quote(name)
