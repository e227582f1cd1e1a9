"""Bytes as text."""

import re

import charset_normalizer

WESTERN = "cp1252"
# Single-byte code pages cannot be told apart in a short file, so only the Western one is tried.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", WESTERN]
# No Western language reads like this. In turn: another script, Japanese, Central European, and UTF-8 with a bad byte.
_MISREAD = re.compile(r"[À-ÖØ-öø-ÿ]{4}|(?:[‚ƒ]\S){3}|[a-z][³¹¿][a-z]|Ã[\xa1-\xbf]|â€")


def decode(data: bytes) -> tuple[str, str] | None:
    """The text and its encoding, or None for what is not text."""
    # Code and tables are full of symbols, which a lower threshold would take for a sign of the wrong encoding.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    # What is valid Unicode is Unicode, even where its reading as Windows-1252 scores higher.
    match = min(matches, key=lambda each: each.encoding == WESTERN, default=None)
    return None if match is None else (str(match).removeprefix("\ufeff"), match.encoding)


def is_misread(text: str, encoding: str) -> bool:
    """Nearly any bytes pass for Windows-1252, and those of other encodings then give the wrong letters."""
    return encoding == WESTERN and bool(_MISREAD.search(text))
