"""The home's events, for any client that listens."""

import asyncio
from collections.abc import Collection
from typing import Annotated

from fastapi import APIRouter, Query, Response

from memarch.app.api import Memarch
from memarch.interfaces.http.streams import DOCUMENTED, Items, Stream
from memarch.records.events import Event, EventType

# A client that falls this far behind is cut off, so that it cannot fill the server's memory.
MAX_WAITING = 50_000


class Subscriptions:
    def __init__(self, memarch: Memarch) -> None:
        self._memarch = memarch
        self._open: set[Items] = set()

    def stream(self, types: Collection[EventType]) -> Stream:
        loop, items = asyncio.get_running_loop(), Items()

        def hear(event: Event) -> None:
            if not types or event.type in types:
                loop.call_soon_threadsafe(pass_on, event)

        def pass_on(event: Event) -> None:
            items.put_nowait(event)
            if items.qsize() == MAX_WAITING:
                end()

        def end() -> None:
            unsubscribe()
            self._open.discard(items)
            items.put_nowait(None)

        self._open.add(items)
        unsubscribe = self._memarch.subscribe(hear)
        return Stream(items, end)

    def close(self) -> None:
        for items in self._open:
            items.put_nowait(None)


def event_routes(subscriptions: Subscriptions) -> APIRouter:
    routes = APIRouter(tags=["events"])

    @routes.get("/events", response_class=Response, responses=DOCUMENTED)
    async def events(type: Annotated[list[EventType] | None, Query(description="Unset: all.")] = None) -> Response:
        """Hear the server's events from now on, as server-sent events."""
        return subscriptions.stream(type or ())

    return routes
