"""The user's verdict on the last turn, which outweighs any review."""

import re
from typing import NamedTuple

from memarch.records.memories import Statement
from memarch.records.models import Job
from memarch.routing.router import Router
from memarch.text.sentences import shorten

_COMPLAINT = re.compile(
    r"\W*(?:(?:no|nope|hmm|sorry|but|well)\W+)*(?:"
    r"(?:that|this|it|you|your \w+|the (?:answer|result|output|code|script|function|file|tests?|fix|plan|summary))"
    r"(?:'s|'re| is| are| was)(?: still| just| all)? "
    r"(?:wrong|incorrect|broken|not (?:right|correct|working|what i))"
    r"|(?:that|this|it|your \w+)(?: still)? (?:does|did)(?:n't| not) (?:work|run|compile)"
    r"|(?:it|that) still (?:fails|crashes)|you (?:broke|forgot|missed|ignored)|wrong\b)",
    re.I,
)


class Feedback(NamedTuple):
    graded: list[str]
    lesson: Statement | None
    is_about_a_task: bool


def is_complaint(message: str) -> bool:
    return _COMPLAINT.match(message[:200].replace("’", "'")) is not None


def take_feedback(router: Router, thread: str | None, good: bool, text: str | None) -> Feedback | None:
    """Grade the last turn's models, and word the lesson. None if no model has worked in it."""
    recent = router.stores.traces.recent(thread, 0)
    if recent is None or not recent[1]["efforts"]:
        return None
    asked, trace = router.stores.transcripts.get([recent[0]])[0], recent[1]
    # Praise for a task does not clear a model that failed in it and was replaced.
    efforts = [effort for effort in trace["efforts"] if not good or effort["passed"] is not False] or trace["efforts"]
    for effort in efforts:
        router.grade(asked.id, effort["model"], Job(**effort["job"]), float(good))
    lesson = text and Statement(
        text=f'Feedback on "{shorten(asked.text, 200)}": {shorten(text, 600)}',
        kind="reflective",
        domain=asked.domain,
        client=asked.client,
        distinct=True,
        manner="insisted",
    )
    return Feedback(sorted({effort["model"] for effort in efforts}), lesson or None, trace["is_task"])
