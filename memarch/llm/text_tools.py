"""Tool calls written in a reply's text, for models that have no native ones."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from memarch import prompts

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

OPEN, CLOSE = "[TOOL:", "[/TOOL]"

_NAME = re.compile(r"\[TOOL: ?([\w-]*)\s*")
_TAKE_CONTENT = ("ws_write", "ws_append")


class CallHider:
    """Lets a streamed reply through up to its first call. What follows one is the model's guess at the result."""

    def __init__(self, code_is_text: bool) -> None:
        """A model with native calls that writes one between backticks is only quoting it."""
        self.held = ""
        self._code_is_text, self._backticks = code_is_text, 0

    def feed(self, text: str) -> str:
        self.held += text
        start = self.held.find(OPEN)
        while start >= 0 and self._code_is_text and (self._backticks + self.held.count("`", 0, start)) % 2:
            start = self.held.find(OPEN, start + 1)
        if start < 0:  # The end may be the start of a call.
            start = self.held.rfind("[")
            start = start if start >= 0 and OPEN.startswith(self.held[start:]) else len(self.held)
        shown, self.held = self.held[:start], self.held[start:]
        self._backticks += shown.count("`")
        return shown


def calls_in(text: str) -> Iterator[tuple[str, str]]:
    """Each call's name and its arguments, which are JSON only if the model wrote them properly."""
    position = 0
    while found := _NAME.search(text, position):
        name = found[1] or "unnamed"
        try:
            is_bare = text.startswith("]", found.end())
            arguments, end = (
                ({}, found.end()) if is_bare else json.JSONDecoder(strict=False).raw_decode(text, found.end())
            )
        except (ValueError, RecursionError):
            yield name, text[found.end() :].partition("\n")[0] or "nothing"
            return
        position = end + len(text[end:]) - len(text[end:].lstrip(" ").removeprefix("]"))
        closed = text.find(CLOSE, position)
        if name in _TAKE_CONTENT and isinstance(arguments, dict) and "content" not in arguments and closed >= 0:
            arguments["content"], position = text[position:closed].removeprefix("\n"), closed + len(CLOSE)
        yield name, json.dumps(arguments)


def instructions(tools: Sequence[Mapping[str, Any]]) -> str:
    return prompts.render("text_tools", tools="\n".join(signature(tool["function"]) for tool in tools))


def as_text(messages: Sequence["BaseMessage"], tools: Sequence[Mapping[str, Any]]) -> list["BaseMessage"]:
    """The conversation with its calls and results as plain turns, and the tools in its system message."""
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

    plain: list[BaseMessage] = []
    for message in messages:
        if isinstance(message, AIMessage) and message.tool_calls:
            calls = (
                f"{OPEN}{one['name']} {json.dumps(one['args'], ensure_ascii=False)}]" for one in message.tool_calls
            )
            plain.append(AIMessage("\n".join([message.text, *calls]).strip()))
        elif isinstance(message, ToolMessage):
            earlier = f"{plain.pop().text}\n" if isinstance(plain[-1], HumanMessage) else ""
            plain.append(HumanMessage(f"{earlier}[RESULT]{message.text}[/RESULT]"))
        elif isinstance(message, SystemMessage) and tools and not plain:
            plain.append(SystemMessage(f"{instructions(tools)}\n\n{message.text}"))
        else:
            plain.append(message)
    return plain


def signature(tool: Mapping[str, Any]) -> str:
    schema = tool["parameters"]
    fields = (key + "?" * (key not in schema.get("required", ())) for key in schema.get("properties", ()))
    return f"- {tool['name']}({', '.join(fields)}): {tool['description']}"
