"""Printing figures beside their limits."""

from collections.abc import Sequence


class Aim(float):
    """A target that is not reached yet. Missing it is shown, and fails no run."""


def report(rows: Sequence[tuple[str, float, float | None]]) -> int:
    """Returns the exit status: 1 if any figure is over its limit."""
    status = 0
    for name, figure, limit in rows:
        note = "" if limit is None else f"   at most {limit:.4g}"
        if limit is not None and figure > limit:
            note += ": a known miss" if isinstance(limit, Aim) else ": OVER"
            status |= not isinstance(limit, Aim)
        print(f"{name:48}{figure:9.2f}{note}")
    return status
