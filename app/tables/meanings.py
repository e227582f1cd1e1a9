"""What a cell stands for when it is compared: "$1,200" is 1200, and "14.03.2031" is a day in March.

Some text can be read in two ways, such as "1.200" or "01/02/2031". A `Style` is one way to read a whole column, and
`styles_of` gives those that the column's other cells leave open.
"""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from decimal import Decimal
from itertools import product
from typing import Any, Literal, NamedTuple

from app.tables.comparing import fold, is_placeholder
from app.tables.sheets.numbers import MARKS, Mark, number_in
from app.tables.sheets.versions import DOTTED, counts_past_nine, names_versions
from orbit_formats.dates import ORDERS, Order, iso_date

Kind = Literal["number", "version", "date", "time", "text", "none"]

_LONGEST_VALUE = 820
_PLAIN = re.compile(r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]\d{1,3})?", re.ASCII)
_CURRENCY = r"(?:us|[acr]|nz|hk)?\$|[€£¥₹₩₽₺₪₫₴฿]|usd|eur|gbp|jpy|chf|cad|aud|nzd|cny|inr|brl|mxn|sek|nok|dkk|pln|zł|kr"
_MEASURE = r"%|[km]?g|[kcm]m|mi|lbs?|oz|m?l|[kmgt]b|m?s|min|h|hours?|days?"
_WITH_UNIT = re.compile(rf"([-−]?)(?:({_CURRENCY})\s?(.+)|(.+?)\s?(?:({_CURRENCY})|({_MEASURE})))")
_SIGNS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "lbs": "lb", "hours": "h", "hour": "h", "days": "day"}
_GROUPED_OTHERWISE = re.compile(r"-?[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?|-?[1-9]\d{0,2}(?: \d{3}){1,2}", re.ASCII)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[t ]\d\d.*)?", re.ASCII)
_MONTH = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])", re.ASCII)
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))? ?([ap]m)?", re.ASCII)
STARTS_A_FIGURE = re.compile(
    rf"[-−+(.]*(?:(?:{_CURRENCY}|v)\s?[-−.]?)?\d|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\.? \d"
)
_DEPENDS_ON_STYLE = re.compile(r"\d[.,]\d|^\d\d?[-/]\d", re.ASCII)


class Style(NamedTuple):
    mark: Mark = "point"
    order: Order = "dmy"
    versions: bool = False


class Meaning(NamedTuple):
    kind: Kind
    # Orders the meanings of one kind.
    size: Any
    # A currency or a measure. For a date, the day or month as it was written, whatever its time zone.
    unit: str = ""
    # A date with no time of day stands for all of that day.
    whole: bool = False


NOTHING = Meaning("none", 0)


def meaning(value: Any, style: Style) -> Meaning:
    if type(value) in (int, float) and not style.versions:
        return Meaning("number", value if type(value) is int else Decimal(repr(value)))
    text = fold(value)
    if not text or is_placeholder(text):
        return NOTHING
    if len(text) > _LONGEST_VALUE or not STARTS_A_FIGURE.match(text):
        return Meaning("text", text)
    if style.versions and DOTTED.fullmatch(text):
        return _version(text)
    return (
        _number(text, style.mark)
        or _number(text, "comma" if style.mark == "point" else "point")
        or _date(text, style.order)
        or _date(text, "mdy" if style.order == "dmy" else "dmy")
        or _time(text)
        or (_version(text) if DOTTED.fullmatch(text) and not re.fullmatch(r".*\.\d\d?\.\d{4}", text) else None)
        or Meaning("text", text)
    )


def has_digits(text: str) -> bool:
    return re.search(r"\d", text) is not None


def is_measure(unit: str) -> bool:
    """900 beside "$900" is money too, but 900 beside "900 g" or "90%" could be on any scale."""
    return re.fullmatch(_MEASURE, unit) is not None


def depends_on_style(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST_VALUE and bool(_DEPENDS_ON_STYLE.search(value.strip()))


def styles_of(column: str, cells: Collection[Any], operands: Collection[Any] = ()) -> list[Style]:
    """A cell that reads in only one way, such as "950,50", speaks for the others. A filter's operand does not."""
    texts = {fold(value) for value in cells if depends_on_style(value)}
    asked = {fold(value) for value in operands if depends_on_style(value)}
    marks = _evident({text: [mark for mark in MARKS if _number(text, mark)] for text in texts})
    if not marks:
        # With nothing to go by, 1,200 is twelve hundred, and 1.200 may be that too.
        open_texts = texts | {text for text in asked if text.endswith("0")}
        marks = [*MARKS] if any("." in text and _number(text, "comma") for text in open_texts) else ["point"]
    orders = _evident({text: [order for order in ORDERS if _date(text, order)] for text in texts})
    if not orders:
        orders = [*ORDERS] if any(_date(text, "dmy") != _date(text, "mdy") for text in texts | asked) else ["dmy"]
    styles = [Style(mark, order) for mark, order in product(marks, orders)]
    if not texts or not all(DOTTED.fullmatch(text) for text in texts):
        return styles
    if names_versions(column) or any(meaning(text, styles[0]).kind == "version" for text in texts):
        return [Style(versions=True)]
    return [*styles, Style(versions=True)] if counts_past_nine(texts | asked) else styles


def _evident(ways_of: dict[str, list[Any]]) -> list[Any]:
    return sorted({ways[0] for ways in ways_of.values() if len(ways) == 1})


def _number(text: str, mark: Mark) -> Meaning | None:
    negative, unit = False, ""
    if text.startswith("(") and text.endswith(")") and _WITH_UNIT.fullmatch(text[1:-1]):
        text = f"-{text[1:-1]}"
    if match := _WITH_UNIT.fullmatch(text):
        negative, unit, text = bool(match[1]), match[2] or match[5] or match[6], match[3] or match[4]
    if mark == "point" and _GROUPED_OTHERWISE.fullmatch(text):
        text = text.replace(",", "").replace(" ", "")
    if _PLAIN.fullmatch(text) and (mark == "point" or "." not in text):
        size = Decimal(text)
    elif (number := number_in(text, mark)) is not None:
        size = Decimal(repr(number))
    else:
        return None
    return Meaning("number", size.copy_negate() if negative else size, _SIGNS.get(unit, unit))


def _date(text: str, order: Order) -> Meaning | None:
    if _MONTH.fullmatch(text):
        return Meaning("date", f"{text}-01T00:00:00", text, whole=True)
    if not (written := iso_date(text, order) or (_ISO.fullmatch(text) and text.upper())):
        return None
    try:
        moment = datetime.fromisoformat(written)
        moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return Meaning("date", moment.isoformat(), written[:10], whole=len(written) == 10)


def _time(text: str) -> Meaning | None:
    if not (match := _CLOCK.fullmatch(text)):
        return None
    hour = int(match[1]) % 12 + 12 * (match[4] == "pm") if match[4] else int(match[1])
    return Meaning("time", (hour, int(match[2]), int(match[3] or 0)))


def _version(text: str) -> Meaning:
    parts = [int(part) for part in text.removeprefix("v").split(".")]
    while parts and not parts[-1]:
        parts.pop()
    return Meaning("version", tuple(parts))
