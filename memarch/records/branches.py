"""Branches: the threads that `memarch replay` makes."""

import re

# The client of every message that a replay wrote. None of them is searchable, since each repeats another.
REPLAY_CLIENT = "memarch-replay"


def branch_name(thread: str, number: int) -> str:
    return f"{thread}~{number}"


def is_branch_of(name: str, thread: str) -> bool:
    """A branch of a branch is one too."""
    return re.fullmatch(rf"{re.escape(thread)}(?:~\d+)+", name) is not None
