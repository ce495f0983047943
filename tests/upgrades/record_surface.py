"""Add what is new to the snapshot of the public surface: `python -m tests.upgrades.record_surface`.

It refuses while anything that is recorded would break, so a line can only be dropped by hand, in plain view.
"""

import re
import sys
from pathlib import Path

from tests.upgrades.surface import REQUIRED, surface

SNAPSHOT = Path(__file__).with_name("surface.txt")
HEADING = """\
# memarch's public surface, which is supported for good. `in` is what a caller gives, and `out` what it gets.
# `python -m tests.upgrades.record_surface` adds what is new. It never takes anything away.
"""


def as_text(things):
    blocks = (
        "\n".join([name, *(f"  {key}: {kind}" if kind else f"  {key}" for key, kind in lines.items())])
        for name, lines in sorted(things.items())
    )
    return HEADING + "".join(f"\n{block}\n" for block in blocks)


def from_text(text):
    blocks = (block.splitlines() for block in text.split("\n\n")[1:])
    return {name: dict(line.strip().partition(": ")[::2] for line in lines) for name, *lines in blocks}


def breaks(recorded, now):
    """What a caller who relies on the recorded surface would trip over."""
    for name, old in recorded.items():
        if (new := now.get(name)) is None:
            yield f"{name} is gone"
            continue
        for key, kind in old.items():
            if key not in new:
                yield f"{name}: {key} is gone"
            elif not still_serves(key, kind, new[key]):
                yield f"{name}: {key} was {kind}, and is {new[key]}"
        for key, kind in new.items():
            parent = re.sub(r"(\[]|\.\*)*\.[^.]+$", "", key)
            if key not in old and kind.endswith(REQUIRED) and (parent == key or parent in old):
                yield f"{name}: {key} is new, and required"


def still_serves(key, old, new):
    """An input may take more, or become optional. An output may only gain values of a list such as `"a" | "b"`."""
    if new.endswith(REQUIRED) and not old.endswith(REQUIRED):
        return False
    before, after = (alternatives(kind.removesuffix(REQUIRED)) for kind in (old, new))
    return before <= after and (key.startswith("in ") or all(one.endswith('"') for one in after - before))


def alternatives(kind):
    """Each with the brackets that it stands in: `list[a | b] | c` gives `list[a`, `list[b` and `c`."""
    found, around, word = set(), [], ""
    for token in re.split(r"( \| |[][])", kind):
        if token == "[":
            around.append(word + token)
        elif token in (" | ", "]") and word:
            found.add("".join(around) + word)
        if token == "]":
            around.pop()
        word = "" if token in (" | ", "[", "]") else token
    return (found | {word}) - {""}


def record(snapshot, now):
    if broken := list(breaks(from_text(snapshot.read_text("utf-8")), now)):
        sys.exit("\n".join(["Nothing was recorded, since this would break callers:", *broken]))
    snapshot.write_text(as_text(now), "utf-8")


if __name__ == "__main__":
    record(SNAPSHOT, surface())
