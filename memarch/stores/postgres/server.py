"""Connections to PostgreSQL, and its errors in words that hold neither the password nor stored text."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown

from memarch.records.errors import ConfigError, StorageError

Connection = psycopg.Connection[Any]

BUSY_SECONDS = 30
# A lock's number. With the schema in it, two homes can share a database.
LOCK_KEY = "hashtextextended(current_schema() || ' memarch ' || %s, 0)"

# Either side notices within a minute that the other's machine is gone, and its locks then end.
_DEFAULTS = {
    "application_name": "memarch",
    "keepalives_idle": 20,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 50_000,
}
_SESSION = f"""
    SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
    SET lock_timeout = '{BUSY_SECONDS}s'; SET default_transaction_isolation = 'read committed';
    SET jit = off; SET DateStyle = ISO
"""


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold a NUL. One character takes its place, so that offsets stay true."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\ufffd"))


class Server:
    def __init__(self, url: str, connect_seconds: int = 10) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:  # Its message quotes the URL.
            raise ConfigError(
                "database_url is not a URL that PostgreSQL reads. Check its options, and percent-encode the password."
            ) from None
        self._options: dict[str, Any] = {
            **_DEFAULTS,
            "connect_timeout": connect_seconds,
            **given,
            "client_encoding": "UTF8",
        }
        place = ":".join(str(given[part]) for part in ("host", "port") if part in given) or "its default address"
        self.name = f"PostgreSQL at {place}" + (f"/{given['dbname']}" if "dbname" in given else "")

    def connect(self) -> Connection:
        connection = psycopg.connect(autocommit=True, **self._options)
        connection.adapters.register_dumper(str, _WithoutNul)
        connection.execute(_SESSION)
        return connection

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self.fault(error) from None

    def fault(self, error: BaseException) -> StorageError:
        # Later lines give details, which can quote a row.
        cause, code = str(error).partition("\n")[0].rstrip("."), getattr(error, "sqlstate", None) or ""
        if code == psycopg.errors.DiskFull.sqlstate:
            return StorageError(f"The disk of {self.name} is full. What was saved before is safe. Free some space.")
        if code == psycopg.errors.LockNotAvailable.sqlstate:
            return StorageError(f"Another process keeps {self.name} locked. Try again when it has finished.")
        if isinstance(error, psycopg.OperationalError) and (not code or code.startswith(("08", "57P"))):
            cause = " ".join(cause.rpartition("failed:")[2].replace("FATAL:", "").split())
            return StorageError(f"Could not reach {self.name} ({cause}). Check that it runs, and check database_url.")
        return StorageError(f"Could not use {self.name}: {cause}.")


class Session:
    """One connection for one thread at a time, which is made anew when the server has dropped it."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._connection: Connection | None = None
        self._lock = threading.RLock()

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        with self._lock, self._server.faults():
            if self._connection:
                with suppress(psycopg.OperationalError):
                    self._connection.execute("")
            if self._connection is None or self._connection.closed:
                self._connection = self._server.connect()
            yield self._connection

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()


def for_psycopg(statement: str) -> str:
    """With its `:name` parameters in psycopg's style."""
    return re.sub(r":(\w+)", r"%(\1)s", statement)
