"""Getting deleted text out of the files of PostgreSQL's tables, and finding the text that rows still hold."""

import time
from collections.abc import Collection

from psycopg.errors import DeadlockDetected, LockNotAvailable
from psycopg.sql import SQL, Identifier

from memarch.stores.postgres.server import BUSY_SECONDS, Connection

# Other queries queue behind a rewrite that waits for its table, so it does not wait long.
WAIT_SECONDS = 5

_COLUMNS = """
    SELECT table_name, column_name FROM information_schema.columns
    WHERE table_schema = current_schema() AND table_name = ANY(%s) AND data_type = ANY(%s)
"""
# A rewrite copies each deleted row that some open transaction could still see.
_IS_SEEN_BY_NOBODY = """
    SELECT pg_snapshot_xmin(pg_current_snapshot()) > %(now)s::xid8 AND NOT EXISTS (
        SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND backend_type IS DISTINCT FROM 'autovacuum worker'
          AND age(backend_xmin) >= age(%(now)s::xid8::xid))
"""
# The planner needs samples of these, and none of them holds what somebody said.
_SAMPLED = ("id", "domain", "kind", "role", "sort", "replaced_by", "checkpoint_ns", "channel", "version")


def keep_out_of_statistics(connection: Connection, tables: Collection[str]) -> None:
    """ANALYZE copies values into a system table, which a scrub cannot rewrite."""
    for table, column in _columns(connection, tables, ["text", "bytea", "ARRAY"]):
        if column == "thread_id" or not (column in _SAMPLED or column.endswith("_id")):
            statement = SQL("ALTER TABLE {} ALTER COLUMN {} SET STATISTICS 0")
            connection.execute(statement.format(Identifier(table), Identifier(column)))


def scrub(connection: Connection, tables: Collection[str]) -> bool:
    """Write the tables and their indexes anew. False if another transaction was in the way."""
    [(now,)] = connection.execute("SELECT pg_current_xact_id()::text")
    deadline = time.monotonic() + WAIT_SECONDS
    while connection.execute(_IS_SEEN_BY_NOBODY, {"now": now}).fetchone() != (True,):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    connection.execute(f"SET lock_timeout = '{WAIT_SECONDS}s'")
    try:
        connection.execute(SQL("VACUUM FULL {}").format(SQL(", ").join(map(Identifier, tables))))
    except (LockNotAvailable, DeadlockDetected):
        return False
    finally:
        connection.execute(f"SET lock_timeout = '{BUSY_SECONDS}s'")
    return True


def held_in_rows(connection: Connection, tables: Collection[str], needles: Collection[str]) -> set[str]:
    """Those of the needles that some row holds, in any case."""
    found: set[str] = set()
    query = SQL("""
        SELECT DISTINCT needle FROM (SELECT lower({}::text) AS held FROM {} OFFSET 0) AS rows, unnest(%s::text[]) needle
        WHERE strpos(held, lower(needle)) > 0
    """)
    for table, column in _columns(connection, tables, ["text", "json"]):
        if wanted := list(set(needles) - found):
            rows = connection.execute(query.format(Identifier(column), Identifier(table)), [wanted])
            found.update(needle for (needle,) in rows)
    return found


def _columns(connection: Connection, tables: Collection[str], types: list[str]) -> list[tuple[str, str]]:
    return connection.execute(_COLUMNS, [list(tables), types]).fetchall()
