"""Bytes as text."""

import re
from typing import NamedTuple

# Single-byte code pages cannot be told apart in a short file, so only the Western one is tried.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# No Western language reads like this. In turn: Cyrillic or Greek, Chinese, Japanese, Central European, Mac Roman,
# and UTF-8 with a bad byte.
_GARBLED = re.compile(
    r"[À-ÖØ-öø-ÿ]{4}|([¡-ÿ])(?!\1)[¡-ÿ]{5}|(?:[‚ƒ]\S){3}|[A-Za-z][³¹¼¾£¥±¶¦¨¸¿Ÿ‡ˆ†ƒ‰][a-zß-ÿ]|[a-z][ŽŸ]|[ÃÂ][¡-¿]|â€"
)


class Decoded(NamedTuple):
    text: str
    is_windows_1252: bool

    @property
    def garbled(self) -> str | None:
        """A passage with wrong letters, such as "Wa³êsa". Nearly any bytes pass for Windows-1252."""
        found = _GARBLED.search(self.text) if self.is_windows_1252 else None
        return self.text[max(found.start() - 10, 0) : found.end() + 10] if found else None


def decode(data: bytes) -> Decoded | None:
    """None for what is not text in UTF-8, Windows-1252, or UTF-16 or UTF-32 with a byte order mark."""
    from charset_normalizer import from_bytes

    # The library scores a sample of the text, and symbols score badly: "€5" in UTF-8 would be read as "â‚¬5". With the
    # smallest sample, the first encoding in which all the bytes are valid wins.
    match = from_bytes(
        data, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    return None if match is None else Decoded(str(match).removeprefix("\ufeff"), match.encoding == "cp1252")
