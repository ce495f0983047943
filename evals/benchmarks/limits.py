"""Printing figures beside their limits."""

from collections.abc import Sequence


def report(rows: Sequence[tuple[str, float, float | None]]) -> int:
    """Returns the exit status: 1 if any figure is over its limit."""
    for name, figure, limit in rows:
        print(f"{name:44}{figure:9.2f}" + ("" if limit is None else f"   at most {limit:.4g}"))
    return int(any(limit is not None and figure > limit for _, figure, limit in rows))
