"""Chores and their runs."""

from collections.abc import Collection

from sqlalchemy import delete, insert, select, update

from memarch.records.pulse import CHORE_THREAD_PREFIX, Chore, Run
from memarch.stores.database import Database
from memarch.stores.tables import answers, chore_runs, chores

KEPT_RUNS = 200

_c, _r = chores.c, chore_runs.c


class ChoreStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def everything(self) -> list[Chore]:
        with self._database.read() as connection:
            rows = connection.execute(select(chores).order_by(_c.name)).mappings()
            return [Chore.model_validate(dict(row)) for row in rows]

    def get(self, name: str) -> Chore | None:
        with self._database.read() as connection:
            row = connection.execute(select(chores).where(_c.name == name)).mappings().first()
        return Chore.model_validate(dict(row)) if row else None

    def put(self, chore: Chore) -> None:
        with self._database.write() as connection:
            if not connection.execute(update(chores).where(_c.name == chore.name).values(dict(chore))).rowcount:
                connection.execute(insert(chores), dict(chore))

    def delete(self, names: Collection[str]) -> None:
        """With their runs and log lines, and their standing answers, which a new chore of the name must not inherit."""
        with self._database.write() as connection:
            connection.execute(delete(chores).where(_c.name.in_(names)))
            threads = [CHORE_THREAD_PREFIX + name for name in names]
            connection.execute(delete(answers).where(answers.c.thread.in_(threads)))

    def begin_run(self, run: Run) -> None:
        old = select(_r.serial).where(_r.chore == run.chore).order_by(_r.serial.desc()).offset(KEPT_RUNS)
        with self._database.write() as connection:
            connection.execute(insert(chore_runs), dict(run))
            connection.execute(delete(chore_runs).where(_r.serial.in_(old)))

    def update_run(self, run: Run) -> bool:
        """False if it has been deleted with its chore."""
        with self._database.write() as connection:
            return bool(connection.execute(update(chore_runs).where(_r.id == run.id).values(dict(run))).rowcount)

    def runs(self, chore: str | None, limit: int) -> list[Run]:
        """Newest first, of one chore or of all."""
        query = select(*(_r[name] for name in Run.model_fields)).order_by(_r.serial.desc()).limit(limit)
        with self._database.read() as connection:
            rows = connection.execute(query.where(_r.chore == chore) if chore else query).mappings()
            return [Run.model_validate(dict(row)) for row in rows]

    def last_run(self, chore: str) -> Run | None:
        return next(iter(self.runs(chore, 1)), None)
