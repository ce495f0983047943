"""Blueprints and specialists: Markdown files in the package, and those in the home folder that add or override."""

import logging
import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from memarch.records.work import Playbook
from memarch.stores.home import Home

log = logging.getLogger(__name__)

Folder = Literal["blueprints", "specialists"]

_HEADER = re.compile(r"\s*---\n(.*?)\n---\s*(.*)", re.S)


class PlaybookStore:
    def __init__(self, home: Home) -> None:
        self._home = home

    def read(self, folder: Folder) -> dict[str, Playbook]:
        own = (file for file in sorted((self._home.path / folder).glob("*.[mM][dD]")) if file.is_file())
        found = (_parse(file.stem.lower(), self._home.read(f"{folder}/{file.name}")) for file in own)
        return _packaged(folder) | {playbook.name: playbook for playbook in found}


@cache
def _packaged(folder: Folder) -> dict[str, Playbook]:
    texts = {
        one.name.removesuffix(".md"): one.read_text("utf-8") for one in (files("memarch.prompts") / folder).iterdir()
    }
    return {name: _parse(name, texts[name]) for name in sorted(texts)}


@lru_cache(maxsize=64)
def _parse(name: str, text: str) -> Playbook:
    """Lines of `key: value` between two `---` may come first."""
    header, body = found.groups() if (found := _HEADER.fullmatch(text)) else ("", text)
    fields = {
        key.strip().lower(): value.strip() for key, _, value in (line.partition(":") for line in header.split("\n"))
    }
    if unknown := sorted(fields.keys() - {"", "description", "cues", "type"}):
        log.warning('%s.md has the header line "%s", which is not description, cues or type.', name, unknown[0])
    return Playbook(
        name=name,
        description=fields.get("description", ""),
        body=body.strip(),
        cues=[cue for part in fields.get("cues", "").split(",") if (cue := part.strip(" []\"'"))],
        type=fields.get("type"),
    )
