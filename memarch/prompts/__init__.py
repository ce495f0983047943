"""Prompts, kept as Markdown files."""

from functools import cache
from importlib.resources import files
from string import Template


def render(name: str, **values: object) -> str:
    """A prompt with its $names filled in. A missing value is an error."""
    return _template(name).substitute(values).strip()


@cache
def _template(name: str) -> Template:
    return Template(files(__package__).joinpath(f"{name}.md").read_text("utf-8"))
