"""What a number in a workbook stands for, given its cell's format: a date, a time, a code, or just the number."""

import operator
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from typing import Any

# The formats that a workbook names only by their number, in all of Excel's languages. See ECMA-376, 18.8.30.
BUILT_IN = {str(n): "d" for span in ((14, 23), (27, 37), (45, 48), (50, 59), (71, 82)) for n in range(*span)}
BUILT_IN |= {"46": "[h]", "49": "@", "79": "[h]"}

_LARGEST_EXACT_INTEGER = 2**53
_EPOCHS = {False: date(1899, 12, 30), True: date(1904, 1, 1)}
# Excel takes 1900 for a leap year, so the days before this one are off by one.
_FIRST_OF_MARCH_1900 = 61
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|.', re.IGNORECASE | re.DOTALL)
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<|>|=)(\d+)\]")
_COMPARE = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "=": operator.eq}
# In a shape, each digit's place is one of these, and all else is shown as it is.
_PLACES = {"0": "\0", "#": "\1"}
_THOUSANDS = re.compile("\1{1,3}(?:[ '’.\u00a0]\1{3})*[ '’.\u00a0]\1\1[\0\1]")


def plain(value: Any) -> Any:
    """A cell as JSON can hold it."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= _LARGEST_EXACT_INTEGER:
        return int(value)
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value


@cache
def number_reader(code: str, from_1904: bool) -> Callable[[float], Any]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if any(map(_ELAPSED.fullmatch, sections[0])):
        return partial(_moment, None)
    if {token.lower() for token in sections[0]} & set("dmyhs") and not _PLACES.keys() & sections[0][:1]:
        return partial(_moment, from_1904)
    shapes = [(next(filter(None, map(_CONDITION.fullmatch, tokens)), None), _shape(tokens)) for tokens in sections]
    return partial(_code, shapes) if any(shape for _, shape in shapes) else plain


def shows_text(code: str) -> bool:
    return code == "@" or getattr(number_reader(code, False), "func", None) is _code


def _moment(from_1904: bool | None, days: float) -> Any:
    """None for a duration."""
    try:
        elapsed = timedelta(milliseconds=round(days * 86_400_000))
        if from_1904 is None or days < 0:
            return plain(elapsed if from_1904 is None else days)
        elapsed += timedelta(days=not from_1904 and days < _FIRST_OF_MARCH_1900 - 1)
        moment = datetime.combine(_EPOCHS[from_1904], time.min) + elapsed
    except (OverflowError, ValueError):
        return plain(days)
    return plain(moment.time() if days < 1 else moment)


def _shape(tokens: list[str]) -> str | None:
    """Of a format that makes a code of a number, as 00000-0000 and "INV-"000 do. None for one that shows an amount."""
    if {".", ",", "%", "?", "E", "e", "@"} & set(tokens) or any(token.startswith("[$") for token in tokens):
        return None
    shown = (token for token in tokens if token[0] not in "[_*")
    shape = "".join(_PLACES.get(token) or token.strip('"').removeprefix("\\") for token in shown).strip()
    if not (digits := re.search("[\0\1](?:.*[\0\1])?", shape)) or _THOUSANDS.fullmatch(digits[0]):
        return None
    is_padded = digits[0].count("\0") > 1 or digits[0].startswith("\0\1") or shape[: digits.start()].isdecimal()
    return shape if is_padded or digits[0].strip("\0\1") else None


def _code(shapes: list[tuple[re.Match[str] | None, str | None]], number: float) -> Any:
    value = plain(number)
    fitting = (shape for test, shape in shapes if not test or _COMPARE[test[1]](number, int(test[2])))
    if type(value) is not int or value < 0 or not (shape := next(fitting, None)):
        return value
    digits, shown = list(str(value)), []
    first = min(shape.index(place) for place in _PLACES.values() if place in shape)
    for index in reversed(range(len(shape))):
        if shape[index] not in _PLACES.values():
            shown.append(shape[index])
        elif digits:
            shown.append("".join(digits) if index == first else digits.pop())
        elif shape[index] == _PLACES["0"]:
            shown.append("0")
    return "".join(reversed(shown)).strip()
