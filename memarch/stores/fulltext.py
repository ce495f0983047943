"""The full-text index over passages, fed with terms that are already stemmed: FTS5, or a GIN index in PostgreSQL."""

from collections.abc import Iterable, Sequence
from functools import cache

from sqlalchemy import Connection, text

from memarch.stores.words import STATEMENTS, Statements, searching, shelved, unshelved

# A passage's id, its shelf's id, and its terms with spaces between them.
Entry = tuple[int, int, str]

_parsed = cache(text)


def add(connection: Connection, entries: Iterable[Entry]) -> None:
    if rows := _rows(entries):
        connection.execute(_parsed(_sql(connection).insert), rows)


def remove(connection: Connection, entries: Iterable[Entry]) -> None:
    if rows := _rows(entries):
        connection.execute(_parsed(_sql(connection).delete), rows)


def purge(connection: Connection) -> None:
    """Leave no removed word in the index, once the database has been scrubbed."""
    for statement in _sql(connection).purge:
        connection.execute(text(statement))


def count_out_of_step(connection: Connection) -> int:
    """Passages that the index lacks, and entries of passages that are gone."""
    indexed, stored = _sql(connection).ids, "SELECT id FROM passages"
    queries = (f"SELECT count(*) FROM ({a} EXCEPT {b}) AS odd" for a, b in ((stored, indexed), (indexed, stored)))
    return sum(connection.execute(text(query)).scalar_one() for query in queries)


def rebuild(connection: Connection) -> None:
    connection.execute(text(_sql(connection).clear))
    for rows in connection.execute(text("SELECT id, shelf_id, terms FROM passages")).partitions(4_000):
        add(connection, ((row.id, row.shelf_id, row.terms) for row in rows))


def matching(connection: Connection, shelf_id: int, terms: Sequence[str], limit: int | None) -> list[int]:
    """Passages with any of the terms: the best `limit` by BM25, or all of them."""
    if not terms:
        return []
    query = _parsed(_sql(connection).best if limit else _sql(connection).every)
    return list(connection.execute(query, {**searching(shelf_id, terms), "limit": limit}).scalars())


def counts(connection: Connection, shelf_id: int, terms: Sequence[str]) -> dict[str, int]:
    """How many of the shelf's passages hold each term. Terms that none holds are left out."""
    rows = connection.execute(_parsed(_sql(connection).counts), searching(shelf_id, terms))
    return {unshelved(term): count for term, count in rows}


def _sql(connection: Connection) -> Statements:
    return STATEMENTS[connection.dialect.name]


def _rows(entries: Iterable[Entry]) -> list[dict[str, object]]:
    return [{"id": key, "terms": " ".join(shelved(shelf_id, terms.split()))} for key, shelf_id, terms in entries]
