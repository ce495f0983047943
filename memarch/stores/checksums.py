"""Noticing that a folder's files have changed since they were last known to be sound."""

import json
import zlib
from functools import lru_cache
from pathlib import Path

CHUNK_BYTES = 1 << 20


class Checksums:
    """Of the files that match the patterns. They are kept in the folder itself, so a copy of it is as good."""

    def __init__(self, folder: Path, *patterns: str) -> None:
        self._folder, self._patterns = folder, patterns
        self._file = folder / "checksums.json"

    def record(self) -> None:
        if (present := self._present()) != self._recorded():
            self._file.write_text(json.dumps(present), "ascii")

    def changed(self) -> list[str]:
        """The files that differ from the record, or are gone, or are new."""
        present, recorded = self._present(), self._recorded()
        return sorted(name for name in present.keys() | recorded.keys() if present.get(name) != recorded.get(name))

    def _recorded(self) -> dict[str, int]:
        try:
            return dict(json.loads(self._file.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def _present(self) -> dict[str, int]:
        found = {file: file.stat() for pattern in self._patterns for file in self._folder.glob(pattern)}
        return {
            file.relative_to(self._folder).as_posix(): _checksum(file, (stat.st_ino, stat.st_size, stat.st_ctime_ns))
            for file, stat in found.items()
        }


@lru_cache(maxsize=64)
def _checksum(file: Path, stamp: object) -> int:
    """The stamp is there for the cache: a file is read again only when it has been written."""
    checksum = 0
    with file.open("rb") as stream:
        while chunk := stream.read(CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
