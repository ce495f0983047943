"""What every SQLite file in the home folder has in common."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

BUSY_SECONDS = 30
_NOT_BEGUN = -1


def connect(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(file, timeout=BUSY_SECONDS, check_same_thread=False)
    connection.executescript("PRAGMA secure_delete=ON; PRAGMA foreign_keys=ON; PRAGMA journal_size_limit=4000000;")
    return connection


def scrub(connection: sqlite3.Connection) -> bool:
    """Leave no deleted text in the file or its log. False if a reader kept the log from being emptied."""
    # secure_delete alone misses the copies that rebalancing leaves in a page's free space.
    connection.execute("VACUUM")
    return empty_log(connection)


def empty_log(connection: sqlite3.Connection) -> bool:
    """SQLite waits for readers and writers by itself, but gives up at once while another checkpoint is running."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        busy, frames, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not busy or frames != _NOT_BEGUN or time.monotonic() > deadline:
            return not busy
        time.sleep(0.01)


def format_of(connection: sqlite3.Connection) -> str | None:
    """The format of a database of memories. None while it has no tables."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchall():
        return None
    return next((str(row[0]) for row in connection.execute("SELECT version_num FROM alembic_version").fetchall()), None)


def first_fault(connection: sqlite3.Connection) -> str | None:
    """By SQLite's own check."""
    try:
        (found,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if found == "ok" else " ".join(found.split())


def is_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def is_open_elsewhere(file: Path) -> bool:
    """Each connection to a database in WAL mode holds a shared lock on it, even while it is idle."""
    with closing(sqlite3.connect(file, timeout=1)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorname.startswith("SQLITE_BUSY")
    return False
