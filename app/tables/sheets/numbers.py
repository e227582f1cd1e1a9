"""Columns of numbers in a text file, written with a decimal point or a decimal comma."""

import math
import re
from typing import Any, Literal

Mark = Literal["point", "comma"]
MARKS: tuple[Mark, Mark] = ("point", "comma")

CURRENCY = r"(?:us|[acr]|nz|hk)?\$|[€£¥₹₩₽₺₪₫₴฿]|usd|eur|gbp|jpy|chf|cad|aud|nzd|cny|inr|brl|mxn|sek|nok|dkk|pln|zł|kr"
SIGNS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£"}

# A spreadsheet keeps 15 digits. Anything longer is an id, and stays text like anything with a leading zero.
_MOST_DIGITS = 15
_SPACES = "\u00a0\u202f'’"
_IP_ADDRESS = r"\d{1,3}(?:\.\d{3}){3}"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # A plain space groups digits only before decimals, since 555 123 456 is a phone number.
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}{_SPACES}]\d{{3}})+|(?: \d{{3}})+(?=[{decimal}]))"
    number = rf"([-−]?)(0|[1-9]\d*|{grouped})(?:[{decimal}](\d+))?([eE][-+]\d{{1,3}})?"
    return re.compile(rf"(?!{_IP_ADDRESS}$){number}", re.ASCII)


_PATTERNS: dict[Mark, re.Pattern[str]] = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
# (12.50) and 12.50- are negative. With no decimals they could as well be a footnote's mark or a grade.
_AS_IN_ACCOUNTS = re.compile(r"\(([\d.,]{1,30}[.,]\d{1,9})\)|([\d.,]{1,30}[.,]\d{1,9})-")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_NOT_DIGITS = re.compile(r"\D")
_SIGN_FIRST = re.compile(rf"(?P<before>[-−(]?)(?P<sign>{CURRENCY})\s*(?P<after>.{{1,40}})", re.IGNORECASE)
_SIGN_LAST = re.compile(rf"(?P<before>.{{1,40}}?)\s*(?P<sign>{CURRENCY})(?P<after>\)?)", re.IGNORECASE)


def number_in(text: str, mark: Mark) -> int | float | None:
    if text.isdecimal() and text.isascii() and text[0] != "0" and len(text) <= _MOST_DIGITS:
        return int(text)
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    if negative := _AS_IN_ACCOUNTS.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    if not (match := _PATTERNS[mark].fullmatch(text)):
        return None
    minus, whole, fraction, exponent = match.groups("")
    whole = _NOT_DIGITS.sub("", whole)
    if len(whole) > _MOST_DIGITS:
        return None
    plain = f"{'-' if minus else ''}{whole}"
    if not (fraction or exponent):
        return int(plain)
    number = float(written := f"{plain}.{fraction or 0}{exponent}")
    exact = len((whole + fraction).strip("0")) <= _MOST_DIGITS or repr(number) == written
    return number if exact and math.isfinite(number) else None


def currency_of(text: str) -> str | None:
    match = _SIGN_FIRST.fullmatch(text) or _SIGN_LAST.fullmatch(text)
    return match and SIGNS.get(sign := match["sign"].lower(), sign)


def amount_in(text: str, mark: Mark) -> int | float | None:
    """A number, with or without a currency."""
    if (number := number_in(text, mark)) is not None:
        return number
    if not (match := _SIGN_FIRST.fullmatch(text) or _SIGN_LAST.fullmatch(text)):
        return None
    # Beside a currency, brackets can only mean a debt, and a space only groups digits.
    bare = (match["before"] + match["after"]).replace(" ", "\u00a0")
    return number_in(f"-{bare[1:-1]}" if bare[0] + bare[-1] == "()" else bare, mark)


def any_amount(value: Any) -> bool:
    if isinstance(value, str):
        return any(amount_in(value, mark) is not None for mark in MARKS)
    return type(value) in (int, float)
