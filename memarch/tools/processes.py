"""Running a program within limits on time and output, and leaving none of its children behind."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memarch.records.errors import InputError
from memarch.text.encodings import storable

# Of the output, the start and the end are kept.
HEAD_BYTES, TAIL_BYTES = 4_000, 12_000
MAX_OUTPUT_BYTES = 20_000_000


class Ended(NamedTuple):
    exit_code: int
    output: str
    cut_short: str  # why memarch ended it, if it did


def run(command: Sequence[str], folder: Path, env: Mapping[str, str], seconds: float, stop: threading.Event) -> Ended:
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{command[0]} could not be started: {getattr(error, 'strerror', None) or error}.") from error
    with process:
        try:
            output, cut_short = _watch(process, seconds, stop)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    return Ended(process.returncode, output, cut_short)


def _watch(process: subprocess.Popen[bytes], seconds: float, stop: threading.Event) -> tuple[str, str]:
    assert process.stdout
    kept, total, cut_short, deadline = bytearray(), 0, "", time.monotonic() + seconds
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while not cut_short:
            has_ended = process.poll() is not None
            ready = selector.select(0 if has_ended else 0.02)
            chunk = os.read(process.stdout.fileno(), 1 << 16) if ready else b""
            if chunk:
                total, kept = total + len(chunk), kept + chunk
                del kept[HEAD_BYTES:-TAIL_BYTES]
            elif has_ended:
                break
            elif ready:  # It has closed its output, but runs on.
                selector.unregister(process.stdout)
            if stop.is_set():
                cut_short = "It was stopped."
            elif total > MAX_OUTPUT_BYTES:
                cut_short = f"It was ended after {MAX_OUTPUT_BYTES // 10**6} MB of output."
            elif time.monotonic() > deadline:
                cut_short = f"It was ended at the time limit of {seconds:g} seconds."
    if total > len(kept):
        kept[HEAD_BYTES:HEAD_BYTES] = f"\n[… {total - len(kept):,} bytes left out …]\n".encode()
    return storable(kept.decode(errors="replace")), cut_short
