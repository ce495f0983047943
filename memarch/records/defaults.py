"""Names that the hook and the command line need before they have time to import pydantic."""

import os
from pathlib import Path
from typing import Literal

ToolSet = Literal["domains", "topics", "catalog"]

DEFAULT_DOMAIN = "general"
DEFAULT_HOME = Path("~/.memarch")
CONFIG_FILE = "config.toml"
DATABASE_FILE = "memory.db"

# Who the user is and how they want to be answered bear on every query.
PROFILE = (
    "name",
    "pronouns",
    "occupation",
    "timezone",
    "reply_length",
    "reply_language",
    "reply_style",
    "units",
    "code_style",
)


def home_folder(home: str | os.PathLike[str] | None = None) -> Path:
    return Path(home or os.environ.get("MEMARCH_HOME") or DEFAULT_HOME).expanduser().absolute()
