"""The real stores and graphs, in a home that lasts for one case, on a clock that the case sets."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from memarch.app.assembly import Assembly
from memarch.app.core import Core
from memarch.app.graphs import Graphs
from memarch.app.turns import Turn
from memarch.app.wiring import open_services, with_settings
from memarch.llm.tokens import TokenCounter, estimated_tokens
from memarch.records.events import Event
from memarch.records.models import Preference
from memarch.records.tools import Caller, Tool
from memarch.replay.case_files import default_settings
from memarch.replay.seats import Respond, SeatRouter
from memarch.services import Services
from memarch.settings import Settings

CLIENT = "eval"

Offer = Callable[[Sequence[Tool]], Sequence[Tool]]


class _Estimate(TokenCounter):
    """Whether tiktoken's ranks are on this machine must not decide when a thread is compacted."""

    def count(self, text: str) -> int:
        return estimated_tokens(text)


class _Rigged(Core):
    def __init__(self, services: Services, offer: Offer) -> None:
        super().__init__(services)
        usual = Assembly(services, None)
        self._graphs = Graphs(services, lambda: offer(usual.tools()), usual.catalog)

    @property
    def graphs(self) -> Graphs:
        return self._graphs


class Scratch:
    """`respond` answers every model call, and `offer` turns memarch's tools into those that the model gets."""

    def __init__(self, folder: Path, settings: Mapping[str, Any], respond: Respond, offer: Offer) -> None:
        self.folder, self.now = folder, datetime(2026, 1, 1, tzinfo=UTC)
        # Each setting is given, or a MEMARCH_ variable could point this home at the user's database or workspace.
        chosen = default_settings() | dict(settings)
        opened = open_services(folder / "home", lambda: self.now, chosen, None)
        # A variable that holds a table, such as that of MCP servers, is merged even with an argument.
        fixed = Settings.model_construct(home=opened.settings.home, **chosen)
        services = with_settings(replace(opened, tokens=_Estimate()), fixed, None)
        self.router = SeatRouter(services, respond)
        self.services = replace(services, router=self.router)
        self.core = _Rigged(self.services, offer)

    def call(self, name: str, arguments: Mapping[str, Any], domain: str) -> BaseModel:
        return self.core.call(name, arguments, Caller(CLIENT, domain=domain))

    def turn(
        self, message: str, thread: str, domain: str, model: str | None = None, extras: Mapping[str, Any] | None = None
    ) -> Iterator[Event]:
        turn = Turn(self.core, thread, domain, CLIENT, threading.Event(), False, Preference(model=model))
        return turn.events(message, extras)

    def settle(self) -> None:
        """Leave no embedding to the background, where timing would decide what a search finds."""
        if self.services.stores.passages.count_unembedded():
            self.services.indexer.finish()


@contextmanager
def scratch_home(settings: Mapping[str, Any], respond: Respond, offer: Offer) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="memarch-eval-") as folder:
        scratch = Scratch(Path(folder), settings, respond, offer)
        try:
            yield scratch
        finally:
            scratch.core.close()
