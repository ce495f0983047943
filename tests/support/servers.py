"""Running a real server for the length of a test."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx

from tests.support.homes import free_port

TOKEN = "token-for-tests"


@contextmanager
def serving(command, ready_url, folder, environment):
    log = folder / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 120
        while not _answers(ready_url):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.2)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _answers(url):
    try:
        return httpx.get(url).status_code < 500
    except httpx.TransportError:
        return False


@contextmanager
def memarch_serving(folder, **environment):
    """Gives the server's address."""
    port = free_port()
    command, address = [sys.executable, "-m", "memarch", "serve", "--port", port], f"http://127.0.0.1:{port}"
    with serving(command, address, folder, {"MEMARCH_TOKEN": TOKEN} | environment):
        yield address
