"""Cutting a long text into messages."""

from collections.abc import Iterator


def pieces(text: str, limit: int) -> Iterator[str]:
    """At paragraphs, lines or spaces where it can. The limit is in UTF-16 code units, as the services count."""
    while text:
        head = text[:limit].encode("utf-16-le", "replace")[: 2 * limit].decode("utf-16-le", "ignore")
        if len(head) < len(text):
            cuts = (
                head.rfind(gap, len(head) // 2) + len(gap)
                for gap in ("\n\n", "\n", " ")
                if gap in head[len(head) // 2 :]
            )
            head = head[: next(cuts, len(head))]
        if head.strip():
            yield head.rstrip()
        text = text[len(head) :]
