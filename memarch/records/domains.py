"""Domains, and links between memories."""

from pydantic import Field

from memarch.records.fields import Record


class Domain(Record):
    name: str
    description: str = ""
    memories: int = Field(0, description="How many are current.")
    messages: int = 0


class Link(Record):
    source: str
    target: str
    type: str
    description: str = ""
