"""Cutting a long text into messages."""

from collections.abc import Iterator


def pieces(text: str, limit: int) -> Iterator[str]:
    """At paragraphs, lines or spaces where it can. The limit is in UTF-16 code units, as the services count."""
    while text:
        head = text[:limit].encode("utf-16-le", "replace")[: 2 * limit].decode("utf-16-le", "ignore")
        if len(head) < len(text):
            head = _up_to_a_gap(head)
        if head.strip():
            yield head.rstrip()
        text = text[len(head) :]


def _up_to_a_gap(text: str) -> str:
    """Cut after the widest kind of gap that its second half has."""
    for gap in ("\n\n", "\n", " "):
        if (place := text.rfind(gap, len(text) // 2)) >= 0:
            return text[: place + len(gap)]
    return text
