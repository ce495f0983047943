"""The knowledge base: files that were ingested, in chunks."""

from datetime import datetime

from pydantic import Field

from memarch.records.fields import Record


class Document(Record):
    id: str
    domain: str
    path: str
    digest: str = Field(description="Of its text, to tell whether the file has changed.")
    topics: list[str]
    at: datetime = Field(description="When the file was last modified.")


class Chunk(Record):
    id: str
    document_id: str
    position: int
    line: int = Field(description="The line on which it starts.")
    text: str


class DocumentHit(Record):
    id: str
    path: str
    line: int
    text: str
    at: datetime
    score: float
