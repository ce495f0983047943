"""Model-labelled queries about the facts in the gate's profiles."""

from pathlib import Path

from evals.gate.data import HERE as GATE
from evals.gate.data import read_table

QUERIES = Path(__file__).with_name("queries.tsv")


def read_queries() -> list[tuple[str, str, set[str]]]:
    """Each query with its profile and the texts of the relevant facts."""
    facts = read_table(GATE / "profiles.tsv")
    rows = (line.split("\t") for line in QUERIES.read_text("utf-8").splitlines())
    return [
        (profile, query, {facts[int(n) - 1][1] for n in " ".join(lines).split()}) for profile, query, *lines in rows
    ]
