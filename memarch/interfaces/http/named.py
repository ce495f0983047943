"""The routes with names of their own, and the operation behind each."""

import json
from typing import Any

from fastapi import APIRouter
from pydantic import Field, JsonValue

from memarch.app.core import Core
from memarch.interfaces.http.calls import add_operation
from memarch.records.fields import Arguments, Name, Text
from memarch.records.memories import Kind, Proposal


class NewMemory(Arguments):
    type: Kind = "semantic"
    content: Text
    meta: dict[str, JsonValue] | None = Field(
        None, description="Options of `save_memory`, such as `domain` or `tags`. Any other entry is kept as a tag."
    )


class NewDocuments(Arguments):
    path: str = Field(alias="filePath", min_length=1, description="A file or a folder on the server's machine.")
    domain: Name | None = None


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


NAMED: list[tuple[Any, ...]] = [
    ("GET", "/config", "get_config"),
    ("POST", "/config", "set_config"),
    ("GET", "/health", "check_health"),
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
    return routes
