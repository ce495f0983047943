"""Reading text as people really save it."""

import codecs
import re

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def unicode_encoding(head: bytes) -> str:
    """The Unicode encoding that a file's first bytes show; UTF-8 when they show none."""
    for mark, encoding in _BOMS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0:200:2], head[1:200:2]
    if odd.count(0) > len(odd) / 2 and not even.count(0):
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and not odd.count(0):
        return "utf-16-be"
    return "utf-8"


def legacy_encoding(sample: bytes) -> str:
    """The encoding of text that is not UTF-8."""
    from charset_normalizer import from_bytes

    # Detectors often mistake a few accents in Western text for another alphabet.
    non_ascii = re.findall(rb"[\x80-\xff]+", sample)
    if sum(map(len, non_ascii)) < 1.5 * len(non_ascii):
        return "cp1252"
    best = from_bytes(sample).best()
    return best.encoding if best else "cp1252"


def encoding_of(data: bytes) -> str:
    try:
        data.decode(encoding := unicode_encoding(data))
    except UnicodeDecodeError:
        return legacy_encoding(data)
    return encoding


def is_binary(data: bytes) -> bool:
    has_nul = b"\0" in data[:8192].rstrip(b"\0")
    return data.startswith(b"%PDF") or (has_nul and unicode_encoding(data).startswith("utf-8"))


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def storable(text: str) -> str:
    """Replace the code points that a database or an API would refuse."""
    return _UNSTORABLE.sub("\ufffd", text)
