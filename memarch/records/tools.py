"""A tool as the turn graph sees it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

Effect = Literal["read", "write", "destructive"]


@dataclass(frozen=True)
class Caller:
    """Who is asking. A memory's source follows from this, never from the caller's arguments."""

    client: str
    is_agent: bool = False
    domain: str | None = None
    message_id: str | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    effect: Effect
    run: Callable[[Mapping[str, Any], Caller], BaseModel]
