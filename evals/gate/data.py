"""The gate's model-labelled training data."""

import json
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).parent
# Thresholds are chosen on the tuning cases. The held-out ones are only ever scored.
UNSEEN = ("held-out", "tuning")


def read_cases(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def read_table(file: Path) -> list[tuple[str, str]]:
    rows = (line.split("\t") for line in file.read_text("utf-8").splitlines())
    return [(label, text.replace("\\n", "\n")) for label, text in rows]


def held_out_texts() -> set[str]:
    return {case["save"]["text"].lower() for name in UNSEEN for case in read_cases(HERE / "cases" / f"{name}.jsonl")}


def training_cases() -> list[dict]:
    held_out = held_out_texts()
    files = [file for file in sorted(HERE.glob("cases/*.jsonl")) if file.stem not in UNSEEN]
    cases = [case for file in files for case in read_cases(file)]
    return [case for case in cases if case["save"]["text"].lower() not in held_out]


def labelled_statements() -> list[tuple[str, str]]:
    """Pairs of an attribute or a kind of junk, and a statement."""
    held_out = held_out_texts()
    rows = [row for file in sorted(HERE.glob("statements/*.tsv")) for row in read_table(file)]
    return [(label, text) for label, text in rows if text.lower() not in held_out]


def profiles() -> list[list[str]]:
    """Lists of facts that all hold together."""
    grouped = defaultdict(list)
    for file in (HERE / "profiles.tsv", *sorted(HERE.glob("diaries/*.tsv"))):
        for profile, text in read_table(file):
            grouped[profile].append(text)
    return list(grouped.values())
