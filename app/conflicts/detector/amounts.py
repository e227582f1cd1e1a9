"""Reading amounts as people write them: `$1.2M`, `49 €`, `two weeks`, `3 to 5 days`, `15% a year`."""

import re
from collections.abc import Iterable

from app.conflicts.detector.values import Amount

_DAY = 86_400
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELT = {word: number for number, word in enumerate(_SMALL.split())}
_SPELT |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
_SCALES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
_UNIT_NAMES = {
    ("money:usd", 1): "$ us$ usd dollar dollars",
    ("money:eur", 1): "€ eur euro euros",
    ("money:gbp", 1): "£ gbp pound pounds",
    ("money:jpy", 1): "¥ jpy yen",
    ("money:inr", 1): "₹ inr rupees",
    ("money:chf", 1): "chf francs",
    ("percent", 1): "% percent prozent",
    ("duration", 0.001): "ms millisecond milliseconds",
    ("duration", 1): "s sec secs second seconds",
    ("duration", 60): "min mins minute minutes minuten",
    ("duration", 3600): "h hr hrs hour hours stunden",
    ("duration", _DAY): "day days tage tagen jours días",
    ("duration", 7 * _DAY): "week weeks wochen",
    ("duration", 30.4 * _DAY): "month months monate monaten mois meses",
    ("duration", 365 * _DAY): "year years jahre jahren ans años",
    ("bytes", 1e3): "kb kib",
    ("bytes", 1e6): "mb mib megabytes",
    ("bytes", 1e9): "gb gib gigabytes",
    ("bytes", 1e12): "tb tib terabytes",
    ("mass", 0.001): "mg",
    ("mass", 1): "g gram grams",
    ("mass", 1000): "kg kilo kilos kilograms",
    ("length", 0.001): "mm",
    ("length", 0.01): "cm",
    ("length", 1): "metre metres meter meters",
    ("length", 1000): "km kilometres kilometers",
}
_UNITS = {name: unit for unit, names in _UNIT_NAMES.items() for name in names.split()}
_PERIOD_NAMES = {
    "second": "second sec s",
    "minute": "minute min",
    "hour": "hour hr h hourly stunde",
    "day": "day daily nightly night tag jour día",
    "week": "week weekly woche",
    "month": "month mo monthly monat monatlich mois mes",
    "quarter": "quarter quarterly",
    "year": "year yr annum annual annually yearly jahr jährlich año",
}
PERIODS = {name: period for period, names in _PERIOD_NAMES.items() for name in names.split()}


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_NUMBER = (
    rf"(?:\d{{1,15}}(?:[.,]\d{{1,6}}){{0,4}}|(?:{_TENS.replace(' ', '|')})[- ](?:{_any_of(_SMALL.split()[1:10])})\b"
    rf"|(?:{_any_of(_SPELT)})\b)"
)
_CURRENCY = r"us\$|[$€£¥₹]|usd|eur|gbp|chf"
_AMOUNT = re.compile(
    rf"(?:(?P<currency>{_CURRENCY}) ?)?"
    rf"(?P<low>{_NUMBER}|an?(?= (?:hour|day|week|month|year)\b))"
    rf"(?:(?: ?[-–] ?| to | or )(?:{_CURRENCY})?(?P<high>{_NUMBER}))?"
    r"(?P<scale>(?:k|m|bn?| (?:hundred|thousand|million|billion))\b)?"
    rf"(?:[- ]?(?:(?:business|working|calendar) )?(?P<unit>{_any_of(_UNITS)}))?(?!\w)",
    re.IGNORECASE,
)
# The plain words that an amount can begin with.
AMOUNT_WORDS = frozenset([*_SPELT, "a", "an", "us", "usd", "eur", "gbp", "chf"])


def read_amount(text: str, at: int, word: str) -> tuple[Amount, int] | None:
    """The amount that begins with the word at this place, and where it ends."""
    if (word.isalpha() and word not in AMOUNT_WORDS) or not (match := _AMOUNT.match(text, at)):
        return None
    dimension, size = _UNITS.get((match["currency"] or match["unit"] or "").casefold(), ("number", 1))
    size *= _SCALES.get((match["scale"] or "").strip().casefold(), 1)
    low, high = (_number(written.casefold()) * size for written in (match["low"], match["high"] or match["low"]))
    return Amount(dimension, min(low, high), max(low, high)), match.end()


def currency_of(word: str) -> str | None:
    dimension, _ = _UNITS.get(word, ("", 0))
    return dimension if dimension.startswith("money") else None


def _number(written: str) -> float:
    if not written[0].isdigit():
        return sum(_SPELT.get(word, 1) for word in re.split("[- ]", written))
    first, *groups = re.split("[.,]", written)
    # Either mark may be the decimal one. It is, unless three digits follow it.
    fraction = groups.pop() if groups and (len(groups[-1]) != 3 or first == "0") else "0"
    return float(f"{first}{''.join(groups)}.{fraction}")
