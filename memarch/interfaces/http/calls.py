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


def add_operation(routes: APIRouter, core: Core, method: Method, path: str, name: str) -> None:
    """A route that takes the operation's own fields."""
    fields = OPERATIONS[name].input

    def with_query(given: BaseModel) -> Response:
        return answer(core, name, given.model_dump(exclude_unset=True))

    def with_body(given: Any) -> Response:
        return answer(core, name, given)

    def with_optional_body(given: Any = None) -> Response:
        return answer(core, name, {} if given is None else given)

    # FastAPI reads the input's type from the annotation. A body is left for the dispatcher to check, so that a fault
    # reads the same on every surface.
    if method == "GET":
        endpoint = with_query
        endpoint.__annotations__["given"] = Annotated[fields, Query()]
    else:
        is_required = any(field.is_required() for field in fields.model_fields.values())
        endpoint = with_body if is_required else with_optional_body
        endpoint.__annotations__["given"] = Annotated[fields, SkipValidation, Body(title=name)]
    route_for(routes, method, path, name)(endpoint)


def answer(core: Core, name: str, arguments: Mapping[str, Any]) -> Response:
    return Response(core.call(name, arguments, Caller(CLIENT)).model_dump_json(), media_type="application/json")


def route_for(
    routes: APIRouter, method: Method, path: str, name: str, output: type[BaseModel] | None = None
) -> Callable[[Callable[..., object]], object]:
    """A decorator that adds a route, which the OpenAPI document describes as the operation of that name."""
    operation = OPERATIONS[name]
    return routes.api_route(
        path,
        methods=[method],
        name=name,
        summary=name,
        description=operation.description,
        response_model=output or operation.output,
        tags=[path.split("/")[1]],
        openapi_extra={"x-effect": operation.effect},
    )
