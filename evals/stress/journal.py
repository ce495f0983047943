"""What the workers began and what memarch acknowledged, in one file outside the home."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

Entry = dict[str, Any]


class Item(NamedTuple):
    """A fact or a message. No other holds its made-up word, but for a message that echoes a fact."""

    word: str
    text: str
    slot: int
    id: str | None = None


class Journal:
    """Each entry is one appending write, which a kill cannot tear and which gives all processes one order."""

    def __init__(self, file: Path) -> None:
        file.touch()
        self._file, self._offset = file, 0
        self.facts: dict[str, Item] = {}
        self.messages: dict[str, Item] = {}
        self.doomed: set[str] = set()  # The words of the facts that a forget has begun on.
        self.forgotten: set[str] = set()
        self.faults: list[str] = []
        self.counts: Counter[str] = Counter()
        self.under_way: dict[int, Entry] = {}  # By process id.
        self.seconds: dict[str, float] = {}  # How long each kind of work took the last time.

    def write(self, **entry: Any) -> None:
        with self._file.open("ab", buffering=0) as stream:
            stream.write(json.dumps({"pid": os.getpid(), **entry}).encode() + b"\n")

    def read(self) -> "Journal":
        """Take in what has been written since the last time."""
        with self._file.open("rb") as stream:
            stream.seek(self._offset)
            whole, end, _ = stream.read().rpartition(b"\n")
        self._offset += len(whole) + len(end)
        for line in whole.splitlines():
            self._take(json.loads(line))
        return self

    def kept_facts(self) -> list[Item]:
        return [fact for word, fact in self.facts.items() if word not in self.doomed]

    def _take(self, entry: Entry) -> None:
        if "fault" in entry:
            self.faults.append(entry["fault"])
        elif "noticed" in entry:
            self.counts[entry["noticed"]] += 1
        elif "begun" in entry:
            self.under_way[entry["pid"]] = entry
        elif "doomed" in entry:
            self.doomed.add(entry["doomed"])
        else:
            begun = self.under_way.pop(entry["pid"])
            self.counts[begun["begun"]] += 1
            self.seconds[begun["begun"]] = entry["done"] - begun["at"]
            self.facts |= {item[0]: Item(*item) for item in entry.get("facts", ())}
            self.messages |= {item[0]: Item(*item) for item in entry.get("messages", ())}
            self.forgotten.update(entry.get("forgotten", ()))
