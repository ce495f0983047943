"""The full-text index over passages: SQLite's FTS5, fed with terms that are already stemmed.

Each term is indexed under its shelf's number. A search then reads only its own shelf's lists, and
learns how rare a term is on that shelf, whatever other domains hold.
"""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, bindparam, text

_INSERT = text("INSERT INTO words (rowid, terms) VALUES (:id, :terms)")
_DELETE = text("INSERT INTO words (words, rowid, terms) VALUES ('delete', :id, :terms)")
_BEST = text("SELECT rowid FROM words WHERE words MATCH :query ORDER BY rank LIMIT :limit")
_ALL = text("SELECT rowid FROM words WHERE words MATCH :query")
_COUNTS = text("SELECT term, doc FROM word_counts WHERE term IN :terms").bindparams(bindparam("terms", expanding=True))
_OUT_OF_STEP = text(
    "SELECT (SELECT count(*) FROM passages WHERE id NOT IN (SELECT id FROM words_docsize))"
    " + (SELECT count(*) FROM words_docsize WHERE id NOT IN (SELECT id FROM passages))"
)

# A passage's id, its shelf's id, and its terms with spaces between them.
Entry = tuple[int, int, str]


def add(connection: Connection, entries: Iterable[Entry]) -> None:
    if rows := _rows(entries):
        connection.execute(_INSERT, rows)


def remove(connection: Connection, entries: Iterable[Entry]) -> None:
    if rows := _rows(entries):
        connection.execute(_DELETE, rows)


def purge(connection: Connection) -> None:
    """FTS5 keeps removed words in its index until its segments are merged."""
    connection.execute(text("INSERT INTO words (words) VALUES ('optimize')"))


def count_out_of_step(connection: Connection) -> int:
    """Passages that the index lacks, and entries of passages that are gone."""
    return int(connection.execute(_OUT_OF_STEP).scalar_one())


def rebuild(connection: Connection) -> None:
    connection.execute(text("INSERT INTO words (words) VALUES ('delete-all')"))
    for rows in connection.execute(text("SELECT id, shelf_id, terms FROM passages")).partitions(4_000):
        add(connection, ((row.id, row.shelf_id, row.terms) for row in rows))


def matching(connection: Connection, shelf_id: int, terms: Sequence[str], limit: int | None) -> list[int]:
    """Passages with any of the terms: the best `limit` by BM25, or all of them."""
    if not terms:
        return []
    # Terms hold only letters and digits, so in quotes they cannot be read as query syntax.
    query = " OR ".join(f'"{shelf_id}x{term}"' for term in terms)
    return list(connection.execute(_BEST if limit else _ALL, {"query": query, "limit": limit}).scalars())


def counts(connection: Connection, shelf_id: int, terms: Sequence[str]) -> dict[str, int]:
    """How many of the shelf's passages hold each term. Terms that none holds are left out."""
    rows = connection.execute(_COUNTS, {"terms": [f"{shelf_id}x{term}" for term in terms]})
    return {term.partition("x")[2]: count for term, count in rows}


def _rows(entries: Iterable[Entry]) -> list[dict[str, object]]:
    return [
        {"id": passage_id, "terms": " ".join(f"{shelf_id}x{term}" for term in terms.split())}
        for passage_id, shelf_id, terms in entries
    ]
