"""Noticing a sustained drop in grades, by a one-sided CUSUM."""

from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import NamedTuple

# The baseline is the mean before the sum last left zero, of this many grades at least.
# Each grade adds how far it is below that, less a slack that is wider where grades have always varied.
BASELINE, SLACK, SLACK_IN_DEVIATIONS = 5, 0.25, 0.7
# Three outright failures in a row after perfect grades pass this, and two do not.
THRESHOLD = 2.0


class Drop(NamedTuple):
    before: float
    since: float
    jobs: int


def sustained_drop(scores: Sequence[float]) -> Drop | None:
    """Of scores that come oldest first. A drop from which they have recovered is none."""
    total, start = 0.0, BASELINE
    for n in range(BASELINE, len(scores)):
        expected = fmean(scores[:start]) - max(SLACK, SLACK_IN_DEVIATIONS * pstdev(scores[:start]))
        # The sum is capped, so that a recovery shows as soon as a drop did.
        total = min(max(0.0, total + expected - scores[n]), THRESHOLD + 2 * SLACK)
        if total == 0:
            start = n + 1
    return Drop(fmean(scores[:start]), fmean(scores[start:]), len(scores) - start) if total > THRESHOLD else None
