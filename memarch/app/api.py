"""The Python API."""

import os
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import TracebackType
from typing import Any, Self, cast
from uuid import uuid4

from memarch.app.core import Core
from memarch.app.graphs import Graphs
from memarch.app.turns import Turn
from memarch.app.wiring import open_services
from memarch.operations.memories import Hits
from memarch.records.errors import InputError
from memarch.records.events import Event, Progress, Reply
from memarch.records.fields import Clock
from memarch.records.memories import Hit
from memarch.records.tools import Caller
from memarch.records.verdicts import Receipt, Verdict


class Memarch:
    """One home folder, open. It may be used from several threads, and other processes may have it open too.

    `clock` returns the time with its zone. `client` is recorded with each fact, and has its own selected domain.
    `on_progress` is told of long work. Any other keyword is a setting.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        clock: Clock | None = None,
        *,
        client: str = "python",
        on_progress: Progress | None = None,
        **settings: Any,
    ) -> None:
        self._opened: Core | None = Core(open_services(home, clock, settings, on_progress), on_progress)
        self._caller = Caller(client)
        self._thread = new_thread_name()
        self._home = self._core.services.stores.home.path

    @property
    def home(self) -> Path:
        return self._home

    @property
    def graphs(self) -> Graphs:
        """The compiled LangGraph graphs: `turn`, `gate`, `ladder` and `consolidate`."""
        return self._core.graphs

    def save(self, text: str, **options: Any) -> Verdict:
        """Put a statement through the gate. The options are those of `save_memory`."""
        return cast(Verdict, self._core.call("save_memory", {"text": text, **options}, self._caller))

    def recall(self, query: str, **options: Any) -> list[Hit]:
        """The current memories that bear on a query. The options are those of `recall_memory`."""
        return cast(Hits, self._core.call("recall_memory", {"query": query, **options}, self._caller)).hits

    def forget(self, id: str) -> Receipt:
        """Erase a memory for good."""
        return cast(Receipt, self._core.call("forget_memory", {"id": id}, self._caller))

    def call(self, operation: str, arguments: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Any operation: JSON in, JSON out."""
        return self._core.call(operation, {} if arguments is None else arguments, self._caller).model_dump(mode="json")

    def chat(self, message: str, thread: str | None = None, *, domain: str | None = None) -> Reply:
        """One turn. Without a thread, this object's turns share a new one."""
        return [event.reply for event in self.stream(message, thread, domain=domain) if event.reply][-1]

    def stream(
        self, message: str, thread: str | None = None, *, domain: str | None = None, stop: threading.Event | None = None
    ) -> Iterator[Event]:
        """One turn as events, of which the last is the reply. Setting `stop` cuts the reply short."""
        return self._turn(thread, domain, stop).events("" if message is None else message)

    def resume(self, thread: str, *, stop: threading.Event | None = None) -> Iterator[Event]:
        """Finish a turn that was killed; no events if there is none. The thread's next turn does this by itself."""
        return self._turn(thread, None, stop).events(None)

    def close(self) -> None:
        core, self._opened = self._opened, None
        if core:
            core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    @property
    def _core(self) -> Core:
        if self._opened is None:
            raise InputError("This Memarch is closed. Open another on the same home.")
        return self._opened

    def _turn(self, thread: str | None, domain: str | None, stop: threading.Event | None) -> Turn:
        client = self._caller.client
        domain = domain or self._core.services.stores.domains.selected(client)
        return Turn(self._core, self._thread if thread is None else thread, domain, client, stop or threading.Event())


def new_thread_name() -> str:
    return f"chat-{uuid4().hex[:8]}"
