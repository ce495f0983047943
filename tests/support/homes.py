"""Looking at a home folder, and at memarch, from the outside."""

import json
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta


class Clock:
    """Moves on a second each time that it is read."""

    def __init__(self):
        self.now = datetime(2026, 6, 1, 12, tzinfo=UTC)

    def __call__(self):
        self.now += timedelta(seconds=1)
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


# For a home whose database is on a server, what gives the folder of its tables there.
FOLDERS_ELSEWHERE = {}


def files_with(home, word):
    """By another process, since closing a handle on an open database would drop this one's locks."""
    folders = [home, FOLDERS_ELSEWHERE[home]()] if home in FOLDERS_ELSEWHERE else [home]
    found = subprocess.run(["grep", "-rliaF", "--", word, *folders], capture_output=True, text=True, check=False)
    assert found.returncode in (0, 1), found.stderr
    return found.stdout.split()


def texts(memarch, **options):
    return sorted(memory["text"] for memory in memarch.call("list_memories", options)["memories"])


def write_transcript(file, *messages, **shared):
    """Each message is its text, or a dict of the fields that differ."""
    usual = {"thread": "t1", "role": "user", "at": "2026-05-08T13:56:00+00:00"} | shared
    lines = [
        usual | {"id": f"m{n}"} | (one if isinstance(one, dict) else {"content": one}) for n, one in enumerate(messages)
    ]
    file.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), "utf-8")
    return str(file)


def python(code, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)], text=True, stdout=subprocess.PIPE, **options
    )


def output_of(process):
    printed, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    return printed


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
