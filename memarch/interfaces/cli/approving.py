"""Asking at the terminal before a tool call."""

import signal
import sys
from typing import TYPE_CHECKING

from rich.text import Text

from memarch.interfaces.cli import display

if TYPE_CHECKING:
    from memarch.records.tools import Answer, Approval, Approver

_ANSWERS: dict[str, "Answer"] = {
    **dict.fromkeys(("y", "yes", "o", "once"), "once"),
    **dict.fromkeys(("t", "thread"), "thread"),
    **dict.fromkeys(("a", "always"), "always"),
    "never": "never",
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def approver(yes: bool) -> "Approver":
    def answer(approval: "Approval") -> "Answer":
        if yes and not approval.each_time:
            return "once"
        display.say(f"The model wants to use {approval.tool}:", "yellow", display.err)
        for line in display.inert(approval.detail).split("\n"):
            display.err.print(Text(f"  {line}", _DIFF_STYLES.get(line[:1], "")))
        if not sys.stdin.isatty():
            advice = "" if approval.each_time else " --yes allows it."
            display.note(f"Nobody is here to ask, so the answer is no.{advice}")
            return "no"
        standing = "" if approval.each_time else f"; for all of {approval.action}: this [t]hread, [a]lways, never"
        # While a reply streams, Ctrl-C only sets a flag, which would leave this question waiting.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            return _ANSWERS.get(display.ask(f"Allow it? [y]es once, [N]o{standing} "), "no")
        finally:
            signal.signal(signal.SIGINT, before)

    return answer
