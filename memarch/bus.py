"""One stream of a home's events, for whoever in this process listens."""

import logging
from collections.abc import Callable

from memarch.records.events import Event

Listener = Callable[[Event], None]

log = logging.getLogger(__name__)


class Bus:
    def __init__(self) -> None:
        self._listeners: dict[object, Listener] = {}

    def subscribe(self, listener: Listener) -> Callable[[], object]:
        """Returns what ends the subscription."""
        self._listeners[key := object()] = listener
        return lambda: self._listeners.pop(key, None)

    def publish(self, event: Event) -> None:
        for listener in list(self._listeners.values()):
            try:
                listener(event)
            except Exception:
                log.exception("A listener failed on a %s event.", event.type)
