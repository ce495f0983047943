"""Keeping a model's reasoning apart from its answer."""

from collections.abc import Iterator
from typing import Literal

Part = Literal["token", "reasoning"]

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkSplitter:
    """Some servers stream reasoning as a <think> block at the start of the answer, with the tags cut anywhere."""

    def __init__(self) -> None:
        self._place: Literal["start", "inside", "after", "answer"] = "start"
        self._held = ""

    def feed(self, text: str) -> Iterator[tuple[Part, str]]:
        self._held += text
        if self._place == "start":
            opening = self._held.lstrip()
            if opening.startswith(_OPEN):
                self._place, self._held = "inside", opening.removeprefix(_OPEN)
            elif not _OPEN.startswith(opening):
                self._place = "answer"
        if self._place == "inside":
            reasoning, closed, rest = self._held.partition(_CLOSE)
            if closed:
                self._place, self._held = "after", rest
            else:
                reasoning, self._held = self._held[: -len(_CLOSE)], self._held[-len(_CLOSE) :]
            if reasoning:
                yield "reasoning", reasoning
        if self._place == "after" and self._held.strip():
            self._place, self._held = "answer", self._held.lstrip()
        if self._place == "answer":
            yield from self.flush()

    def flush(self) -> Iterator[tuple[Part, str]]:
        held, self._held = self._held, ""
        if held and self._place != "after":
            yield "reasoning" if self._place == "inside" else "token", held
