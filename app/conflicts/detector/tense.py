"""Telling a standing fact or rule from the report of one occasion, whose figures may differ the next day."""

import re
from itertools import pairwise

from app.conflicts.detector import lexicon
from app.conflicts.detector.tokens import Token

MOMENT = re.compile(
    r"^\d{4}-\d\d-\d\d[ \d:]{0,9}[:–-] "
    r"|\b(?:today|yesterday|tonight|overnight|so far|to date|right now|as of|this (?:morning|afternoon|week|month)"
    r"|(?:last|past) (?:night|week|month|quarter|year|\d+ (?:hours|days)))\b(?:'s)?",
    re.IGNORECASE,
)
_RULING = lexicon.words("must never shall will do should always")
_AUXILIARIES = lexicon.words("is are be been being will must can may do does not")
_BEFORE_ADJECTIVES = lexicon.ARTICLES | lexicon.PREPOSITIONS
_PRESENT = lexicon.words("has have : costs includes lasts takes runs starts ends allows requires needs gets")


def is_passing(tokens: list[Token], *, names_a_moment: bool) -> bool:
    return (names_a_moment and _RULING.isdisjoint(token.word for token in tokens)) or _is_past(tokens)


def _is_past(tokens: list[Token]) -> bool:
    """By its first verb, as far as that can be told without a grammar."""
    if any(lexicon.stem(token.word) in lexicon.HAPPENS_ONCE for token in tokens):
        return False
    # A log leaves out the "I": "Sent 15 emails". "Approved vendors get a badge" has a verb of its own.
    opens_with_a_verb = len(tokens) > 1 and _is_inflected(tokens[0].word)
    if opens_with_a_verb and (tokens[1].value or tokens[1].is_name or tokens[1].word in _BEFORE_ADJECTIVES):
        return True
    for before, token in pairwise(tokens):
        if token.word in _AUXILIARIES or token.word in _PRESENT or before.word in _AUXILIARIES:
            return False
        if token.word in ("was", "were", "did", "had"):
            return True
        # After an article, a value or a preposition it is an adjective: "the extended warranty".
        if _is_inflected(token.word) and before.word and before.word not in _BEFORE_ADJECTIVES:
            return True
    return False


def _is_inflected(word: str) -> bool:
    return word in lexicon.IRREGULAR or (word.endswith("ed") and not word.endswith("eed"))
