"""The routes that are an operation under another name."""

from fastapi import APIRouter

from memarch.app.core import Core
from memarch.interfaces.http.calls import Method, add_operation

NAMED: list[tuple[Method, str, str]] = [
    ("GET", "/config", "get_config"),
    ("GET", "/memory/search", "recall_memory"),
    ("GET", "/memory/stats", "memory_stats"),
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
    for method, path, operation in NAMED:
        add_operation(routes, core, method, path, operation)
    return routes
