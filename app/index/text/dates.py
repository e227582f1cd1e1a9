"""Terms that are the same however a date is spelled, so that `March 5` finds `2026-03-05`."""

import re

_NAMES = "january february march april may june july august september october november december".split()
_MONTHS = {spelling: number for number, name in enumerate(_NAMES, 1) for spelling in (name, name[:3])} | {"sept": 9}
_PUNCTUATION = "()[]*_,.:;!?\"'"
_ISO = re.compile(r"(?<!\d)(\d{4})[-/](\d\d)[-/](\d\d)(?!\d)")
_DAY = re.compile(r"(\d\d?)(?:st|nd|rd|th)?")
_YEAR = re.compile(r"[12]\d{3}")


def date_terms(before: str, token: str, after: str) -> list[str]:
    """For a folded token that holds a digit. Slashed dates such as 3/5 are ambiguous, and are left as written."""
    if dates := _ISO.findall(token):
        return [term for year, month, day in dates for term in _iso_terms(year, int(month), int(day))]
    number, month_before = token.strip(_PUNCTUATION), _MONTHS.get(before.strip(_PUNCTUATION))
    if _YEAR.fullmatch(number):
        return [_month_term(number, month_before)] if month_before else []
    if not (day := _DAY.fullmatch(number)):
        return []
    following = [word.strip(_PUNCTUATION) for word in after.split() if word != "of"] or [""]
    if month_after := _MONTHS.get(following[0]):
        return [_day_term(month_after, int(day[1]))]
    if not month_before:
        return []
    year = [_month_term(following[0], month_before)] if _YEAR.fullmatch(following[0]) else []
    return [_day_term(month_before, int(day[1])), *year]


def is_date_term(term: str) -> bool:
    return term.startswith("@")


def _iso_terms(year: str, month: int, day: int) -> list[str]:
    """With the month's name, as if it were spelled out."""
    return [_day_term(month, day), _month_term(year, month), *_NAMES[month - 1 : month]]


def _day_term(month: int, day: int) -> str:
    return f"@{month}-{day}"


def _month_term(year: str, month: int) -> str:
    return f"@{year}-{month}"
