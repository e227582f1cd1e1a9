"""The words that a misspelt one may have been meant as."""

import string
from functools import lru_cache

from app.index.arrays import Array
from app.index.text import words
from app.index.text.folding import fold

_ALPHABETS = (string.ascii_lowercase, "абвгдежзиклмнопрстуфхцчшщъыьэюяіє", "αβγδεζηθικλμνξοπρστυφχψω")
_LONGEST = 24


def may_be_misspelt(word: str) -> bool:
    return word.isalpha() and words.SHORT_NAME_CHARS.start <= len(word) <= _LONGEST


@lru_cache(maxsize=16)
def one_letter_away(word: str) -> set[str]:
    """With a letter dropped, added or changed, or two swapped."""
    letters = next((alphabet for alphabet in _ALPHABETS if word[0] in alphabet), word)
    halves = [(word[:place], word[place:]) for place in range(len(word) + 1)]
    near = {head + letter + rest for head, tail in halves for rest in (tail, tail[1:]) for letter in ("", *letters)}
    return near.union(head + tail[1] + tail[0] + tail[2:] for head, tail in halves[:-2]) - {word}


@lru_cache(maxsize=64)
def corrections(word: str, is_name: bool) -> tuple[list[str], Array]:
    """Each spelling that the word may stand for, and its term. Only a name may have its first letter wrong."""
    nearby = [near for near in one_letter_away(word) if is_name or near[0] == word[0] or near[:2] == word[1::-1]]
    spellings = {
        words.as_name(near) if len(near) < words.SHORT_NAME_CHARS.stop else words.stem(near): near
        for near in sorted(nearby)
    }
    return list(spellings.values()), words.hashed(list(spellings))


def could_mean(typed: str, written: str) -> bool:
    """Whether a folded word of a query is one letter away from a word as a text has it."""
    word = fold(written)
    if abs(len(typed) - len(word)) > 1 or (len(word) < words.SHORT_NAME_CHARS.stop and written.islower()):
        return False
    return word in one_letter_away(typed)
