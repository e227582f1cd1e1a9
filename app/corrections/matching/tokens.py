"""A sentence as words and values, so that `$1,200`, `1200 USD` and `1.2k` are one thing, and 1.2.2 is not in 1.2.22."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise, takewhile

from app.corrections.matching.vocabulary import COMMON, FILLERS, LIGHT, MONTHS, WEEKDAYS, forms_of, key_of
from app.index.text.folding import fold
from app.index.text.words import UNSPACED, WORD

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen".split()
NUMBER_WORDS = {word: number for number, word in enumerate([*_ONES, "seventeen", "eighteen", "nineteen"])} | {
    word: 10 * tens for tens, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)
}
_FACTORS = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9, "hundred": 100}
# What each unit measures, and how many of the smallest it is.
_UNITS = {
    spelling: (measure, Decimal(size))
    for measure, size, spellings in (
        ("$", "1", "$ usd dollar dollars"),
        ("€", "1", "€ eur euro euros"),
        ("£", "1", "£ gbp pound pounds"),
        ("¥", "1", "¥ jpy yen"),
        ("chf", "1", "chf francs"),
        ("%", "1", "% percent pct"),
        ("time", "0.001", "ms millisecond milliseconds"),
        ("time", "1", "s sec secs second seconds"),
        ("time", "60", "min mins minute minutes"),
        ("time", "3600", "h hr hrs hour hours"),
        ("time", "86400", "d day days"),
        ("time", "604800", "wk wks week weeks"),
        ("months", "1", "month months"),
        ("months", "12", "yr yrs year years"),
        ("bytes", "1", "kb kib"),
        ("bytes", "1e3", "mb mib"),
        ("bytes", "1e6", "gb gib"),
        ("bytes", "1e9", "tb tib"),
        ("weight", "1", "kg kilos kilograms"),
        ("length", "1", "km kilometres kilometers"),
        ("place", "1", "st nd rd th"),
    )
    for spelling in spellings.split()
}
MONEY = ("$", "€", "£", "¥", "chf")
_IDIOMS = {
    "half an hour": ("30", "min"),
    "an hour": ("1", "h"),
    "a fortnight": ("2", "weeks"),
    "a dozen": ("12", ""),
    "twice": ("2", ""),
}
_SHORT_DAYS = {day[:length]: day for day in WEEKDAYS for length in (3, 4, 5)}
_MONTH = rf"(?:{'|'.join(MONTHS)}|{'|'.join(month[:3] for month in MONTHS)}|sept)\b\.?"
_SPELLED = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_END = r"(?![^\W_])"
_TOKEN = re.compile(
    rf"""(?P<address>https?://[^\s<>"')\]|,]*[\w/]|(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+)
    |(?P<iso>\d{{4}}-\d\d-\d\d)(?!\d)T?
    |(?P<slashed>\d\d?/\d\d?/\d{{4}}|\d\d?\.\d\d?\.20\d\d){_END}
    |(?P<date>(?:{_DAY}(?:\ of)?\ {_MONTH}|{_MONTH}\ (?:the\ )?{_DAY}{_END}(?!:\d))(?:,?\ \d{{4}}{_END})?)
    |(?P<time>\d\d?(?:[:.]\d\d)?\ ?[ap]\.?m{_END}|\d\d?:\d\d(?::\d\d)?(?!\d)|(?:noon|midnight){_END})
    |(?P<phone>\+\d[\d ()-]{{6,16}}\d|\(?\d{{3}}\)?[ -]\d{{3}}-\d{{4}}(?!\d)|0\d{{2,4}}\ \d{{3,4}}\ \d{{3,4}}(?!\d))
    |(?P<idiom>(?<!\d\ )(?:{"|".join(map(re.escape, _IDIOMS))})){_END}
    |v?(?P<version>\d+(?:\.\d+){{2,}}){_END}
    |(?:(?P<currency>[$€£¥]|(?:usd|eur|gbp|chf)(?=\ ?\d))\ ?|v(?=\d))?
     (?:(?P<number>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d{{1,30}}(?:\.\d{{1,30}})?)
       |(?P<spelled>(?:{_SPELLED})(?:(?<=ty)[ -](?:{_SPELLED}))?){_END})
     (?P<factor>k|m|bn|(?:\ (?:hundred|thousand|million|billion))+)?
     (?:[ -]?(?:business\ |working\ |calendar\ )?(?P<unit>{_UNIT})|x)?(?:(?<=[%$€£¥])|{_END})
    |(?P<code>(?<![\w#&])\#[a-z][\w-]+|(?<![\w-])(?:[a-z]{{1,20}}[_-]){{0,4}}[a-z]{{1,20}}\d[a-z\d]*(?:[.-]\d[a-z\d]*)*
       |(?<![\w-])(?:(?-i:[A-Z]{{1,8}})|[a-z]{{2}}-[a-z]{{3,12}})(?:-\d[a-z\d]*)+|\d+[a-z][a-z\d]*
       |(?<![\w.-])(?:[a-z][a-z\d-]{{1,60}}\.){{1,6}}(?:com|org|net|io|dev|app|co|ai|eu|de|example|test|internal|local){_END})
    |(?P<word>{WORD.pattern}|{UNSPACED.pattern})""",
    re.IGNORECASE | re.VERBOSE,
)
_SCHEME = re.compile(r"^https?://(?:www\.)?|^www\.|/$")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_DIGITS = re.compile(r"\d+")
_TRAILING_NUMBER = re.compile(r"[a-z]-?(\d+(?:\.\d+)*)$")
_NO_NAME = re.compile(r"(?:ing|ed|ly|ment|tion|sion|ity|ance|ence|age|ery|ness|ship)$")
_PLURAL = re.compile(r"[^su]s$")
_AFTER_A_SINGULAR = re.compile(r"['’]s\b| (?!(?:as|this|its|his|across|plus|always)\b)[a-z]+s\b")
_CLAUSE_END = re.compile(r"[;,] | (?:and|but|while|whereas|versus|vs\.?|unlike) | [—–] ")
_OPENS = re.compile(r"(?:^|[.!?:|>*#•(\"“-])[\s\"“(*_]*$")
_AFTER_A_NAME = re.compile(r"['’]s\b|\s*[:|,]| (?:[A-Z]|\d|(?:[a-z]+(?:s|ed)|will|still|also|now|can|and|only)\b)")


@dataclass(frozen=True)
class Token:
    # word, amount, date, time, or code: an address, version or identifier.
    kind: str
    key: str
    start: int
    end: int
    sentence: str
    # An amount's unit, or a date's year.
    unit: str = ""

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def is_value(self) -> bool:
        return self.kind != "word"

    @property
    def measure(self) -> str:
        return _UNITS[self.unit][0] if self.kind == "amount" and self.unit else ""

    @cached_property
    def is_telling(self) -> bool:
        return self.is_value or fold(self.text) not in FILLERS or (self.text.isupper() and len(self.text) > 1)

    @property
    def opens(self) -> bool:
        return _OPENS.search(self.sentence[max(self.start - 6, 0) : self.start]) is not None

    @cached_property
    def is_name(self) -> bool:
        """A capital says nothing at the start of a sentence, so there the word's shape and what follows it decide."""
        text = self.text
        if self.is_value or text.islower() or not self.is_telling or not text[0].isalpha() or text == text.swapcase():
            return False
        if not self.opens or (not text.istitle() and not self.sentence[self.end :].startswith("_")):
            return self.sentence[self.start - 1 : self.start] != "_"
        is_plural = _PLURAL.search(text) and not _AFTER_A_SINGULAR.match(self.sentence, self.end)
        ordinary = self.key in COMMON or self.key in LIGHT or is_plural or _NO_NAME.search(text)
        return not ordinary and _AFTER_A_NAME.match(self.sentence, self.end) is not None

    @property
    def keys(self) -> set[str]:
        """An address or an identifier also stands for the words in it."""
        return {self.key, *map(key_of, _LETTERS.findall(self.key))} if self.kind == "code" else {self.key}

    def says(self, other: "Token") -> bool:
        """Whether the two are one value. A unit or a year that only one of them gives does not part them."""
        if self.kind != other.kind:
            code, plain = (self, other) if self.kind == "code" else (other, self)
            # python3.11 holds 3.11.
            return code.kind == "code" and not plain.unit and _number_in(code) == plain.key
        if self.kind == "amount" and self.unit and other.unit:
            (measure, size), (other_measure, other_size) = _UNITS[self.unit], _UNITS[other.unit]
            return measure == other_measure and Decimal(self.key) * size == Decimal(other.key) * other_size
        if self.kind == "amount" and (self.unit or other.unit):
            return Decimal(self.key) == Decimal(other.key)
        if self.kind == "date":
            same_year = self.unit == other.unit or not (self.unit and other.unit)
            return same_year and not set(self.key.split()).isdisjoint(other.key.split())
        return self.key == other.key

    def spellings(self) -> set[str]:
        """In lower case. A text that holds this value has one of them."""
        if self.kind == "amount":
            size = _UNITS[self.unit][1] if self.unit else Decimal(1)
            sizes = {each for measure, each in _UNITS.values() if measure == self.measure} or {size}
            numbers = {Decimal(self.key) * size / each / factor for each in sizes for factor in (1, 10**3, 10**6)}
            plain = [number for number in numbers if number >= 1 and number == round(number, 2)] + [Decimal(self.key)]
            spelled = {word for word, value in NUMBER_WORDS.items() for number in plain if value in _leading(number)}
            spelled |= {idiom for idiom, (key, unit) in _IDIOMS.items() if self.says(replace(self, key=key, unit=unit))}
            return {f"{number.normalize():{style}}" for number in plain for style in ("f", ",f")} | spelled
        if self.kind == "date":
            days = [(int(each[:2]), int(each[3:])) for each in self.key.split()]
            forms = (
                "{m:02}-{d:02}",
                "{name}",
                "{d}/{m}",
                "{d}/{m:02}",
                "{m}/{d}",
                "{m}/{d:02}",
                "{d}.{m}",
                "{d}.{m:02}",
            )
            return {form.format(m=m, d=d, name=MONTHS[m - 1][:3]) for m, d in days for form in forms}
        if self.kind == "time":
            hour = int(self.key[:2])
            halves = {f"{hour % 12 or 12}{ending}" for ending in ("a", "p", " a", " p", ":", ".")}
            return {f"{hour}:", *halves, *{0: ["midnight"], 12: ["noon"]}.get(hour, [])}
        if self.key.isdigit():
            # A phone number, which is grouped in many ways.
            return {self.key[-length:] for length in range(2, 10)} | {"".join(_DIGITS.findall(self.text))}
        written = self.text.lower()
        if self.kind == "code":
            return {self.key}
        return {written[:3]} if fold(written).removesuffix("s") in WEEKDAYS else {written[:5], *forms_of(self.key)}


def _leading(number: Decimal) -> tuple[Decimal, ...]:
    """What a number that is written in words begins with."""
    return (number, number // 10 * 10 or number) if number < 100 else (number / 100,)


def _number_in(code: Token) -> str | None:
    return found[1] if (found := _TRAILING_NUMBER.search(code.key)) else None


def tokenize(sentence: str) -> list[Token]:
    return [_token(found, sentence) for found in _TOKEN.finditer(sentence)]


def keys_in(text: str) -> set[str]:
    return {key for token in tokenize(text) for key in token.keys}


def neighbours(tokens: list[Token], *, values: bool = False) -> Iterator[tuple[Token, Token]]:
    """Telling words that stand side by side. The second is a value only if that is asked for."""
    for first, second in pairwise(tokens):
        is_joined = first.sentence[first.end : second.start] in (" ", "-", "_", "==", "@")
        if is_joined and first.is_telling and second.is_telling and (values or not second.is_value):
            yield first, second


def counted_by(tokens: list[Token], number: Token) -> list[Token]:
    """The words that follow it directly, as in "40 cold emails"."""
    following = [each for each in clause_of(tokens, number) if each.start > number.end][:2]
    return list(takewhile(lambda each: not each.is_value and (each.is_telling or each.text == "new"), following))


def clause_of(tokens: list[Token], token: Token) -> list[Token]:
    ends = [end.start() for end in _CLAUSE_END.finditer(token.sentence)]
    start = max((end for end in ends if end < token.start), default=-1)
    stop = min((end for end in ends if end >= token.end), default=len(token.sentence))
    return [each for each in tokens if start < each.start < stop]


def _token(found: re.Match[str], sentence: str) -> Token:
    text, unit = fold(found[0]), ""
    if found["word"]:
        kind, key = "word", key_of(_SHORT_DAYS.get(text, text) if found[0].istitle() else text)
    elif found["number"] or found["spelled"]:
        kind, key, unit = "amount", _number(found), fold(found["currency"] or found["unit"] or "")
    elif found["idiom"]:
        kind, (key, unit) = "amount", _IDIOMS[text]
    elif day := _day(found):
        kind, (key, unit) = "date", day
    elif found["time"]:
        kind, key = "time", _time(text)
    elif found["phone"]:
        kind, key = "code", "".join(_DIGITS.findall(text))[-9:]
    else:
        kind, key = "code", found["version"] or _SCHEME.sub("", text)
    return Token(kind, key, found.start(), found.end(), sentence, unit)


def _number(found: re.Match[str]) -> str:
    """3.10 keeps its zero, since as a version it is not 3.1."""
    digits = fold(found["number"] or "").replace(",", "")
    number = Decimal(digits or sum(NUMBER_WORDS[word] for word in re.split("[ -]", fold(found["spelled"]))))
    for word in fold(found["factor"] or "").split():
        number *= _FACTORS[word]
    return str(int(number)) if number == int(number) else str(number)


def _day(found: re.Match[str]) -> tuple[str, str] | None:
    """Each month and day that it can mean, and the year."""
    numbers = [int(each) for each in _DIGITS.findall(found[0])]
    if found["iso"]:
        year, readings = numbers[:1], [(numbers[1], numbers[2])]
    elif found["slashed"]:
        year, readings = numbers[2:], [(numbers[1], numbers[0]), (numbers[0], numbers[1])]
    elif found["date"]:
        month = next(number for number, name in enumerate(MONTHS, 1) if name[:3] in fold(found[0]))
        year, readings = numbers[1:], [(month, numbers[0])]
    else:
        return None
    key = " ".join(f"{month:02}-{day:02}" for month, day in readings if 1 <= month <= len(MONTHS))
    return (key, "".join(map(str, year))) if key else None


def _time(text: str) -> str:
    if text in ("noon", "midnight"):
        return "12:00" if text == "noon" else "00:00"
    hour, minute, *_ = [*map(int, _DIGITS.findall(text)), 0]
    return f"{hour % 12 + 12 * ('p' in text) if text.endswith('m') else hour:02}:{minute:02}"
