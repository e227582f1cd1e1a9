"""Telling version and section numbers from decimals: as a number, 3.10 would be 3.1."""

import re
from collections.abc import Collection

DOTTED = re.compile(r"v?\d{1,9}(?:\.\d{1,9}){0,5}", re.ASCII)

_TWO_PARTS = re.compile(r"(\d+)\.(\d+)", re.ASCII)
_VERSION_WORDS = {"version", "versions", "ver", "release", "firmware", "python", "section", "chapter", "clause"}
_CODE_WORDS = {"id", "code", "sku", "ref", "no", "nr", "rev", "revision", "build"}
_MONEY_WORDS = {"price", "cost", "amount", "total", "fee", "balance", "usd", "eur", "gbp"}


def names_versions(column: str) -> bool:
    words = _words(column)
    return bool(words) and words[-1] in _VERSION_WORDS


def counts_past_nine(texts: Collection[str]) -> bool:
    """3.9 beside 3.10. Nobody writes decimals like that."""
    parts = _parts(texts)
    short = {whole for whole, fraction in parts if len(fraction) == 1}
    return any(whole in short for whole, fraction in parts if _loses_a_zero(fraction))


def must_stay_text(column: str, texts: Collection[str]) -> bool:
    """Whether a file's column has a final zero that may be more than padding, as it is in the prices 3.10 and 4.25."""
    parts, words = _parts(texts), set(_words(column))
    padded = [fraction for _, fraction in parts if _loses_a_zero(fraction)]
    if not padded or words & _MONEY_WORDS or not all(map(DOTTED.fullmatch, texts)):
        return False
    uneven = min(len(fraction) for _, fraction in parts) < max(map(len, padded))
    one_series = len(parts) == len(texts) > 1 and {whole for whole, _ in parts} == {parts[0][0]} != {"0"}
    return uneven or one_series or bool(words & (_VERSION_WORDS | _CODE_WORDS))


def _words(column: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", column)]


def _parts(texts: Collection[str]) -> list[tuple[str, str]]:
    return [(match[1], match[2]) for text in texts if (match := _TWO_PARTS.fullmatch(text))]


def _loses_a_zero(fraction: str) -> bool:
    return len(fraction) > 1 and fraction.endswith("0")
