"""Whether the pulse is on, when its upkeep is due, and its log."""

from sqlalchemy import delete, insert, select, update

from memarch.records.pulse import LogLine, LogType, Upkeep
from memarch.stores.database import Database
from memarch.stores.tables import chores, pulse_log, upkeep

KEPT_LINES = 2_000

_l = pulse_log.c


class PulseStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def is_on(self) -> bool:
        return bool(self._database.counter("pulse"))

    def switch(self, on: bool) -> bool:
        """False if it was so already."""
        with self._database.write():
            change = on - self.is_on()
            self._database.advance("pulse", change)
        return bool(change)

    def upkeep(self) -> list[Upkeep]:
        with self._database.read() as connection:
            rows = connection.execute(select(upkeep).order_by(upkeep.c.name)).mappings()
            return [Upkeep.model_validate(dict(row)) for row in rows]

    def put(self, job: Upkeep) -> None:
        with self._database.write() as connection:
            connection.execute(update(upkeep).where(upkeep.c.name == job.name).values(dict(job)))

    def log(self, line: LogLine) -> None:
        with self._database.write() as connection:
            if line.chore and not connection.execute(select(chores).where(chores.c.name == line.chore)).first():
                return  # It was forgotten meanwhile.
            serial = connection.execute(insert(pulse_log).returning(_l.serial), dict(line)).scalar_one()
            connection.execute(delete(pulse_log).where(_l.serial <= serial - KEPT_LINES))

    def lines(self, of_type: LogType | None, limit: int) -> list[LogLine]:
        """The latest, oldest first."""
        query = select(*(_l[name] for name in LogLine.model_fields)).order_by(_l.serial.desc()).limit(limit)
        with self._database.read() as connection:
            rows = connection.execute(query.where(_l.type == of_type) if of_type else query).mappings()
            return [LogLine.model_validate(dict(row)) for row in rows][::-1]
