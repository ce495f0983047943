"""Hot context: what is going on right now."""

from datetime import datetime
from typing import Literal

from memarch.records.fields import Record

Status = Literal["active", "blocked", "waiting_on_user", "waiting_on_other"]


class Topic(Record):
    id: str
    domain: str
    title: str
    note: str
    status: Status
    client: str
    at: datetime
    expires_at: datetime

    @property
    def text(self) -> str:
        return f"{self.title}: {self.note}" if self.note else self.title
