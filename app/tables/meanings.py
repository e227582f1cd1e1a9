"""What a cell stands for when it is compared: "$1,200" is 1200, and "14.03.2031" is a day in March.

Some text can be read in two ways, such as "1.200" or "01/02/2031". A `Style` is one way to read a whole column, and
`styles_of` gives those that the column's other cells leave open.
"""

import re
from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime
from decimal import Decimal
from itertools import product
from typing import Any, Literal, NamedTuple

from app.tables.comparing import fold, is_placeholder
from app.tables.sheets.numbers import CURRENCY, MARKS, SIGNS, Mark, number_in
from app.tables.sheets.versions import DOTTED, counts_past_nine, names_versions
from orbit_formats.dates import ORDERS, Order, iso_date

Kind = Literal["number", "version", "date", "quarter", "time", "text", "none"]

_LONGEST_VALUE, _LONGEST_UNCLEAR = 820, 30
_PLAIN = re.compile(r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]\d{1,3})?", re.ASCII)
_MEASURE = r"%|[km]?g|[kcm]m|mi|lbs?|oz|m?l|[kmgt]b"
_MAGNITUDES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_MAGNITUDE = "|".join(sorted(_MAGNITUDES, key=len, reverse=True))
_WITH_CURRENCY = re.compile(
    rf"(?P<minus>[-−]?)(?P<first>{CURRENCY})?\s?(?P<figure>.*[\d)-])"
    rf"\s?(?:(?P<magnitude>{_MAGNITUDE})\.?)?\s?(?P<last>{CURRENCY})?"
)
_WITH_UNIT = re.compile(r"(.*\d)\s?(%|°?[^\W\d_]{1,20}(?:/[^\W\d_]{1,20})?)")
# Each unit of time in seconds, or in months, since a month has no one length.
_TIMES: dict[str, tuple[str, Decimal | int]] = {
    "ms": ("s", Decimal("0.001")),
    "s": ("s", 1),
    "min": ("s", 60),
    "h": ("s", 3600),
    "day": ("s", 86_400),
    "week": ("s", 604_800),
    "month": ("month", 1),
    "year": ("month", 12),
}
_UNIT_NAMES = {
    name: unit
    for unit, names in {
        "s": "sec secs second seconds",
        "min": "mins minute minutes",
        "h": "hr hrs hour hours",
        "day": "d days",
        "week": "w wk wks weeks",
        "month": "mo mos months",
        "year": "y yr yrs years",
        "lb": "lbs",
    }.items()
    for name in names.split()
}
# Such as the stage "2 Won".
_NUMBERED_NAME = re.compile(r"\d+ [A-Z][a-z]{2,}")
_SPAN = re.compile(r"(\d{1,9}) ?([a-z]{1,7}),? ?")
_SPANS = re.compile(rf"(?:{_SPAN.pattern}){{2,4}}")
_GROUPED_OTHERWISE = re.compile(r"-?[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?|-?[1-9]\d{0,2}(?: \d{3}){1,2}", re.ASCII)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[t ]\d\d.*)?", re.ASCII)
_MONTH = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)|(?P<name>[a-z]{3,9}|\d\d?(?=/))\.?,?[-/ ](?P<of>\d{4})", re.ASCII)
_QUARTER = re.compile(r"q([1-4])[-/ ](\d{4})|(\d{4})[-/ ]?q([1-4])", re.ASCII)
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))? ?([ap]m)?", re.ASCII)
_MONTH_NAME = "(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
STARTS_A_FIGURE = re.compile(rf"[-−+(.~<>≈]*(?:(?:{CURRENCY}|[vq])\s?[-−.]?)?\d|{_MONTH_NAME}[a-z]*\.?,?[-/ ]'?\d")
# Amounts, spans and dates that cannot be read, and whose spelling does not tell their order either.
_UNCLEAR = re.compile(
    rf"(?<![a-z])(?:{CURRENCY})(?![a-z])|\d ?(?:%|(?:min|minute|hour|day|week|month|year)s?\b)|^\d\d?/\d\d?(?:/\d\d)?$"
    rf"|^(?:\d\d?[- ])?{_MONTH_NAME}[a-z]{{0,6}}\.?(?:[-/ ]'?\d\d?)?$|^[\d.]+[kmb]?(?: ?[-–] ?[\d.]+)?[kmb]\+?$"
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
    # Such as 3M and 12 apples, which are numbers only among other numbers. See `meanings_of`.
    loose: bool = False
    # A span such as 1h 30m, whose unit is none that it was written in.
    compound: bool = False


NOTHING = Meaning("none", 0)


def meaning(value: Any, style: Style) -> Meaning:
    if type(value) in (int, float) and not style.versions:
        return Meaning("number", value if type(value) is int else Decimal(repr(value)))
    text = fold(value)
    if not text or is_placeholder(text):
        return NOTHING
    if len(text) > _LONGEST_VALUE or not STARTS_A_FIGURE.match(text):
        return Meaning("text", text)
    if isinstance(value, str) and _NUMBERED_NAME.fullmatch(value.strip()) and not _is_a_unit(text.split()[-1]):
        return Meaning("text", text)
    if style.versions and DOTTED.fullmatch(text):
        return _version(text)
    capital = isinstance(value, str) and value.rstrip()[-1].isupper()
    return (
        _number(text, style.mark, capital)
        or _number(text, "comma" if style.mark == "point" else "point", capital)
        or _date(text, style.order)
        or _date(text, "mdy" if style.order == "dmy" else "dmy")
        or _time(text)
        or _span(text)
        or _quarter(text)
        or (_version(text) if DOTTED.fullmatch(text) and not re.fullmatch(r".*\.\d\d?\.\d{4}", text) else None)
        or Meaning("text", text)
    )


def meanings_of(values: Collection[Any], style: Style) -> dict[Any, Meaning]:
    """Of a column's cells. Among words, 3M is one more."""
    found = {value: meaning(value, style) for value in values}
    kinds = Counter(cell.kind for cell in found.values())
    if kinds["number"] > kinds["text"]:
        return found
    return {value: Meaning("text", fold(value)) if cell.loose else cell for value, cell in found.items()}


def in_one_unit(cells: dict[Any, Meaning]) -> dict[Any, Meaning]:
    """Spans of time, such as 2 days and 36 hours, made comparable. Anything else comes back as it is."""
    units = {cell.unit for cell in cells.values() if cell.kind == "number"}
    if len(units) < 2 or not units <= _TIMES.keys():
        return cells
    return {
        value: Meaning("number", cell.size * _TIMES[cell.unit][1], _TIMES[cell.unit][0])
        if cell.kind == "number"
        else cell
        for value, cell in cells.items()
    }


def is_unclear(cell: Meaning) -> bool:
    """Such as "$5-10", "2 days ago" and "Mar 14"."""
    text = cell.size if cell.kind == "text" else ""
    return len(text) <= _LONGEST_UNCLEAR and bool(STARTS_A_FIGURE.match(text) and _UNCLEAR.search(text))


def has_digits(text: str) -> bool:
    return re.search(r"\d", text) is not None


def is_measure(unit: str) -> bool:
    """900 beside "$900" is money too, but 900 beside "900 g" or "90%" could be on any scale."""
    return bool(unit) and not re.fullmatch(CURRENCY, unit)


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


def _number(text: str, mark: Mark, capital: bool = False) -> Meaning | None:
    """`capital` says that the text ended in one: 5M is five million, while 5m may be metres or minutes."""
    if (size := _size(text, mark)) is not None:
        return Meaning("number", size)
    money = _WITH_CURRENCY.fullmatch(f"-{text[1:-1]}" if text[0] + text[-1] == "()" else text)
    if money and bool(money["first"]) != bool(money["last"]) and (size := _size(money["figure"], mark)) is not None:
        size, sign = _scaled(size, money["magnitude"]), money["first"] or money["last"]
        return Meaning("number", size.copy_negate() if money["minus"] else size, SIGNS.get(sign, sign))
    if not (match := _WITH_UNIT.fullmatch(text)) or (size := _size(match[1], mark)) is None:
        return None
    unit = _UNIT_NAMES.get(match[2], match[2])
    if unit in _MAGNITUDES and unit != "mm" and (capital or unit not in ("m", "b")):
        return Meaning("number", _scaled(size, unit), loose=True)
    is_known = re.fullmatch(_MEASURE, unit) or (unit in _TIMES and match[2] not in ("d", "w", "y"))
    # A letter that is joined to a number and means nothing, as in 12a, makes a name of it.
    if not is_known and unit not in (*_TIMES, "m", "x", "°c", "°f") and len(unit) == 1 and " " not in text:
        return None
    return Meaning("number", size, "place" if unit in ("st", "nd", "rd", "th") else _singular(unit), loose=not is_known)


def _is_a_unit(word: str) -> bool:
    return _UNIT_NAMES.get(word, word) in (*_TIMES, *_MAGNITUDES) or bool(re.fullmatch(f"{_MEASURE}|{CURRENCY}", word))


def _singular(unit: str) -> str:
    return unit.removesuffix("s") if len(unit) > 3 else unit


def _scaled(size: Decimal, magnitude: str | None) -> Decimal:
    return size.scaleb(_MAGNITUDES[magnitude]) if magnitude else size


def _size(text: str, mark: Mark) -> Decimal | None:
    if mark == "point" and _GROUPED_OTHERWISE.fullmatch(text):
        text = text.replace(",", "").replace(" ", "")
    if _PLAIN.fullmatch(text) and (mark == "point" or "." not in text):
        return Decimal(text)
    return None if (number := number_in(text, mark)) is None else Decimal(repr(number))


def _span(text: str) -> Meaning | None:
    """Of several units, as in 1h 30m."""
    if not _SPANS.fullmatch(text):
        return None
    parts = [
        (int(n), _TIMES.get("min" if unit == "m" else _UNIT_NAMES.get(unit, unit))) for n, unit in _SPAN.findall(text)
    ]
    scales = [(count, scale) for count, scale in parts if scale]
    if len(scales) < len(parts) or len({scale[0] for _, scale in scales}) > 1:
        return None
    return Meaning("number", sum(count * scale[1] for count, scale in scales), scales[0][1][0], compound=True)


def _quarter(text: str) -> Meaning | None:
    match = _QUARTER.fullmatch(text)
    return match and Meaning("quarter", (match[2] or match[3], match[1] or match[4]))


def _date(text: str, order: Order) -> Meaning | None:
    if month := _MONTH.fullmatch(text):
        name, year = month["name"] or month["month"], month["of"] or month["year"]
        first = iso_date(f"{year}-{name}-1" if name.isdecimal() else f"1 {name} {year}", order)
        return Meaning("date", f"{first}T00:00:00", first[:7], whole=True) if first else None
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
