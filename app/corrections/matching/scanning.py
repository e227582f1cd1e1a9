"""Finding words and values, so that `$1,200` and `1200 USD` are one thing, and 1.2.2 is not in 1.2.22."""

import re
from collections.abc import Iterator
from functools import cache

from app.corrections.matching.numbers import DAYS_IN_WORDS, IDIOMS, NUMBER_WORDS, UNITS, number_in
from app.corrections.matching.vocabulary import MONTHS, WEEKDAYS, key_of
from app.index.text.folding import fold
from app.index.text.words import UNSPACED, WORD

_SHORT_DAYS = {day[:length]: day for day in WEEKDAYS for length in (3, 4, 5)}
_MONTH = rf"(?:(?:{'|'.join(MONTHS)})\b|(?:{'|'.join(month[:3] for month in MONTHS)}|sept)\b\.?)"
_SPELLED = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_BELOW_100 = rf"(?:{_SPELLED})(?:(?<=ty)[ -](?:{_SPELLED}))?\b"
_IN_WORDS = (
    rf"(?:{_BELOW_100}|a(?=\ (?:hundred|thousand|million|dozen)\b))"
    rf"(?:\ (?:hundred|thousand)\b(?:\ (?:and\ )?{_BELOW_100})?)*"
)
_NTH = "|".join(DAYS_IN_WORDS)
_UNIT = "|".join(map(re.escape, sorted(UNITS, key=len, reverse=True)))
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_END = r"(?![^\W_])"
_TOKEN = rf"""(?P<address>https?://[^\s<>"')\]|,]*[\w/]|(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+)
    |(?P<iso>\d{{4}}-\d\d-\d\d)(?!\d)T?
    |(?P<slashed>\d\d?/\d\d?/(?:\d\d){{1,2}}|(?!24/7)(?:[0-3]\d/[01]?\d|[01]?\d/[0-3]\d)|\d\d?\.\d\d?\.20\d\d){_END}
    |(?P<date>(?:(?:{_DAY}(?:\ of)?|(?:{_NTH})\ of)[ -]{_MONTH}|{_MONTH}\ (?:the\ )?(?:{_DAY}|{_NTH}){_END}(?!:\d))
     (?:,?\ \d{{4}}{_END})?)
    |(?P<time>\d\d?(?:[:.]\d\d)?\ ?[ap]\.?m{_END}|\d\d?:\d\d(?::\d\d)?(?!\d)|(?:noon|midday|midnight){_END})
    |(?P<clock>(?:half\ past|quarter\ past|quarter\ to)\ (?:{_SPELLED}|\d\d?)|(?:{_SPELLED}|\d\d?)\ o['’]clock
       |(?:{_SPELLED})(?:[ -](?:thirty|fifteen)|(?=\ [ap]\.?m\b))){_END}
    |(?P<phone>\+\d[\d ()-]{{6,16}}\d|\(?\d{{3}}\)?[ -]\d{{3}}-\d{{4}}(?!\d)
       |\(?0\d{{2,4}}\)?[ -]?\d{{3,4}}[ -]?\d{{3,4}}(?!\d))
    |(?P<idiom>(?<!\d\ )(?:{"|".join(map(re.escape, sorted(IDIOMS, reverse=True)))})){_END}
    |(?:(?<=\bfor\ )|(?<=\bwithin\ )|(?<=\bafter\ )|(?<=\btakes\ )|(?=a\ \w+\ (?:late|early|ahead|before)\b))
     a\ (?P<one>day|week|month|year){_END}
    |v?(?P<version>\d+(?:\.\d+){{2,}}){_END}
    |(?:(?P<currency>[$€£¥]|(?:usd|eur|gbp|chf)(?=\ ?\d))\ ?|v(?=\d))?
     (?:(?P<number>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d{{1,30}}(?:\.\d{{1,30}})?)
       |(?P<spelled>{_IN_WORDS}){_END})
     (?P<half>\ and\ a\ half)?
     (?P<factor>k|m|bn|(?:\ (?:hundred|thousand|million|billion|dozen|grand))+)?
     (?:[ -]?(?:business\ |working\ |calendar\ )?(?P<unit>{_UNIT})|x)?
     (?:(?:(?<=pounds)|(?<=dollars)|(?<=euros))\ (?P<cents>(?=\w+(?:ty|teen)\b){_BELOW_100}))?(?:(?<=[%$€£¥])|{_END})
    |(?P<code>(?<![\w#&])\#[a-z][\w-]+|(?<![\w@])@[a-z]\w+(?:\.\w+)*|(?<![\w-])(?:[a-z]{{1,20}}[_-]){{0,4}}[a-z]{{1,20}}\d[a-z\d]*(?:[.-]\d[a-z\d]*)*
       |(?<![\w-])(?:(?-i:[A-Z]{{1,8}})|[a-z]{{2}}-[a-z]{{3,12}})(?:-\d[a-z\d]*)+|\d+[a-z][a-z\d]*
       |(?-i:(?<=[a-z]\ )[A-HJ-Z](?![\w'’&/+#-]|\.\ ?[A-Z]))
       |(?<![\w.-])(?:[a-z][a-z\d-]{{1,60}}\.){{1,6}}(?:com|org|net|io|dev|app|co|ai|eu|de|example|test|internal|local){_END})
    |(?P<word>{WORD.pattern}|{UNSPACED.pattern})"""
SCHEME = re.compile(r"^https?://(?:www\.)?|^www\.|/$")
BEFORE_DIGITS = re.compile(r"(?<=[a-z])-?(?=\d)")
_DIGITS = re.compile(r"\d+")


@cache
def _token_pattern() -> re.Pattern[str]:
    """Compiling it would take a fiftieth of a start."""
    return re.compile(_TOKEN, re.IGNORECASE | re.VERBOSE)


def scan(sentence: str) -> Iterator[tuple[int, int, str, str, str]]:
    """The start, end, kind, key and unit of each token."""
    return ((*found.span(), *_meaning(found)) for found in _token_pattern().finditer(sentence))


def _meaning(found: re.Match[str]) -> tuple[str, str, str]:
    text, unit = fold(found[0]), ""
    if found["word"]:
        kind, key = "word", key_of(_SHORT_DAYS.get(text, text) if found[0].istitle() else text)
    elif found["number"] or found["spelled"]:
        kind, key, unit = "amount", _number(found), fold(found["currency"] or found["unit"] or "")
    elif found["one"]:
        kind, key, unit = "amount", "1", fold(found["one"])
    elif found["clock"]:
        kind, key, unit = "time", _clock(text), "clock"
    elif found["idiom"]:
        kind, (key, unit) = "amount", IDIOMS[text]
    elif day := _day(found):
        kind, (key, unit) = "date", day
    elif found["time"]:
        kind, key = "time", _time(text)
    elif found["phone"]:
        kind, key = "code", "".join(_DIGITS.findall(text))[-9:]
    else:
        kind, key = (
            "code",
            found["version"] or (SCHEME.sub("", text) if found["address"] else BEFORE_DIGITS.sub("", text)),
        )
    return kind, key, unit


def _number(found: re.Match[str]) -> str:
    """3.10 keeps its zero, since as a version it is not 3.1."""
    half = " 0.5" if found["half"] else ""
    number = number_in(fold(f"{found['number'] or found['spelled']}{half} {found['factor'] or ''}"))
    if found["cents"]:
        number += number_in(fold(found["cents"])) / 100
    return str(int(number)) if number == int(number) else str(number)


def _day(found: re.Match[str]) -> tuple[str, str] | None:
    """Each month and day that it can mean, and the year."""
    numbers = [int(each) for each in _DIGITS.findall(found[0])]
    if found["iso"]:
        year, readings = numbers[:1], [(numbers[1], numbers[2])]
    elif found["slashed"]:
        year, readings = (
            [each % 2000 + 2000 if each < 100 else each for each in numbers[2:]],
            [(numbers[1], numbers[0]), (numbers[0], numbers[1])],
        )
    elif found["date"]:
        month = next(number for number, name in enumerate(MONTHS, 1) if name[:3] in fold(found[0]))
        numbers[:0] = [
            DAYS_IN_WORDS[word]
            for word in re.findall(r"[a-z]+(?:(?<=ty)-[a-z]+)?", fold(found[0]))
            if word in DAYS_IN_WORDS
        ]
        if not numbers:
            return None
        year, readings = numbers[1:], [(month, numbers[0])]
    else:
        return None
    key = " ".join(f"{month:02}-{day:02}" for month, day in readings if 1 <= month <= len(MONTHS))
    return (key, "".join(map(str, year))) if key else None


def _time(text: str) -> str:
    if text in ("noon", "midday", "midnight"):
        return "00:00" if text == "midnight" else "12:00"
    hour, minute, *_ = [*map(int, _DIGITS.findall(text)), 0]
    return f"{hour % 12 + 12 * ('p' in text) if text.endswith('m') else hour:02}:{minute:02}"


def _clock(text: str) -> str:
    words = re.findall(r"\w+", text)
    hour, minute, *_ = [*(int(number_in(word)) for word in words if word in NUMBER_WORDS or word.isdigit()), 0, 0]
    minutes = 60 * hour + minute + {"half": 30, "quarter": -15 if "to" in words else 15}.get(words[0], 0)
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"
