"""Server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Any, Literal

from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import Field
from starlette.types import Receive, Scope, Send

from memarch.records.events import Event
from memarch.records.fields import Record

QUIET_SECONDS = 15
MEDIA_TYPE = "text/event-stream"
DOCUMENTED: dict[int | str, dict[str, Any]] = {200: {"content": {MEDIA_TYPE: {"schema": {"type": "string"}}}}}


class Question(Event):
    id: str = Field(description="For `chat/answer`.")


class Failed(Record):
    type: Literal["error"] = "error"
    error: str


# None ends the stream.
Items = asyncio.Queue[Event | Failed | None]


class Stream(EventSourceResponse):
    """`on_end` is called however the stream ends, also when the client goes away."""

    def __init__(self, items: Items, on_end: Callable[[], object]) -> None:
        super().__init__(_encoded(items))
        self._on_end = on_end

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._on_end()


async def _encoded(items: Items) -> AsyncIterator[bytes]:
    yield format_sse_event(comment="open")
    while True:
        try:
            async with asyncio.timeout(QUIET_SECONDS):
                item = await items.get()
        except TimeoutError:
            yield format_sse_event(comment="waiting")
            continue
        if item is None:
            return
        yield format_sse_event(event=item.type, data_str=item.model_dump_json(exclude_none=True))
