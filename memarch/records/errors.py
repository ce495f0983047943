"""Errors whose message is fit to show: what happened, what was kept, and what to do."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError


class MemarchError(Exception):
    """The base of every error that memarch raises on purpose."""


class InputError(MemarchError):
    """The caller's arguments or file cannot be used."""


class ArgumentError(InputError):
    """The arguments do not fit the operation's schema."""


class ToolError(MemarchError):
    """A web site or an outside MCP server failed."""


class ConfigError(MemarchError):
    """The settings cannot be used."""


class ModelError(MemarchError):
    """The language model gave no complete reply."""


class StorageError(MemarchError):
    """The home folder cannot be read or written."""


def faults_of(error: "ValidationError") -> str:
    return "; ".join(fault_at(fault["loc"], fault) for fault in error.errors())


def fault_at(place: Sequence[str | int], fault: Mapping[str, Any]) -> str:
    """One of pydantic's faults, with its field but without its value, which may be a secret."""
    if fault["type"] == "extra_forbidden":
        message = "unknown name"
    elif fault["type"].startswith("datetime"):
        message = "must be a date such as 2026-05-08, or a time such as 2026-05-08T13:56:00+02:00"
    else:
        message = fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, place))}: {message}" if place else message


def cause_of(error: BaseException) -> str:
    """The message of an error, or of the first one inside a task group's."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
