"""The `memarch` command in this process, which spares a test the seconds that a new one spends on imports."""

import gc
import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from memarch.__main__ import main


def cli_here(*arguments, stdin="", status=0):
    """As the `cli` fixture, but what is logged goes to `caplog` and not to `stderr`."""
    piped = stdin.encode() if isinstance(stdin, str) else stdin
    with (
        patch.object(sys, "argv", ["memarch", *map(str, arguments)]),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(piped)), "utf-8")),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        pytest.raises(SystemExit) as ended,
    ):
        main()
    gc.enable()  # A command may count on its process ending.
    assert (ended.value.code or 0) == status, err.getvalue()
    return SimpleNamespace(stdout=out.getvalue(), stderr=err.getvalue())
