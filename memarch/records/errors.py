"""Errors whose message is fit to show: what happened, what was kept, and what to do."""

from typing import TYPE_CHECKING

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
    """Name each faulty field without quoting its value, which may be a secret."""
    faults = []
    for fault in error.errors():
        field = ".".join(map(str, fault["loc"]))
        message = "unknown name" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        if fault["type"].startswith("datetime"):
            message = "must be a date such as 2026-05-08, or a time such as 2026-05-08T13:56:00+02:00"
        faults.append(f"{field}: {message}" if field else message)
    return "; ".join(faults)
