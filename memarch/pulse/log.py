"""The pulse's log, whose lines are events too."""

from memarch.records.events import Event
from memarch.records.pulse import Level, LogLine, LogType
from memarch.services import Services


def note(services: Services, kind: LogType, text: str, level: Level = "info", detail: str = "") -> None:
    """`text` is stored, so it must quote nothing of the user's. `detail` goes only to those who listen."""
    services.stores.pulse.log(LogLine(at=services.clock(), type=kind, level=level, chore=None, text=text))
    services.events.publish(Event(type="pulse", text=text, detail=detail))
