"""Checking the stores, the models and the sandbox."""

import shutil
from collections.abc import Iterator
from typing import Literal

from memarch.llm.providers import list_models
from memarch.llm.tokens import has_ranks
from memarch.operations.commands import NO_SANDBOX
from memarch.operations.definition import Context, operation
from memarch.records.errors import MemarchError
from memarch.records.fields import Arguments, Record
from memarch.records.models import RosterModel
from memarch.text.secrets import masked

LOW_DISK_BYTES = 200 * 10**6

Status = Literal["ok", "warning", "critical"]
_Found = tuple[str, Status, str]


class Finding(Record):
    check: str
    status: Status
    detail: str


class Health(Record):
    findings: list[Finding]


@operation("read")
def check_health(context: Context, asked: Arguments) -> Health:
    """Check the stores, the embedder, the sandbox and each model, whose endpoint is asked for its list."""
    found = [*_of_the_stores(context), *_of_the_rest(context)]
    return Health(findings=[Finding(check=check, status=status, detail=detail) for check, status, detail in found])


def _of_the_stores(context: Context) -> Iterator[_Found]:
    stores = context.services.stores
    free = shutil.disk_usage(stores.home.path).free
    yield "home", "ok" if free > LOW_DISK_BYTES else "warning", f"{stores.home.path}, {free / 10**9:.1f} GB free"
    if (fault := stores.database.integrity()) != "ok":
        yield "database", "critical", f"{fault}. Restore the home folder from a backup."
        return
    held = f"{stores.memories.count(context.services.clock())} memories, {stores.transcripts.count()} messages"
    yield "database", "ok", f"format {stores.database.version()}, {held}"
    if waiting := stores.passages.count_unembedded():
        yield "index", "warning", f"{waiting} passages have no vector yet. `memarch call reindex` embeds them."
    else:
        yield "index", "ok", f"{stores.passages.count_vectors()} vectors, {stores.vectors.indexed()} of them in Chroma"
    if stores.erasures.unfinished():
        yield "forget", "warning", "A forget has not finished. Close the other memarch processes and run this again."


def _of_the_rest(context: Context) -> Iterator[_Found]:
    services = context.services
    if services.embedder.embed_one("ready") is None:
        yield "embedder", "warning", f"{services.embedder.name} is not available, so recall uses keywords."
    else:
        yield "embedder", "ok", services.embedder.name
    if not (roster := services.router.roster()):
        yield "model", "ok", "none. `memarch setup` adds one."
        return
    yield from (("model", *_of_a_model(context, model)) for model in roster)
    estimated = "estimated from bytes. `memarch setup` downloads tiktoken's ranks."
    yield "tokens", "ok", "counted by tiktoken" if has_ranks() else estimated
    if services.sandbox.kind == "none":
        yield "sandbox", "warning", NO_SANDBOX
    else:
        yield "sandbox", "ok", f"{services.sandbox.kind}, around {services.workspace.root}"


def _of_a_model(context: Context, model: RosterModel) -> tuple[Status, str]:
    try:
        key = context.services.router.connect(model).endpoint.key
        offered = list_models(model.base_url, key)
    except MemarchError as error:
        return "critical", f"{model.name}: {error} Start its server, or run `memarch setup`."
    described = f"{model.name} at {model.base_url}, {f'key {masked(key)}' if key else 'no key'}"
    if offered and {model.model, f"{model.model}:latest"}.isdisjoint(offered):
        return "warning", f"{described}. The endpoint does not list it."
    return "ok", described
