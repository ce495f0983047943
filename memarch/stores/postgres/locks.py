"""Advisory locks, which hold across machines and end with their connection."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memarch.records.errors import StorageError
from memarch.stores.backend import LockTaken, StillHeld
from memarch.stores.postgres.server import LOCK_KEY, Connection, Server, Session

POLL_SECONDS = 0.03


class AdvisoryLocks:
    """All of a process's locks share one connection, so that a hundred running turns do not need a hundred."""

    def __init__(self, server: Server) -> None:
        self._session = Session(server)
        self._mutex = threading.Lock()
        self._taken_on: dict[str, Connection] = {}

    @contextmanager
    def holding(self, name: str, wait_seconds: float | None) -> Iterator[StillHeld]:
        began = time.monotonic()
        while not self._take(name):
            if wait_seconds is not None and time.monotonic() - began >= wait_seconds:
                raise LockTaken(name)
            time.sleep(POLL_SECONDS)
        try:
            yield lambda: self._still_has(name)
        finally:
            self._release(name)

    def close(self) -> None:
        self._session.close()

    def _take(self, name: str) -> bool:
        with self._connected() as connection:
            # PostgreSQL would grant a connection the same lock twice.
            return name not in self._taken_on and self._try(connection, name)

    def _still_has(self, name: str) -> bool:
        with self._connected() as connection:
            return self._taken_on.get(name) is connection

    def _release(self, name: str) -> None:
        with self._mutex:
            taken_on = self._taken_on.pop(name)
            if not taken_on.closed:
                with suppress(StorageError), self._session.connected() as connection:
                    if connection is taken_on:
                        connection.execute(f"SELECT pg_advisory_unlock({LOCK_KEY})", [name])

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        """After a restart of the server, this takes back the locks that nobody else has taken meanwhile."""
        with self._mutex, self._session.connected() as connection:
            for name in [name for name, taken_on in self._taken_on.items() if taken_on is not connection]:
                self._try(connection, name)
            yield connection

    def _try(self, connection: Connection, name: str) -> bool:
        if granted := connection.execute(f"SELECT pg_try_advisory_lock({LOCK_KEY})", [name]).fetchone() == (True,):
            self._taken_on[name] = connection
        return granted
