"""One open home: its services, graphs and operations. Every interface is built on this."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import BaseModel

from memarch.app.graphs import GRAPH_NAMES, Graphs
from memarch.operations.definition import Context
from memarch.operations.registry import OPERATIONS, dispatch, offered_on
from memarch.records.catalog import CatalogEntry
from memarch.records.events import Progress
from memarch.records.tools import Caller, Tool
from memarch.services import Services

# The chat model works in its thread's domain and time, and every field costs tokens in every turn.
_NOT_FOR_THE_MODEL = (
    "domain",
    "all_domains",
    "at",
    "kind",
    "importance",
    "tags",
    "layer",
    "client",
    "preview",
    "hours",
)


class Core:
    def __init__(self, services: Services, on_progress: Progress | None = None) -> None:
        self.services = services
        self.graphs = Graphs(services, self.tools, self.catalog)
        self._on_progress = on_progress or (lambda step, done, total: None)

    def call(self, name: str, arguments: Mapping[str, Any], caller: Caller) -> BaseModel:
        return dispatch(
            name, arguments, Context(self.services, self.graphs, OPERATIONS, self.catalog, caller, self._on_progress)
        )

    def tools(self) -> list[Tool]:
        return [
            Tool(
                one.name,
                one.description,
                one.parameters(_NOT_FOR_THE_MODEL),
                one.effect,
                partial(self._as_the_model, one.name),
            )
            for one in offered_on("model")
        ]

    def catalog(self) -> list[CatalogEntry]:
        services = self.services
        entries = [
            CatalogEntry(
                section="tools" if "model" in one.surfaces else "operations", name=one.name, summary=one.description
            )
            for one in OPERATIONS.values()
        ]
        entries += [
            CatalogEntry(section="graphs", name=name, summary=self.graphs.describe(name)) for name in GRAPH_NAMES
        ]
        endpoint = services.model and services.model.endpoint
        chat = (
            f"{endpoint.model} at {endpoint.base_url}, {endpoint.context_window} tokens of context"
            if endpoint
            else "none"
        )
        entries += [
            CatalogEntry(section="models", name="chat model", summary=chat),
            CatalogEntry(section="models", name="embedder", summary=services.embedder.name),
        ]
        return entries + [
            CatalogEntry(
                section="domains", name=one.name, summary=f"{one.description} ({one.memories} memories)".strip()
            )
            for one in services.stores.domains.described(services.clock())
        ]

    def close(self) -> None:
        self.services.indexer.close()
        self.services.stores.close()

    def _as_the_model(self, name: str, arguments: Mapping[str, Any], caller: Caller) -> BaseModel:
        """Leaving a field out of a schema does not stop a model from sending it."""
        confined = {key: value for key, value in arguments.items() if key not in ("domain", "all_domains")}
        return self.call(name, confined, caller)
