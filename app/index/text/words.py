"""From text to terms. A term is a 64-bit hash, so the index needs no vocabulary and holds no readable word.

Stored postings depend on all of this: a change here needs a migration that has the index rebuilt.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise

import numpy as np
import Stemmer

from app.index.arrays import Array
from app.index.text.dates import date_terms

# A word's opening is a term too. It stands in for a stemmer in every language but English.
OPENING_CHARS = 6
# The lengths at which a typo is forgiven only in a name: one letter turns too many short words into others.
SHORT_NAME_CHARS = range(4, 7)

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
# Han, hiragana, katakana, Hangul, and Thai to Khmer: scripts in which spaces do not mark off each word.
_SCRIPTS = (_HAN, "\u3041-\u309f", "\u30a1-\u30fa\u30fc", "\uac00-\ud7a3", "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3")
UNSPACED = re.compile("|".join(f"[{script}]+" for script in _SCRIPTS))
# `\w` leaves out the vowel signs of Indian scripts.
WORD = re.compile(rf"(?:[^\W_{''.join(_SCRIPTS)}]|[\u0900-\u0963\u0966-\u0dff])+")
_COMPOUND = re.compile(rf"{WORD.pattern}(?:[-_./:@#+=?&%~\\]{{1,3}}{WORD.pattern})*")
_ADDRESS_OPENING = re.compile(r"^(?:https?://|mailto:)?(?:www\.)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# Accents, Hebrew and Arabic vowel points, and invisible characters.
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c2\u064b-\u065f\u00ad\u200c\u200d\ufe00-\ufe0f]")
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "‐": "-", "–": "-"}
)
_holds_digit = re.compile(r"\d").search
_LONGEST_CACHED = 40
# In one passage. More are a table of figures, whose neighbours mean nothing.
_MOST_NUMBERS = 80
_stemmers = threading.local()


def fold(text: str) -> str:
    """Without case, accents or typographic variants."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(word))


def opening(word: str) -> str | None:
    return word[:OPENING_CHARS] if len(word) >= OPENING_CHARS and not _holds_digit(word) else None


def compounds(folded: str) -> Iterator[tuple[str, list[str]]]:
    """Each run of words joined by punctuation, such as `inv-2041` or an address, with its words. A lone word is one."""
    for compound in _COMPOUND.findall(_THOUSANDS.sub("", folded)):
        whole = _ADDRESS_OPENING.sub("", compound)
        yield whole, WORD.findall(whole)


def pairs(words: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(words)]


def character_pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


def as_name(word: str) -> str:
    return f"^{word}"


def as_written(compound: str) -> str:
    return f"={compound}"


def around_numbers(tokens: Sequence[str]) -> Iterator[str]:
    """A number says little alone, so it is paired with its neighbours (`12 elm`), and read as part of a date."""
    places = [place for place, token in enumerate(tokens) if not token.isalpha() and _holds_digit(token)]
    for place in places[:_MOST_NUMBERS]:
        before, after = " ".join(tokens[max(place - 1, 0) : place]), " ".join(tokens[place + 1 : place + 4])
        before, token, after = fold(before[-40:]), fold(tokens[place]), fold(after[:60])
        if (number := token.strip("#$€£(),.:;!?")).isdigit():
            yield from pairs([*WORD.findall(before)[-1:], number, *WORD.findall(after)[:1]])
        yield from (stem(term) if term.isalpha() else term for term in date_terms(before, token, after))


def hashed(terms: Sequence[str]) -> Array:
    return np.frombuffer(_packed(terms), "<u8")


def terms_of(text: str) -> Array:
    """Every term of a text, as often as it occurs."""
    tokens = text.split()
    packed = [_cached_terms(token) if len(token) <= _LONGEST_CACHED else _token_terms(token) for token in tokens]
    return np.frombuffer(b"".join(packed) + _packed(list(around_numbers(tokens))), "<u8")


def _packed(terms: Sequence[str]) -> bytes:
    return b"".join([blake2b(term.encode(errors="replace"), digest_size=8).digest() for term in terms])


def _word_terms(word: str, capitalised: bool) -> list[str]:
    terms = [stem(word)]
    if (start := opening(word)) and start != terms[0]:
        terms.append(start)
    if capitalised and len(word) in SHORT_NAME_CHARS:
        terms.append(as_name(word))
    return terms


def _token_terms(token: str) -> bytes:
    folded = fold(token)
    capitalised = not token.islower()
    if folded.isascii() and folded.isalnum():
        return _packed(_word_terms(folded, capitalised))
    terms = []
    for whole, words in compounds(folded):
        for word in words:
            terms += _word_terms(word, capitalised)
        if len(words) > 1:
            terms += [as_written(whole), *pairs(words)]
    for run in UNSPACED.findall(folded):
        terms += [*run, *character_pairs(run)]
    return _packed(terms)


_cached_terms = lru_cache(maxsize=40_000)(_token_terms)
