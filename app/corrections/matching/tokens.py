"""The words and values of a sentence: which are the same, which are names, and which belong together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise, takewhile

from app.corrections.matching.numbers import IDIOMS, MONEY, UNITS, first_words
from app.corrections.matching.scanning import BEFORE_DIGITS, SCHEME, scan
from app.corrections.matching.vocabulary import COMMON, FILLERS, LIGHT, MONTHS, WEEKDAYS, forms_of, key_of
from app.index.text.folding import fold

_AN_HOUR = re.compile(r"\b(?:at|till|until|by|from|to|before|after) $", re.IGNORECASE)
_JOINED = re.compile(r"[a-z][A-Z][a-z]")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_DIGITS = re.compile(r"\d+")
_TRAILING_NUMBER = re.compile(r"[a-z]-?(\d+(?:\.\d+)*)$")
_NO_NAME = re.compile(r"(?:ing|ed|ly|ment|tion|sion|ity|ance|ence|age|ery|ness|ship)$")
_PLURAL = re.compile(r"[^su]s$")
_AFTER_A_SINGULAR = re.compile(r"['’]s\b| (?!(?:as|this|its|his|across|plus|always)\b)[a-z]+s\b")
_CLAUSE_END = re.compile(r"[;,] | (?:and|but|while|whereas|versus|vs\.?|unlike) | [—–] ")
_OPENS = re.compile(r"(?:^|(?<!Mr|Ms|Dr|St)(?<!Mrs|rof)\.|[!?:|>*#•(\"“-])[\s\"“(*_]*$")
_AFTER_A_NAME = re.compile(r"['’]s\b|\s*[:|,]| (?:[A-Z]|\d|(?:[a-z]+(?:s|ed)|will|still|also|now|can|and|only)\b)")


@dataclass(frozen=True)
class Token:
    # word, amount, date, time, or code: an address, version or identifier.
    kind: str
    key: str
    start: int
    end: int
    sentence: str
    # An amount's unit, a date's year, or "clock" for a time that may be before or after noon.
    unit: str = ""

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def is_value(self) -> bool:
        return self.kind != "word"

    @property
    def measure(self) -> str:
        return UNITS[self.unit][0] if self.kind == "amount" and self.unit else ""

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
            if code.kind == "code":
                return not plain.unit and _number_in(code) == plain.key
            return any(a.kind == "time" and a.key in _as_time(b) for a, b in ((self, other), (other, self)))
        if self.kind == "time" and (self.unit or other.unit):
            return int(self.key[:2]) % 12 == int(other.key[:2]) % 12 and self.key[2:] == other.key[2:]
        if self.kind == "amount" and self.unit and other.unit:
            (measure, size), (other_measure, other_size) = UNITS[self.unit], UNITS[other.unit]
            return measure == other_measure and Decimal(self.key) * size == Decimal(other.key) * other_size
        if self.kind == "amount" and (self.unit or other.unit):
            return Decimal(self.key) == Decimal(other.key)
        if self.kind == "date":
            same_year = self.unit == other.unit or not (self.unit and other.unit)
            return same_year and not set(self.key.split()).isdisjoint(other.key.split())
        if self.kind == "word" and (_JOINED.search(self.text) or _JOINED.search(other.text)):
            # A key has only a word's opening, which "AcmeGuest" shares with "AcmeGuide".
            return fold(self.text) == fold(other.text)
        return self.key == other.key

    def is_in(self, other: "Token") -> bool:
        """Also as a part of an address or an identifier."""
        return self.says(other) or (not self.is_value and other.is_value and self.key in other.keys)

    def spellings(self) -> set[str]:
        """In lower case. A text that holds this value has one of them."""
        if self.kind == "amount":
            size = UNITS[self.unit][1] if self.unit else Decimal(1)
            sizes = {each for measure, each in UNITS.values() if measure == self.measure} or {size}
            if self.measure in MONEY and Decimal(self.key) * size >= 1:
                # Nobody writes $99 in cents.
                sizes = {size, Decimal(1)}
            numbers = {Decimal(self.key) * size / each / factor for each in sizes for factor in (1, 10**3, 10**6)}
            plain = [number for number in numbers if 10 * number >= 1 and number == round(number, 2)] + [
                Decimal(self.key)
            ]
            spelled = {word for number in plain for word in first_words(number)}
            spelled |= {"dozen" for number in plain if number % 12 == 0 and number < 100}
            spelled |= {
                f"a {unit}"
                for unit in ("day", "week", "month", "year")
                if self.unit and self.says(replace(self, key="1", unit=unit))
            }
            spelled |= {idiom for idiom, (key, unit) in IDIOMS.items() if self.says(replace(self, key=key, unit=unit))}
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
            halves |= {str(hour % 12 or 12), "quarter to", *first_words(Decimal(hour % 12 or 12))}
            return {
                f"{hour % 12 if self.unit else hour}:",
                f"{hour % 12 + 12 if self.unit else hour}:",
                *halves,
                *{0: ["midnight"], 12: ["noon", "midday"]}.get(hour, []),
            }
        if self.key.isdigit():
            # A phone number, which is grouped in many ways.
            return {self.key[-length:] for length in range(2, 10)} | {"".join(_DIGITS.findall(self.text))}
        written = self.text.lower()
        if self.kind == "code":
            return {self.key, SCHEME.sub("", written).removeprefix("v"), BEFORE_DIGITS.sub("-", self.key)}
        return {written[:3]} if fold(written).removesuffix("s") in WEEKDAYS else {written[:5], *forms_of(self.key)}


def _as_time(number: Token) -> tuple[str, ...]:
    """What "till four" can mean."""
    if number.kind != "amount" or number.unit or not _AN_HOUR.search(number.sentence[: number.start]):
        return ()
    hour, _, minute = number.key.partition(".")
    return tuple(f"{int(hour) + half:02}:{minute:0<2}" for half in (0, 12))


def _number_in(code: Token) -> str | None:
    return found[1] if (found := _TRAILING_NUMBER.search(code.key)) else None


def tokenize(sentence: str) -> list[Token]:
    return [Token(kind, key, start, end, sentence, unit) for start, end, kind, key, unit in scan(sentence)]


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


def is_same_value(value: str, other: str) -> bool:
    one, two = tokenize(value), tokenize(other)
    return len(one) == len(two) > 0 and all(a.says(b) for a, b in zip(one, two, strict=True))
