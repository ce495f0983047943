"""Streaming the lines of a file, whatever its encoding and line endings."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memarch.records.errors import InputError
from memarch.text.encodings import legacy_encoding, unicode_encoding

MAX_LINE_CHARS = 2_000_000
_SAMPLE_BYTES = 1 << 16


@dataclass(frozen=True)
class Unreadable:
    line: int
    cause: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


def read_lines(file: Path) -> Iterator[tuple[int, str | Unreadable]]:
    """Each line that is not blank, with its number."""
    if not file.is_file():
        raise InputError(f"{file} is a folder; name a file in it." if file.is_dir() else f"There is no file {file}.")
    try:
        with file.open("rb") as raw:
            sample = raw.read(_SAMPLE_BYTES)
        encoding = unicode_encoding(sample)
        is_utf8 = encoding.startswith("utf-8")
        with file.open(encoding=encoding, errors="surrogateescape" if is_utf8 else "replace") as stream:
            number = 0
            while line := stream.readline(MAX_LINE_CHARS + 1):
                number += 1
                if len(line) > MAX_LINE_CHARS:
                    while line and not line.endswith("\n"):
                        line = stream.readline(MAX_LINE_CHARS)
                    yield number, Unreadable(number, f"longer than the limit of {MAX_LINE_CHARS:,} characters")
                elif line := line.strip("\ufeff\x1a\x00 \t\n"):
                    yield number, _repaired(line, sample) if is_utf8 else line
    except OSError as error:
        raise InputError(f"Could not read {file}: {error.strerror}.") from error


def _repaired(line: str, sample: bytes) -> str:
    """A line that is not UTF-8 after all, decoded as what it is."""
    try:
        line.encode()
    except UnicodeEncodeError:
        data = line.encode(errors="surrogateescape")
        return data.decode(legacy_encoding(sample[:4096] + data), errors="replace")
    return line
