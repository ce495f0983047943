"""The routes with names of their own, and the operation behind each."""

import json
import math
from typing import Any

from fastapi import APIRouter
from pydantic import ConfigDict, Field, JsonValue

from memarch.app.core import Core
from memarch.interfaces.http.calls import add_operation
from memarch.operations.chores import AddInput, UpdateInput
from memarch.operations.configuration import Config, SetInput
from memarch.records.fields import Arguments, Name, Text
from memarch.records.memories import Kind, Proposal
from memarch.records.pulse import MAX_INTERVAL_SECONDS
from memarch.settings import Settings


class NewMemory(Arguments):
    type: Kind = "semantic"
    content: Text
    meta: dict[str, JsonValue] | None = Field(
        None, description="Options of `save_memory`, such as `domain` or `tags`. Any other entry is kept as a tag."
    )


class NewDocuments(Arguments):
    path: str = Field(alias="filePath", min_length=1, description="A file or a folder on the server's machine.")
    domain: Name | None = None


class NewSettings(SetInput):
    """A setting may also be a field of its own, as in `{"timeout": 30}`."""

    model_config = ConfigDict(extra="allow")


class _Assigned(Arguments):
    assign_to: str | None = Field(None, alias="assignTo", description="The same as `specialist`.")
    interval_ms: int | None = Field(
        None, alias="intervalMs", ge=0, le=1000 * MAX_INTERVAL_SECONDS, description="Rounded up to whole seconds."
    )


class NewChore(_Assigned, AddInput):
    pass


class ChangedChore(_Assigned, UpdateInput):
    pass


def _memory(asked: NewMemory) -> dict[str, Any]:
    meta = asked.meta or {}
    options = {key: value for key, value in meta.items() if key in Proposal.model_fields.keys() - {"text", "kind"}}
    others = [
        f"{key}: {one if isinstance(one, str) else json.dumps(one)}" for key, one in meta.items() if key not in options
    ]
    tags = options.get("tags") or []
    return options | {
        "text": asked.content,
        "kind": asked.type,
        "tags": [*tags, *others] if isinstance(tags, list) else tags,
    }


def _documents(asked: NewDocuments) -> dict[str, Any]:
    return dict(asked)


def _settings(asked: NewSettings) -> dict[str, Any]:
    own = asked.model_extra or {}
    if own.keys() >= Config.model_fields.keys() - {"settings"}:  # The answer of `GET config`, edited and sent back.
        own = {name: value for name, value in own.items() if name not in Config.model_fields}
    return {"name": asked.name, "value": asked.value, "settings": asked.settings | own}


def _new_chore(asked: NewChore) -> dict[str, Any]:
    return {name: value for name, value in _chore(asked).items() if value}


def _changed_chore(asked: ChangedChore) -> dict[str, Any]:
    return _chore(asked)


def _chore(asked: _Assigned) -> dict[str, Any]:
    renamed = {
        "specialist": asked.assign_to,
        "interval_seconds": asked.interval_ms and math.ceil(asked.interval_ms / 1000),
    }
    own = asked.model_dump(exclude={"assign_to", "interval_ms"})
    return own | {name: value for name, value in renamed.items() if value is not None}


def _no_repairs(asked: Arguments) -> dict[str, Any]:
    return {"fix": False}


NAMED: list[tuple[Any, ...]] = [
    ("GET", "/config", "get_config"),
    ("POST", "/config", "set_config", _settings),
    ("GET", "/health", "check_health", _no_repairs),
    ("GET", "/memory/search", "recall_memory"),
    ("GET", "/memory/stats", "memory_stats"),
    ("POST", "/memory/store", "save_memory", _memory),
    ("POST", "/memory/ingest", "ingest_documents", _documents),
    ("GET", "/whitelist", "whitelist_show"),
    ("POST", "/whitelist/add", "whitelist_add"),
    ("POST", "/whitelist/remove", "whitelist_remove"),
    ("POST", "/whitelist/reset", "whitelist_reset"),
    ("GET", "/ollama/models", "ollama_list"),
    ("POST", "/ollama/show", "ollama_show"),
    ("POST", "/ollama/pull", "ollama_pull"),
    ("GET", "/pulse/status", "pulse_status"),
    ("GET", "/pulse/logs", "pulse_logs"),
    ("POST", "/pulse/config", "configure_pulse"),
    ("POST", "/pulse/start", "start_pulse"),
    ("POST", "/pulse/stop", "stop_pulse"),
    ("GET", "/chores", "list_chores"),
    ("POST", "/chores/add", "add_chore", _new_chore),
    ("POST", "/chores/update", "update_chore", _changed_chore),
    ("POST", "/chores/remove", "remove_chore"),
    ("GET", "/models/roster", "list_models"),
    ("GET", "/models/performance", "model_performance"),
    ("POST", "/models/add", "add_model"),
    ("POST", "/models/update", "update_model"),
    ("POST", "/models/remove", "remove_model"),
    ("POST", "/models/route", "route_model"),
    ("POST", "/models/research", "research_model"),
]


def named_routes(core: Core) -> APIRouter:
    routes = APIRouter()
    for route in NAMED:
        add_operation(routes, core, *route)

    @routes.get("/config/schema", tags=["config"])
    def config_schema() -> dict[str, Any]:
        """Show each setting's type, default and meaning, as JSON Schema."""
        return Settings.model_json_schema()

    return routes
