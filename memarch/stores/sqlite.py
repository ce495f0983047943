"""What every SQLite file in the home folder has in common."""

import sqlite3
from pathlib import Path

BUSY_SECONDS = 30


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
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
