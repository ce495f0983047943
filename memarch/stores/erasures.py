"""What forgetting leaves behind on purpose: tombstones, and a note of erasures that have not finished."""

import hmac
from collections.abc import Collection, Iterable

from sqlalchemy import delete, insert, select

from memarch.stores.database import Database, batches
from memarch.stores.tables import erasures, tombstones


class ErasureStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._salt = str(database.counter("identity")).encode()

    def bury(self, keys: Iterable[str]) -> None:
        """Keep a hash of each key, by which it can be recognised but not read."""
        fresh = set(keys)
        with self._database.write() as connection:
            if fresh := fresh - self.buried(fresh):
                connection.execute(insert(tombstones), [{"digest": self._digest(key)} for key in fresh])

    def buried(self, keys: Iterable[str]) -> set[str]:
        """Those of the keys that have a tombstone."""
        with self._database.read() as connection:
            if connection.execute(select(tombstones).limit(1)).first() is None:
                return set()
            key_of = {self._digest(key): key for key in keys}
            found = (connection.execute(select(tombstones).where(tombstones.c.digest.in_(b))) for b in batches(key_of))
            return {key_of[digest] for rows in found for digest in rows.scalars()}

    def begin(self, threads: Collection[str]) -> None:
        """Note, in the transaction that deletes the rows, whose checkpoints must go too."""
        with self._database.write() as connection:
            connection.execute(insert(erasures), {"threads": sorted(threads)})
            self._database.advance("erasures")

    def count(self) -> int:
        """How many erasures have ever begun."""
        return self._database.counter("erasures")

    def unfinished(self) -> dict[int, list[str]]:
        with self._database.read() as connection:
            return {row.id: row.threads for row in connection.execute(select(erasures))}

    def finish(self, ids: Collection[int]) -> None:
        with self._database.write() as connection:
            connection.execute(delete(erasures).where(erasures.c.id.in_(ids)))

    def _digest(self, key: str) -> str:
        return hmac.new(self._salt, key.encode(), "sha256").hexdigest()[:32]
