"""From text to terms. A term is a 64-bit hash, so the index needs no vocabulary and holds no readable word.

Stored postings depend on all of this: a change here needs a migration that queues `reindexing`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from operator import itemgetter

import numpy as np

from app.index.arrays import Array
from app.index.text.dates import date_terms
from app.index.text.folding import fold, is_plain_latin, spelled
from app.index.text.languages import TOLD_BY_SCRIPT, languages_of, marker, stem_in, stems
from app.index.text.symbols import SYMBOL, without_symbols

# A word's opening is a term too. It joins what a stemmer leaves apart, such as a compound and its first part.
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
_HEBREW_OR_ARABIC = re.compile("[\u05d0-\u06ff]")
# O'Brien is typed without its apostrophe too. `we'll` without it is another word.
_WITH_APOSTROPHE = re.compile(r"(?<![a-z])([a-z]+)['`](?!(?:s|t|d|m|ll|re|ve)\b)([a-z]+)")
# In a word's pattern of capitals (A) and other characters (a): sync|Acme, XML|Parser, but not UR|Ls.
_HUMP = re.compile("(?<=a)(?=A)|(?<=A)(?=Aaa)")
_LONGEST_NAME = 80
# Another script, an apostrophe or a hump.
_is_more_than_english = re.compile(r"[^!-&(-@\[-_a-~](?:(?<![A-Z])|(?<=[a-z\d].)|[A-Z][a-z]{2})").search
_holds_digit = re.compile(r"\d").search
# These change no term of the word that they stand beside. A full stop before it may: `.NET`.
_BEFORE_A_WORD, _AFTER_A_WORD = '(["*', '.,;:!?)]"*'
_LONGEST_CACHED = 40
# In one passage. More are a table of figures, whose neighbours mean nothing.
_MOST_NUMBERS = 80


def stem(word: str) -> str:
    return stem_in("english", word)


def opening(word: str) -> str | None:
    """None in the scripts whose words open with prefixes."""
    has_one = len(word) >= OPENING_CHARS and not _holds_digit(word) and not _HEBREW_OR_ARABIC.match(word)
    return word[:OPENING_CHARS] if has_one else None


def humps(written: str) -> list[str]:
    """The parts of a name such as `syncAcmeOrders`. An ordinary word is its one part."""
    if written[1:].islower() or written.isupper() or len(written) > _LONGEST_NAME:
        return [written]
    cases = "".join("A" if letter.isupper() else "a" for letter in written)
    bounds = [0, *(hump.start() for hump in _HUMP.finditer(cases)), len(written)]
    return [written[start:end] for start, end in pairwise(bounds)]


def compounds(folded: str) -> Iterator[tuple[str, list[str]]]:
    """Each run of words joined by punctuation, such as `inv-2041` or an address, with its words. A lone word is one."""
    for compound in _COMPOUND.findall(_THOUSANDS.sub("", without_symbols(folded))):
        whole = _ADDRESS_OPENING.sub("", compound)
        yield whole, WORD.findall(whole)


def pairs(words: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(words)]


def character_pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


def as_name(word: str) -> str:
    return f"^{word}"


def as_part(word: str) -> str:
    """Of a name such as `syncAcmeOrders`. It counts as another form of the word, and so less than the word itself."""
    return f"part:{stem(word)}"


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


def terms_of(text: str) -> tuple[Array, Array]:
    """Every term of a text, as often as it occurs, in no order; and other spellings of its words.

    Those are stems in other languages and the parts of names. They do not count towards the text's length.
    """
    tokens, recognised = text.split(), languages_of(text) - TOLD_BY_SCRIPT
    found = list(map((_vocabulary_of(recognised) if recognised else _ENGLISH).__getitem__, tokens))
    terms, spellings = b"".join(map(itemgetter(0), found)), b"".join(map(itemgetter(1), found))
    numbers = list(around_numbers(tokens)) if _holds_digit(text) else []
    markers = [marker(language) for language in recognised]
    return np.frombuffer(terms + _packed(numbers), "<u8"), np.frombuffer(spellings + _packed(markers), "<u8")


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
    if folded.isalnum() if folded.isascii() else folded.isalpha() and WORD.fullmatch(folded):
        return _packed(_word_terms(folded, capitalised))
    terms = SYMBOL.findall(folded)
    for whole, words in compounds(folded):
        for word in words:
            terms += _word_terms(word, capitalised)
        if len(words) > 1:
            terms += [as_written(whole), *pairs(words)]
    for run in UNSPACED.findall(folded):
        terms += [*run, *character_pairs(run)]
    return _packed(terms)


def _token_spellings(token: str, languages: frozenset[str]) -> bytes:
    if token.isalpha() and token[1:].islower() and is_plain_latin(token) and (word := spelled(token)).isalpha():
        return _packed(stems(word, languages))
    terms = [term for word in WORD.findall(spelled(token)) for term in stems(word, languages)]
    if not is_plain_latin(token):
        terms += [stem(head + tail) for head, tail in _WITH_APOSTROPHE.findall(fold(token))]
    for written in WORD.findall(token):
        if len(parts := [fold(part) for part in humps(written)]) > 1:
            joined = map("".join, pairwise(parts)) if len(parts) > 2 else ()
            terms += [as_part(part) for part in (*parts, *joined) if len(part) > 1]
    return _packed(terms)


class _Vocabulary(dict[str, tuple[bytes, bytes]]):
    """Each token's terms and other spellings, worked out when first asked for. It starts afresh when it is full."""

    def __init__(self, recognised: frozenset[str], most: int) -> None:
        self._recognised, self._languages, self._most = recognised, recognised | TOLD_BY_SCRIPT, most

    def __missing__(self, token: str) -> tuple[bytes, bytes]:
        if (bare := token.lstrip(_BEFORE_A_WORD).rstrip(_AFTER_A_WORD)) != token:
            found = self[bare]
        elif self._recognised or _is_more_than_english(token):
            found = _token_terms(token), _token_spellings(token, self._languages)
        else:
            found = _token_terms(token), b""
        if len(self) >= self._most:
            self.clear()
        if len(token) <= _LONGEST_CACHED:
            self[token] = found
        return found


_ENGLISH = _Vocabulary(frozenset(), most=40_000)


@lru_cache(maxsize=4)
def _vocabulary_of(recognised: frozenset[str]) -> _Vocabulary:
    return _Vocabulary(recognised, most=15_000)
