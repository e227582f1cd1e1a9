"""Finding the name that a clause gives as the one answer to "who?", "where?" or "which?"."""

from itertools import pairwise, takewhile

from app.conflicts.detector import lexicon
from app.conflicts.detector.amounts import currency_of
from app.conflicts.detector.tokens import Token

_HAS_ONE_SUBJECT = lexicon.words("owns leads manages heads chairs approves maintains")
# A thing has one owner or host, but may ship to many countries.
_HAS_ONE_OBJECT = lexicon.words("based located hosted held written named called assigned owned led managed stored runs")


def answer_in(tokens: list[Token]) -> list[Token]:
    """Empty if the name could be one of many, as in "we ship to Canada" or "Acme is a customer"."""
    for previous, token in pairwise(tokens):
        if previous.word in ("in", "us") and currency_of(token.word):
            return [token]
    words = [token.word for token in tokens]
    name = _name_at(tokens, 0)
    verb, article, *_ = *words[len(name) :], "", ""
    if name and (verb in _HAS_ONE_SUBJECT or (verb == "is" and article in ("the", "our", "my"))):
        return [] if words[0] in lexicon.ARTICLES or any(token.value for token in tokens) else name
    for place in range(2, len(tokens)):
        if name := _name_at(tokens, place):
            before, after = words[place - 2 : place], words[place + len(name) :]
            is_named = before[1] in lexicon.BE or not _HAS_ONE_OBJECT.isdisjoint(before)
            is_used = before[1] in ("use", "uses") and after[:1] in (["as"], ["for"])
            # A list, a possessive or an adjective is no single answer.
            if is_used or (is_named and (not after or after[0] in lexicon.PREPOSITIONS)):
                return name
    return []


def _name_at(tokens: list[Token], place: int) -> list[Token]:
    return list(takewhile(lambda token: token.is_name, tokens[place:]))
