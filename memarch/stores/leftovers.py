"""Scanning the bytes of the home folder for text that should be gone.

The scan runs as a process of its own: closing any handle on a database file drops the locks that
SQLite holds on it in the same process, and another process could then corrupt it.
"""

import json
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

CHUNK_BYTES = 1 << 22


def files_holding(folder: Path, needles: Collection[str]) -> dict[str, set[str]]:
    """The needles that each file holds, in any ASCII case, by the file's path inside the folder."""
    if not needles:
        return {}
    request = json.dumps([str(folder), sorted(needles)])
    scan = subprocess.run(
        [sys.executable, "-I", "-S", __file__], input=request, capture_output=True, text=True, check=False
    )
    if scan.returncode:
        return {"the home folder could not be scanned": set(needles)}
    return {name: set(found) for name, found in json.loads(scan.stdout).items()}


def _scan(folder: Path, needles: list[str]) -> dict[str, list[str]]:
    forms = {form.encode().lower(): needle for needle in needles for form in (needle, needle.capitalize())}
    overlap = max(map(len, forms))
    found: dict[str, list[str]] = {}
    for file in folder.rglob("*"):
        if not file.is_file() or file.is_symlink():
            continue
        with suppress(FileNotFoundError), file.open("rb") as stream:
            tail = b""
            while chunk := stream.read(CHUNK_BYTES):
                content = tail + chunk.lower()
                if held := [needle for form, needle in forms.items() if form in content]:
                    found.setdefault(str(file.relative_to(folder)), []).extend(held)
                tail = content[-overlap:]
    return found


if __name__ == "__main__":
    asked_folder, asked_needles = json.load(sys.stdin)
    json.dump(_scan(Path(asked_folder), asked_needles), sys.stdout)
