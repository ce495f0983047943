"""Building the services of one home."""

import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from memarch.bus import Bus
from memarch.llm.embeddings import Embedder
from memarch.llm.onnx import OnnxEmbedder
from memarch.llm.providers import key_for, model_in_settings
from memarch.llm.tokens import TokenCounter
from memarch.memory.corrections import Corrections
from memarch.memory.document_search import DocumentSearch
from memarch.memory.erasure_plan import Planner
from memarch.memory.fact_search import FactSearch
from memarch.memory.forgetting import Eraser
from memarch.memory.indexing import Indexer
from memarch.memory.judging import Judge
from memarch.memory.ladder import Ladder
from memarch.memory.message_search import MessageSearch
from memarch.memory.mirroring import Mirroring
from memarch.memory.reading import Reader
from memarch.memory.search import Search
from memarch.memory.writing import Writer
from memarch.records.defaults import CONFIG_FILE, home_folder
from memarch.records.errors import ConfigError, StorageError
from memarch.records.events import Progress
from memarch.records.fields import Clock
from memarch.routing.router import Router
from memarch.services import Services
from memarch.settings import MINILM, Settings, load_settings
from memarch.stores.bundle import Stores
from memarch.stores.home import Home
from memarch.stores.keys import KeyStore
from memarch.text.secrets import note_key
from memarch.tools.editor import Editor
from memarch.tools.edits import Edits
from memarch.tools.fetching import Fetcher
from memarch.tools.outside import OutsideServers
from memarch.tools.sandbox import Sandbox
from memarch.tools.workspace import Workspace

log = logging.getLogger(__name__)


def open_services(
    path: str | os.PathLike[str] | None, clock: Clock | None, arguments: Mapping[str, Any], on_progress: Progress | None
) -> Services:
    home = Home(home_folder(path))
    settings, keys, now = load_settings(home.path, home.read(CONFIG_FILE), arguments), KeyStore(home), _in_utc(clock)
    chosen, secrets = model_in_settings(settings), list[str]()
    embedder_key = (
        key_for(settings.embedder_url, settings.embedder_api_key, keys.get) if settings.embedder_url else None
    )
    note_key(secrets, embedder_key)

    stores, minilm, tokens = Stores(home, secrets), OnnxEmbedder(), TokenCounter()
    embedder = _embedder(settings, embedder_key, minilm)
    reader, search = Reader(minilm), Search(stores, embedder)
    judge, corrections = Judge(stores, reader, search, now), Corrections(stores, reader)
    facts, messages = FactSearch(stores, search, reader, now, settings), MessageSearch(stores, search, now)
    documents, mirroring = DocumentSearch(stores, search), Mirroring(stores, now)
    eraser = Eraser(stores, Planner(stores, reader), mirroring)
    router = Router(settings, stores, keys.get, secrets, now)
    if chosen:
        router.connect(chosen)
    for model in router.roster():  # So that every key is masked from the start.
        with suppress(ConfigError):  # The model can then still be removed, or given its key again.
            router.connect(model)
    workspace = Workspace(settings.workspace_folder, home.path)
    edits = Edits(workspace)
    try:
        eraser.finish()
    except StorageError as error:
        log.warning("An interrupted forget could not be finished yet. %s", error)
    return Services(
        settings=settings,
        clock=now,
        events=Bus(),
        stores=stores,
        router=router,
        keys=keys,
        known_secrets=secrets,
        embedder=embedder,
        tokens=tokens,
        reader=reader,
        judge=judge,
        writer=Writer(stores, reader, judge, now),
        eraser=eraser,
        mirroring=mirroring,
        indexer=Indexer(stores, embedder, on_progress),
        facts=facts,
        messages=messages,
        documents=documents,
        corrections=corrections,
        ladder=Ladder(stores, facts, documents, messages, corrections, tokens, now),
        workspace=workspace,
        edits=edits,
        editor=Editor(edits, stores.file_changes),
        sandbox=Sandbox(workspace, settings),
        fetcher=Fetcher(),
        outside=OutsideServers(settings.mcp_servers, settings.command_seconds),
    )


def _embedder(settings: Settings, key: str | None, minilm: OnnxEmbedder) -> Embedder:
    if settings.embedder_url:
        from memarch.llm.remote import RemoteEmbedder

        return RemoteEmbedder(settings.embedder, settings.embedder_url, key)
    return minilm if settings.embedder == MINILM else OnnxEmbedder(settings.embedder)


def _in_utc(clock: Clock | None) -> Clock:
    def now() -> datetime:
        moment = clock() if clock else datetime.now(UTC)
        if moment.tzinfo is None:
            raise ConfigError("The clock must return a datetime with a time zone, such as datetime.now(UTC).")
        return moment.astimezone(UTC)

    return now
