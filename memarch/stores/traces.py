"""What recent turns recalled and wrote, for `memarch why`."""

from typing import Any

from sqlalchemy import bindparam, delete, insert, or_, select

from memarch.stores.database import Database
from memarch.stores.tables import messages, traces

KEPT_TRACES = 1_000

_t = traces.c
_EXISTS = select(messages.c.id).where(messages.c.id == bindparam("message"))
_MAKE_ROOM = delete(traces).where(or_(_t.message_id == bindparam("message"), _t.serial <= bindparam("through")))
_INSERT = insert(traces)


class TraceStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, message_id: str, trace: dict[str, Any]) -> None:
        with self._database.write() as connection:
            if connection.execute(_EXISTS, {"message": message_id}).first():  # It may have been forgotten meanwhile.
                serial = self._database.advance("traces")
                connection.execute(_MAKE_ROOM, {"message": message_id, "through": serial - KEPT_TRACES})
                connection.execute(_INSERT, {"message_id": message_id, "serial": serial, "trace": trace})

    def recent(self, thread: str | None, back: int) -> tuple[str, dict[str, Any]] | None:
        """The message id and trace of the turn that lies `back` turns before the last."""
        query = select(_t.message_id, _t.trace).join(messages).order_by(_t.serial.desc()).offset(back).limit(1)
        with self._database.read() as connection:
            row = connection.execute(query.where(messages.c.thread == thread) if thread else query).first()
        return (row.message_id, row.trace) if row else None
