"""What nodes and operations are given to work with."""

from collections.abc import Sequence
from dataclasses import dataclass

from memarch.bus import Bus
from memarch.llm.embeddings import Embedder
from memarch.llm.tokens import TokenCounter
from memarch.memory.corrections import Corrections
from memarch.memory.document_search import DocumentSearch
from memarch.memory.fact_search import FactSearch
from memarch.memory.forgetting import Eraser
from memarch.memory.indexing import Indexer
from memarch.memory.judging import Judge
from memarch.memory.ladder import Ladder
from memarch.memory.message_search import MessageSearch
from memarch.memory.mirroring import Mirroring
from memarch.memory.reading import Reader
from memarch.memory.writing import Writer
from memarch.records.fields import Clock
from memarch.routing.router import Router
from memarch.settings import Settings
from memarch.stores.bundle import Stores
from memarch.stores.keys import KeyStore
from memarch.tools.editor import Editor
from memarch.tools.edits import Edits
from memarch.tools.fetching import Fetcher
from memarch.tools.outside import OutsideServers
from memarch.tools.sandbox import Sandbox
from memarch.tools.whitelist import whitelist_with
from memarch.tools.workspace import Workspace


@dataclass(frozen=True)
class Services:
    settings: Settings
    clock: Clock
    events: Bus
    stores: Stores
    router: Router
    keys: KeyStore
    known_secrets: Sequence[str]
    embedder: Embedder
    tokens: TokenCounter
    reader: Reader
    judge: Judge
    writer: Writer
    eraser: Eraser
    mirroring: Mirroring
    indexer: Indexer
    facts: FactSearch
    messages: MessageSearch
    documents: DocumentSearch
    corrections: Corrections
    ladder: Ladder
    workspace: Workspace
    edits: Edits
    editor: Editor
    sandbox: Sandbox
    fetcher: Fetcher
    outside: OutsideServers

    def whitelist(self) -> dict[str, list[str]]:
        return whitelist_with(self.stores.permissions.program_changes())
