"""The gate's input is a statement's fields, and its output is a verdict."""

from typing import Any

from pydantic import BaseModel, Field

from memarch.records.memories import Claim, Statement
from memarch.records.verdicts import Decision, Verdict

# Updates hold plain data, so that a checkpoint names none of memarch's classes.
GateUpdate = dict[str, Any]


class GateState(Statement):
    claim: Claim | None = None
    related_ids: list[str] = Field(default_factory=list)
    revision: int = 0
    decision: Decision | None = None
    verdict: Verdict | None = None

    @property
    def statement(self) -> Statement:
        return Statement.model_construct(**{name: getattr(self, name) for name in Statement.model_fields})


class GateOutput(BaseModel):
    verdict: Verdict | None = None


def finished(verdict: Verdict) -> GateUpdate:
    """The verdict, with the input's options reset so that the next run on the same thread inherits none."""
    blank = Statement(text="-").model_dump(mode="json")
    return blank | {"text": verdict.text, "verdict": verdict.model_dump(mode="json")}
