"""A quick read of one domain, with none of the stack imported. It never writes, and shows nothing sensitive."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from memarch.records.defaults import DATABASE_FILE, DEFAULT_DOMAIN
from memarch.records.errors import StorageError

BUSY_SECONDS = 1
MAX_VERSIONS = 50

_CURRENT = """
SELECT id, text, substr(at, 1, 10), source, attribute, EXISTS (
    SELECT 1 FROM review_targets JOIN reviews ON reviews.id = review_id
    WHERE memory_id = memories.id AND reviews.kind = 'conflict'
) FROM memories
WHERE domain = ? AND kind = 'semantic' AND NOT sensitive AND valid_until IS NULL AND coalesce(expires_at > ?, 1)
"""


class Fact(NamedTuple):
    id: str
    text: str
    day: str
    source: str
    attribute: str
    in_doubt: bool


class Glance:
    def __init__(self, connection: sqlite3.Connection, client: str, allowed: Sequence[str] | None) -> None:
        self._connection = connection
        self._now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"
        selected = self._rows("SELECT domain FROM selections WHERE client = ?", client) or [(DEFAULT_DOMAIN,)]
        self.domain: str = allowed[0] if allowed and selected[0][0] not in allowed else selected[0][0]
        shelf = self._rows("SELECT id, size FROM shelves WHERE sort = 'fact' AND domain = ?", self.domain)
        self._shelf, self.size = map(int, shelf[0] if shelf else (0, 0))

    def of_layers(self, layers: Sequence[str], first: Sequence[str], limit: int) -> list[Fact]:
        """The user's own facts with one of the `first` attributes, then the most important, then the newest."""
        order = f"subject = 'user' AND attribute IN ({_marks(first)}) DESC, importance DESC, last_stated_at DESC"
        return self._facts(f"layer IN ({_marks(layers)}) ORDER BY {order} LIMIT ?", *layers, *first, limit)

    def about(self, attribute: str, limit: int) -> list[Fact]:
        return self._facts("attribute = ? AND subject = 'user' ORDER BY serial DESC LIMIT ?", attribute, limit)

    def attributes(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT attribute FROM memories WHERE domain = ?", self.domain)]

    def topics(self, limit: int) -> list[tuple[str, str, str, str]]:
        """Each open one's title, note, day and status."""
        query = "SELECT title, note, substr(at, 1, 10), status FROM topics WHERE NOT private AND domain = ?"
        return self._rows(f"{query} AND expires_at > ? ORDER BY at DESC LIMIT ?", self.domain, self._now, limit)

    def counts(self, terms: Collection[str]) -> dict[str, int]:
        """How many facts hold each term. Terms that none holds are left out."""
        query = f"SELECT term, doc FROM word_counts WHERE term IN ({_marks(terms)})"
        rows = self._rows(query, *(f"{self._shelf}x{term}" for term in terms))
        return {term.partition("x")[2]: count for term, count in rows}

    def matching(self, terms: Collection[str], limit: int) -> list[tuple[Fact, set[str]]]:
        """The best matches by BM25, each with its terms. For a fact that was replaced, it is the current version."""
        best = "SELECT rowid AS id, rank FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?"
        query = f"SELECT owner_id, terms FROM ({best}) JOIN passages USING (id) ORDER BY rank"
        rows = self._rows(query, " OR ".join(f'"{self._shelf}x{term}"' for term in terms), limit) if terms else []
        return [(fact, set(held.split())) for key, held in rows for fact in self._facts("id = ?", self._latest(key))]

    def _latest(self, memory_id: str) -> str:
        for _ in range(MAX_VERSIONS):
            if not (
                later := self._rows("SELECT replaced_by FROM memories WHERE id = ? AND replaced_by > ''", memory_id)
            ):
                break
            memory_id = later[0][0]
        return memory_id

    def _facts(self, condition: str, *values: object) -> list[Fact]:
        return [Fact(*row) for row in self._rows(f"{_CURRENT} AND {condition}", self.domain, self._now, *values)]

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._connection.execute(query, values).fetchall()


@contextmanager
def glance_at(home: Path, client: str, allowed: Sequence[str] | None) -> Iterator[Glance | None]:
    """At the domain that the client works in. None when the home is still empty."""
    file = home / DATABASE_FILE
    try:
        if not (file.exists() and file.stat().st_size):
            yield None
            return
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", BUSY_SECONDS, uri=True)) as connection:
            connection.execute("PRAGMA query_only=ON")
            yield Glance(connection, client, allowed)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"Could not read {file}: {error}.") from error


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))
