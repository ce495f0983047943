"""Files of the workspace, and changes to them."""

from hashlib import sha256
from typing import NamedTuple


class Content(NamedTuple):
    data: bytes | None
    mode: int


FOLDER = Content(None, 0)

# What each path, named from the workspace's root, is to hold. None: nothing.
Edit = dict[str, Content | None]


class FileChange(NamedTuple):
    path: str
    before: Content | None
    after: str  # a digest


def digest_of(content: Content | None) -> str:
    return "" if content is None else "folder" if content.data is None else sha256(content.data).hexdigest()
