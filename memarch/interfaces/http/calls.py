"""An operation as a route."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel, SkipValidation

from memarch.app.core import Core
from memarch.operations.registry import OPERATIONS
from memarch.records.tools import Caller

CLIENT = "web"

Method = Literal["GET", "POST"]


def call_routes(core: Core) -> APIRouter:
    routes = APIRouter()
    for name in OPERATIONS:
        add_operation(routes, core, "POST", f"/call/{name}", name)
    return routes


def add_operation(
    routes: APIRouter,
    core: Core,
    method: Method,
    path: str,
    name: str,
    translate: Callable[[Any], Mapping[str, Any]] | None = None,
) -> None:
    """A route whose fields differ from the operation's has `translate`, whose parameter gives their type."""
    operation = OPERATIONS[name]
    fields = next(iter(translate.__annotations__.values())) if translate else operation.input

    def run(given: Any = None) -> Response:
        if translate:
            given = translate(given)
        elif isinstance(given, BaseModel):
            given = given.model_dump(exclude_unset=True)
        result = core.call(name, {} if given is None else given, Caller(CLIENT))
        return Response(result.model_dump_json(), media_type="application/json")

    def run_with_input(given: Any) -> Response:
        return run(given)

    is_required = bool(translate) or any(field.is_required() for field in fields.model_fields.values())
    endpoint = run_with_input if method == "GET" or is_required else run
    # The dispatcher checks an operation's own fields, so that a fault reads the same on every surface.
    body = Annotated[fields, Body()] if translate else Annotated[fields, SkipValidation, Body(title=name)]
    endpoint.__annotations__["given"] = Annotated[fields, Query()] if method == "GET" else body
    routes.add_api_route(
        path,
        endpoint,
        methods=[method],
        name=name,
        summary=name,
        description=operation.description,
        response_model=operation.output,
        tags=[path.split("/")[1]],
        openapi_extra={"x-effect": operation.effect},
    )
