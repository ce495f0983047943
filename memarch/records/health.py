"""What a health check finds."""

from typing import Literal

from pydantic import Field

from memarch.records.fields import Record

Status = Literal["ok", "warning", "critical"]


class Finding(Record):
    check: str
    status: Status
    detail: str
    remedy: str = ""
    fixable: bool = Field(False, description="`fix` repairs it, and loses nothing.")


def fine(check: str, detail: str) -> Finding:
    return Finding(check=check, status="ok", detail=detail)
