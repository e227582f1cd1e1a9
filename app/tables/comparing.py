"""The spellings by which cells and keys are matched.

Beside its cells, a row stores each one without letter case, outer spaces or unseen characters, and with 7 the same as
"7". Finding a word is then a plain text comparison, which SQLite and Postgres answer alike whatever their collation and
Unicode tables. A number also gets a prefix whose byte order is the order of the numbers.
"""

import base64
import hashlib
import re
import unicodedata
from collections.abc import Container
from decimal import Decimal
from functools import lru_cache
from typing import Any

from app.core.arguments.jsontext import compact
from app.tables.models import Cells

NUMBERS, TEXTS = "1", "2"
# Ends the prefix by which numbers sort. It sorts before every digit, so 1.5 comes before 1.55.
DIVIDER = "!"
PAST_DIVIDER = '"'

# Leading zeros make an id or a postcode, not a number.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,400})(?:\.[0-9]{1,400})?(?:e[+-][0-9]{1,3})?")
_NINES_COMPLEMENT = str.maketrans("0123456789", "9876543210")
_EXPONENT_BIAS = 5000
# The last part starts with a letter, which tells an address from a package such as Left-Pad@1.3.
_MAIL = re.compile(r"[^\s@/:]+@[^\s@/:]+\.[^\W\d_][\w-]+")
_LONGEST_MAIL = 320
# Text that is copied from a page or a PDF brings these along. Joiners are not among them: they change letters.
_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f]")
_NO_WIDTH = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_PLACEHOLDER = re.compile(r"#?n/a|n\.?a\.?|tb[acd]|none|null|nan|unknown|[-–—?]{1,3}")


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    return str(value) if type(value) is int else compact(value)


def spelling(value: Any) -> str:
    """Without outer spaces, and the same for 7, 7.0 and "7". Empty for a cell with no value."""
    if isinstance(value, float) and value.is_integer():
        value = int(Decimal(repr(value)))
    return as_text(value).strip()


def _as_seen(text: str) -> str:
    return text if text.isascii() else _NO_WIDTH.sub("", _SPACE.sub(" ", text)).strip()


def fold(value: Any) -> str:
    """The spelling that values share whatever their letter case."""
    return unicodedata.normalize("NFC", _as_seen(spelling(value)).casefold())


def identity(value: Any, twins: Container[str] | None = None) -> str:
    """What a key is matched by. `twins` is the table's `twin_keys`."""
    text = spelling(value)
    return exact if twins and (exact := _as_key(text)) in twins else _as_key(_as_seen(text))


def _as_key(text: str) -> str:
    """Ab3X and aB3x are two ids, so only a mail address loses its letter case."""
    text = unicodedata.normalize("NFC", text)
    return text.lower() if len(text) <= _LONGEST_MAIL and _MAIL.fullmatch(text) else text


def is_placeholder(text: str) -> bool:
    """Whether the text says that there is no value, as n/a and tbd do."""
    return _PLACEHOLDER.fullmatch(text.lower()) is not None


def number_prefix(folded: str) -> str | None:
    """Text that sorts as the number does, exactly, however many digits it has. None for what is not a number."""
    if not _NUMBER.fullmatch(folded):
        return None
    number = Decimal(folded)
    if not number:
        return f"{NUMBERS}o"
    digits = folded.partition("e")[0].replace(".", "").strip("-0")
    size = f"{number.adjusted() + _EXPONENT_BIAS}{digits}"
    return f"{NUMBERS}p{size}" if number > 0 else f"{NUMBERS}n{size.translate(_NINES_COMPLEMENT)}~"


def comparable(value: Any) -> str | None:
    folded = fold(value)
    return f"{number_prefix(folded) or TEXTS}{DIVIDER}{folded}" if folded else None


@lru_cache(maxsize=4096)
def slot(column: str) -> str:
    """Stands for a column's name, which could hold anything, in a JSON path."""
    return base64.urlsafe_b64encode(hashlib.blake2b(column.encode(), digest_size=6).digest()).decode()


def compared(cells: Cells) -> dict[str, str]:
    return {slot(column): text for column, value in cells.items() if (text := comparable(value))}


def same_value(one: Any, other: Any) -> bool:
    """Stricter than `==`, for which true, 1 and 1.0 are one value."""
    return bool(one == other) and repr(one) == repr(other)


def same_cells(one: Cells, other: Cells) -> bool:
    return one.keys() == other.keys() and all(same_value(value, other[column]) for column, value in one.items())
