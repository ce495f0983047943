"""Reading LoCoMo and LongMemEval from a file that the user has downloaded. Neither ships with memarch."""

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from memarch import Memarch

# An oracle question comes with only its evidence, so this many share one haystack.
POOLED_QUESTIONS = 25

_DATE_FORMATS = ("%I:%M %p on %d %B, %Y", "%Y/%m/%d (%a) %H:%M", "%d.%m.%Y, %H:%M:%S")


@dataclass
class Haystack:
    messages: dict[str, dict] = field(default_factory=dict)
    questions: list[tuple[str, set[str]]] = field(default_factory=list)  # each with the ids of its evidence

    @property
    def domain(self) -> str:
        return _hidden(sorted(self.messages))

    def add(self, thread: object, place: object, text: str, date: str, **speaker: str) -> str:
        key = _hidden(thread, place)
        self.messages[key] = {"thread": _hidden(thread), "id": key, "content": text, "at": moment_of(date), **speaker}
        return key

    def import_into(self, memarch: Memarch, scratch: Path) -> None:
        file = scratch / "haystack.jsonl"
        file.write_text("".join(json.dumps(message) + "\n" for message in self.messages.values()), "utf-8")
        memarch.call("import_transcripts", {"path": str(file), "domain": self.domain})


def read_haystacks(file: Path) -> list[Haystack]:
    items = json.loads(file.read_text("utf-8"))
    if "conversation" in items[0]:
        return [_locomo(item) for item in items]
    answerable = sorted(
        (one for one in items if not one["question_id"].endswith("_abs")), key=lambda one: _hidden(one["question_id"])
    )
    size = POOLED_QUESTIONS if len(answerable[0]["haystack_sessions"]) <= 20 else 1
    return [_longmemeval(answerable[start : start + size]) for start in range(0, len(answerable), size)]


def _locomo(item: dict) -> Haystack:
    haystack, chat, key_at = Haystack(), item["conversation"], {}
    for session in (name for name in chat if re.fullmatch(r"session_\d+", name)):
        for turn in chat[session]:
            if text := " ".join(
                filter(None, (turn.get("text") or turn.get("clean_text"), turn.get("blip_caption")))
            ).strip():
                date = turn.get("date_time") or chat[f"{session}_date_time"]
                key = haystack.add(
                    (item["sample_id"], session), turn["dia_id"], text, date, role="user", name=turn["speaker"]
                )
                key_at[_places(turn["dia_id"])[0]] = key
    for question in item["qa"]:
        evidence = {key_at[place] for place in _places(" ".join(question["evidence"])) if place in key_at}
        if evidence and question["category"] != 5:  # Category 5 has no answer.
            haystack.questions.append((question["question"], evidence))
    return haystack


def _longmemeval(items: list[dict]) -> Haystack:
    haystack = Haystack()
    for item in items:
        evidence = set()
        for session, date, turns in zip(
            item["haystack_session_ids"], item["haystack_dates"], item["haystack_sessions"], strict=True
        ):
            for n, turn in enumerate(turns):
                if turn["content"].strip():
                    key = haystack.add(session, n, turn["content"], date, role=turn["role"])
                    evidence |= {key} if turn.get("has_answer") else set()
        if evidence:
            haystack.questions.append((item["question"], evidence))
    return haystack


def _places(text: str) -> list[tuple[int, int]]:
    return [(int(session), int(turn)) for session, turn in re.findall(r"(\d+):(\d+)", text)]


def _hidden(*parts: object) -> str:
    """LongMemEval's own ids give the answers away."""
    return sha256(repr(parts).encode()).hexdigest()[:16]


def moment_of(text: str) -> str:
    for date_format in _DATE_FORMATS:
        try:
            return datetime.strptime(text, date_format).replace(tzinfo=UTC).isoformat()
        except ValueError:
            continue
    raise ValueError(f"Unknown date format: {text!r}")
