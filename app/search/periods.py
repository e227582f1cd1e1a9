"""The ways in which an English question names a stretch of the past."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from orbit_formats.dates import WEEKDAYS
from orbit_formats.dates_relative import Span, shifted, span_named, whole_days

MONTHS = "january february march april may june july august september october november december".split()
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen".split()
_COUNTS = {word: number for number, word in enumerate(_NUMBERS, 1)} | {"a": 1, "an": 1, "thirty": 30}
# The least and the most that each may mean.
_ROUGH_COUNTS = {"couple": (2, 3), "few": (2, 5), "several": (3, 7)}
_HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 31)}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}

_COUNT = rf"(?P<count>\d{{1,3}}|(?:a )?(?:couple(?: of)?|few|several)|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>minute|hour|day|week|fortnight|month|year)s?"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
_FULL_MONTH = "|".join(MONTHS)
_MONTH = rf"(?P<month>{_FULL_MONTH}|sept|{'|'.join(_MONTH_NUMBERS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>(?:19|20)\d\d)| (?:of )?(?P<which>last|this) year)?"
_PART = rf"(?: (?P<part>{'|'.join(_HOURS)}))?"

Reading = Callable[[re.Match[str], datetime], Span]


def _counts(text: str) -> tuple[int, int]:
    for word, counts in _ROUGH_COUNTS.items():
        if word in text:
            return counts
    count = _COUNTS.get(text) or int(text)
    return count, count


def _back(now: datetime, count: int, unit: str) -> datetime:
    return shifted(now, -2 * count, "week") if unit == "fortnight" else shifted(now, -count, unit)


def _up_to_now(found: re.Match[str], now: datetime) -> Span:
    start = _back(now, _counts(found["count"] or "1")[1], found["unit"])
    return start if found["unit"] in ("minute", "hour") else whole_days(start.date(), now.date(), now)[0], now


def _ago(found: re.Match[str], now: datetime) -> Span:
    """Nobody means "two weeks ago" to the day."""
    unit, (least, most) = found["unit"], _counts(found["count"])
    first, last = _back(now, most, unit), _back(now, least, unit)
    if unit in ("minute", "hour"):
        return first - timedelta(minutes=45), last + timedelta(minutes=45)
    slack = timedelta({"day": 0, "month": 15, "year": 120}.get(unit, 3))
    return whole_days(first.date() - slack, last.date() + slack, now)


def _part_of_day(day: Span, part: str | None) -> Span:
    if not part:
        return day
    first, last = (day[0] + timedelta(hours=hours) for hours in _HOURS[part])
    return first, last - timedelta(microseconds=1)


def _named_day(found: re.Match[str], now: datetime) -> Span:
    words = {"this": "today", "last": "yesterday", "over": "yesterday"}.get(found["name"], found["name"])
    return _part_of_day(span_named(words, now), found["part"])


def _tonight(_found: re.Match[str], now: datetime) -> Span:
    return _part_of_day(span_named("today", now), "evening")


def _other_day(_found: re.Match[str], now: datetime) -> Span:
    return whole_days(now.date() - timedelta(6), now.date() - timedelta(1), now)


def _weekday(found: re.Match[str], now: datetime) -> Span:
    if week := found["before"] or found["after"]:
        day = span_named(f"{week} week", now)[0].date() + timedelta(WEEKDAYS.index(found["weekday"]))
        return _part_of_day(whole_days(day, day, now), found["part"])
    return _part_of_day(span_named(f"{'last ' if found['last'] else ''}{found['weekday']}", now), found["part"])


def _weekend(found: re.Match[str], now: datetime) -> Span:
    going_on = now.weekday() >= WEEKDAYS.index("saturday") and found["step"] != "last"
    return span_named("this weekend" if going_on else "last weekend", now)


def _calendar(found: re.Match[str], now: datetime) -> Span:
    unit, steps = found["unit"], {"this": 0, "current": 0, "": 0, None: 2}.get(found.groupdict().get("step"), 1)
    if unit == "quarter":
        return _quarter_of(now.date() - relativedelta(months=3 * steps), now)
    return span_named(f"this {unit}", shifted(now, -steps, unit))


def _quarter_of(day: date, now: datetime) -> Span:
    first = date(day.year, day.month - (day.month - 1) % 3, 1)
    return whole_days(first, first + relativedelta(months=3, days=-1), now)


def _in_year(found: re.Match[str], now: datetime, month: int, day: int = 1) -> date:
    """Without a year, the last such day that has come."""
    if found["year"] or found["which"]:
        return date(int(found["year"] or now.year - (found["which"] == "last")), month, day)
    return date(now.year - ((month, day) > (now.month, now.day)), month, day)


def _quarter(found: re.Match[str], now: datetime) -> Span:
    number = int(found["number"] or _ORDINALS[found["ordinal"]])
    return _quarter_of(_in_year(found, now, 3 * number - 2), now)


def _date(found: re.Match[str], now: datetime) -> Span:
    day = _in_year(found, now, _MONTH_NUMBERS[found["month"][:3]], int(found["day"]))
    return whole_days(day, day, now)


def _week_of(found: re.Match[str], now: datetime) -> Span:
    day = _in_year(found, now, _MONTH_NUMBERS[found["month"][:3]], int(found["day"] or found["later_day"]))
    return span_named("this week", datetime.combine(day, time.min, now.tzinfo))


def _day_of_month(found: re.Match[str], now: datetime) -> Span:
    number = int(found["day"])
    day = (now.date() - relativedelta(months=number > now.day)).replace(day=number)
    return whole_days(day, day, now)


def _month(found: re.Match[str], now: datetime) -> Span:
    first = _in_year(found, now, _MONTH_NUMBERS[found["month"][:3]])
    if found["last"] and (first.year, first.month) == (now.year, now.month):
        first -= relativedelta(years=1)
    return whole_days(first, first + relativedelta(day=31), now)


def _week_in_month(found: re.Match[str], now: datetime) -> Span:
    month = _in_year(found, now, _MONTH_NUMBERS[found["month"][:3]])
    number = _ORDINALS.get(found["ordinal"])
    first = month + (timedelta(weeks=number - 1) if number else relativedelta(months=1, weeks=-1))
    return whole_days(first, first + timedelta(6), now)


def _year(found: re.Match[str], now: datetime) -> Span:
    return whole_days(date(int(found[0]), 1, 1), date(int(found[0]), 12, 31), now)


def _iso(found: re.Match[str], now: datetime) -> Span:
    return span_named(found[0], now)


def _phrases(*rows: tuple[str, Reading]) -> list[tuple[re.Pattern[str], Reading]]:
    # Not inside a name such as monday.com, report_may or day-one.
    return [(re.compile(rf"(?<![\w@#/.-])(?:{form})(?![\w@/-]|\.\w)", re.ASCII), reading) for form, reading in rows]


# These mean another time each day, so the same words in a text say nothing about the time that is asked for.
RELATIVE = _phrases(
    (rf"(?:last|past|previous) {_COUNT} {_UNIT}", _up_to_now),
    (rf"(?:past|last(?= hour| fortnight)|(?:(?<=in the )|(?<=over the ))last)(?P<count>) {_UNIT}(?! of)", _up_to_now),
    (rf"{_COUNT} {_UNIT} (?:ago|back)", _ago),
    (rf"(?P<name>day before yesterday|yesterday|today){_PART}", _named_day),
    (r"(?P<name>this|last(?= night)|over(?=night)) ?(?P<part>morning|afternoon|evening|night)", _named_day),
    (r"tonight", _tonight),
    (r"(?<=the )other day", _other_day),
    (r"(?:(?<=start of the )|(?<=beginning of the ))(?P<step>)(?P<unit>week|month|quarter|year)(?! of)", _calendar),
    (r"(?P<step>last|this|past|(?<=over )the|(?<=at )the|(?<=on )the|(?<=during )the|(?<=from )the) weekend", _weekend),
    (r"(?P<step>this|current|last|previous|prior) (?P<unit>week|month|quarter|year)(?! of)", _calendar),
    (r"(?P<unit>week|month|quarter|year) before last", _calendar),
)
# A text may well be about one of these, whenever it was written.
NAMED = _phrases(
    (
        rf"(?:(?P<before>last|this) week(?:'s| on)? |(?P<last>last |(?:this )?past )|this )?{_WEEKDAY}{_PART}"
        r"(?: (?:of )?(?P<after>last|this) week)?",
        _weekday,
    ),
    (
        rf"week of (?:the )?(?=\d|\w+ \d)(?:{_DAY} (?:of )?)?{_MONTH}(?: (?P<later_day>\d\d?)(?:st|nd|rd|th)?)?{_YEAR}",
        _week_of,
    ),
    (rf"(?P<ordinal>last|{'|'.join(_ORDINALS)}) week (?:of|in) {_MONTH}{_YEAR}", _week_in_month),
    (rf"{_DAY} (?:of )?{_MONTH}{_YEAR}", _date),
    (rf"{_MONTH}\.? (?:the )?{_DAY}{_YEAR}", _date),
    (r"(?<=on the )(?P<day>\d\d?)(?:st|nd|rd|th)(?! \w)", _day_of_month),
    (rf"(?P<last>last )?(?:(?={_FULL_MONTH}|\w+ \d{{4}})|(?<=in )|(?<=from )|(?<=since )){_MONTH}{_YEAR}", _month),
    (rf"(?:q(?P<number>[1-4])|(?P<ordinal>{'|'.join(_ORDINALS)}) quarter){_YEAR}", _quarter),
    (r"(?:19|20)\d\d-\d\d-\d\d", _iso),
    (r"(?:(?<=in )|(?<=from )|(?<=since )|(?<=before )|(?<=during ))20\d\d", _year),
)
