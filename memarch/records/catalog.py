"""What memarch can say about itself."""

from collections.abc import Callable
from typing import Literal

from memarch.records.fields import Record

Section = Literal["operations", "tools", "graphs", "models", "domains", "blueprints", "specialists", "projects"]


class CatalogEntry(Record):
    section: Section
    name: str
    summary: str


Catalog = Callable[[], list[CatalogEntry]]
