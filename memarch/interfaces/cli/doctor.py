"""`memarch doctor`."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from rich.text import Text

from memarch.app.wiring import open_services
from memarch.interfaces.cli import display
from memarch.llm.providers import list_models
from memarch.llm.tokens import has_ranks
from memarch.records.errors import ConfigError, MemarchError, ModelError
from memarch.services import Services
from memarch.text.secrets import masked

LOW_DISK_BYTES = 200 * 10**6

_STYLES = {"ok": "green", "warning": "yellow", "critical": "red"}


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "warning", "critical"]
    detail: str


def report(home: Path | None, as_json: bool) -> bool:
    """Print the findings. False if any is critical."""
    findings: list[Finding] = []
    try:
        services = open_services(home, None, {}, None)
        with closing(services.stores):
            findings += _of_the_stores(services)
            findings += _of_the_models(services)
    except MemarchError as error:
        findings.append(Finding("settings" if isinstance(error, ConfigError) else "database", "critical", str(error)))
    if as_json:
        display.show_json({"findings": [finding._asdict() for finding in findings]})
    for finding in [] if as_json else findings:
        display.out.print(
            Text.assemble(
                (f"{finding.status:9}", _STYLES[finding.status]), f"{finding.check:10}", display.inert(finding.detail)
            )
        )
    return all(finding.status != "critical" for finding in findings)


def _of_the_stores(services: Services) -> Iterator[Finding]:
    stores = services.stores
    free = shutil.disk_usage(stores.home.path).free
    yield Finding(
        "home", "ok" if free > LOW_DISK_BYTES else "warning", f"{stores.home.path}, {free / 10**9:.1f} GB free"
    )
    if (fault := stores.database.integrity()) != "ok":
        yield Finding("database", "critical", f"{fault}. Restore the home folder from a backup.")
        return
    held = f"{stores.memories.count(services.clock())} memories, {stores.transcripts.count()} messages"
    yield Finding("database", "ok", f"format {stores.database.version()}, {held}")
    if waiting := stores.passages.count_unembedded():
        yield Finding("index", "warning", f"{waiting} passages have no vector yet. `memarch call reindex` embeds them.")
    else:
        yield Finding(
            "index", "ok", f"{stores.passages.count_vectors()} vectors, {stores.vectors.indexed()} of them in Chroma"
        )
    if stores.erasures.unfinished():
        yield Finding(
            "forget", "warning", "A forget has not finished. Close the other memarch processes and run this again."
        )


def _of_the_models(services: Services) -> Iterator[Finding]:
    works = services.embedder.embed_one("ready") is not None
    yield Finding(
        "embedder",
        "ok" if works else "warning",
        services.embedder.name + ("" if works else " is not available, so recall uses keywords."),
    )
    if services.model is None:
        yield Finding("model", "ok", "none. `memarch setup` adds one.")
        return
    endpoint = services.model.endpoint
    described = (
        f"{endpoint.model} at {endpoint.base_url}, {f'key {masked(endpoint.key)}' if endpoint.key else 'no key'}"
    )
    try:
        offered = list_models(endpoint.base_url, endpoint.key)
    except ModelError as error:
        yield Finding("model", "critical", f"{error} Start its server, or run `memarch setup`.")
    else:
        is_listed = not offered or {endpoint.model, f"{endpoint.model}:latest"}.intersection(offered)
        yield Finding(
            "model",
            "ok" if is_listed else "warning",
            described + ("" if is_listed else ". The endpoint does not list it."),
        )
    yield Finding(
        "tokens",
        "ok",
        "counted by tiktoken" if has_ranks() else "estimated from bytes. `memarch setup` downloads tiktoken's ranks.",
    )
