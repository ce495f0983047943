"""The journal of tool calls that have begun, by which a resumed turn repeats none. It holds ids only."""

from sqlalchemy import delete, insert, select

from memarch.stores.database import Database
from memarch.stores.tables import calls


class CallStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, turn: str, call_id: str) -> bool:
        """False if it has begun before."""
        known = select(calls).where(calls.c.turn == turn, calls.c.call_id == call_id)
        with self._database.write() as connection:
            if is_new := connection.execute(known).first() is None:
                connection.execute(insert(calls), {"turn": turn, "call_id": call_id})
            return is_new

    def clear(self, turn: str) -> None:
        with self._database.write() as connection:
            connection.execute(delete(calls).where(calls.c.turn == turn))
