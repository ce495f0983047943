"""Telling a file's format by its content."""

from itertools import islice

from memarch.importers.chatgpt import CHATGPT
from memarch.importers.claude_ai import CLAUDE_AI
from memarch.importers.claude_code import CLAUDE_CODE
from memarch.importers.codex import CODEX
from memarch.importers.export import EXPORT
from memarch.importers.items import Format, Unreadable, Values
from memarch.importers.mem0 import MEM0
from memarch.importers.native import NATIVE
from memarch.importers.openai_style import OPENAI_STYLE

KNOWN = "Claude Code, Codex, ChatGPT, Claude.ai, OpenAI-style messages, mem0, and memarch's own"
# A file whose first records show no format is not read to its end.
RECORDS_TO_RECOGNISE = 200

_FORMATS = (EXPORT, NATIVE, CODEX, CLAUDE_CODE, CHATGPT, CLAUDE_AI, OPENAI_STYLE, MEM0)


def format_of(values: Values) -> Format | str:
    """The format, or why there is none."""
    fault = None
    for value in islice(values(), RECORDS_TO_RECOGNISE):
        if isinstance(value, Unreadable):
            fault = fault or str(value)
        elif isinstance(value.data, dict) and (found := [one for one in _FORMATS if one.recognises(value.data)]):
            return found[0]
    return f"in no known format ({fault})" if fault else "in no known format"
