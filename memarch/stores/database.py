"""The SQL database: connections, transactions and migrations."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TypeVar, cast

from sqlalchemy import Connection, Executable, QueuePool, bindparam, create_engine, inspect, select, update
from sqlalchemy.exc import DBAPIError

from memarch.records.errors import StorageError
from memarch.stores import sqlite, upgrading
from memarch.stores.home import Home
from memarch.stores.tables import counters

T = TypeVar("T")

_COUNTER = select(counters.c.value).where(counters.c.name == bindparam("counter"))
_ADVANCE = (
    update(counters)
    .where(counters.c.name == bindparam("counter"))
    .values(value=counters.c.value + bindparam("by"))
    .returning(counters.c.value)
)


class Database:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._open = threading.local()
        self._engine = create_engine(
            "sqlite://",
            creator=lambda: sqlite.connect(home.database),
            poolclass=QueuePool,
            max_overflow=-1,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
        )
        if self.version() != upgrading.FORMAT_VERSION:
            with home.faults(), home.lock("migration"):
                self._migrate()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection; inside `read` or `write` on the same thread, that block's own."""
        if (connection := getattr(self._open, "connection", None)) is not None:
            yield connection
            return
        try:
            with self._engine.connect() as self._open.connection:
                yield self._open.connection
        except DBAPIError as error:
            raise self._home.fault(error.orig or error) from error
        except sqlite3.Error as error:
            raise self._home.fault(error) from error
        finally:
            self._open.connection = None

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that shuts out other writers from its start. Nested ones join it."""
        with self.read() as connection:
            driver = _driver(connection)
            if driver.in_transaction:
                yield connection
                return
            driver.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                driver.commit()
            finally:
                driver.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads that all see the same moment, and hold up no writer."""
        with self.read() as connection:
            _driver(connection).execute("BEGIN")
            try:
                yield connection
            finally:
                _driver(connection).rollback()

    def write_if_free(self, statement: Executable, values: Mapping[str, object]) -> None:
        """Run a write that may be lost: it is not synced to disk, and is dropped if the database is busy."""
        with suppress(StorageError), self.read() as connection:
            driver = _driver(connection)
            if driver.in_transaction:
                connection.execute(statement, values)
                return
            try:
                driver.executescript("PRAGMA busy_timeout=20; PRAGMA synchronous=NORMAL")
                with suppress(DBAPIError):
                    connection.execute(statement, values)
            finally:
                driver.executescript(f"PRAGMA busy_timeout={sqlite.BUSY_SECONDS * 1000}; PRAGMA synchronous=FULL")

    def counter(self, name: str) -> int:
        with self.read() as connection:
            return int(connection.execute(_COUNTER, {"counter": name}).scalar_one())

    def advance(self, name: str, by: int = 1) -> int:
        with self.write() as connection:
            return int(connection.execute(_ADVANCE, {"counter": name, "by": by}).scalar_one())

    def version(self) -> str | None:
        with self.read() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

    def schema(self) -> str:
        with self.read() as connection:
            return " ".join(connection.exec_driver_sql("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL").scalars())

    def integrity(self) -> str:
        """SQLite's own check: "ok", or the first fault."""
        with self.read() as connection:
            return str(connection.exec_driver_sql("PRAGMA quick_check(1)").scalar())

    def scrub(self) -> bool:
        with self.read() as connection:
            return sqlite.scrub(_driver(connection))

    def empty_log(self) -> bool:
        with self.read() as connection:
            return sqlite.empty_log(_driver(connection))

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        upgrading.prepare(self._home, self.version())
        with self.read() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        with self.write() as connection:
            upgrading.migrate(connection)


def batches(items: Iterable[T], size: int = 5_000) -> Iterator[list[T]]:
    """Pieces that stay under the database's limit on bound values."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)
