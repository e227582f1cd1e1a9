"""Finding the name that a clause gives as the one answer to "who?", "where?" or "which?"."""

from itertools import pairwise, takewhile

from app.conflicts.detector import lexicon
from app.conflicts.detector.amounts import currency_of
from app.conflicts.detector.tokens import Token

_DEFINITE = lexicon.words("the our my s")
_NO_NAMES = lexicon.ARTICLES | lexicon.FIRST_PERSON
_PLACING = lexicon.words("in at on by to with under")


def answer_in(tokens: list[Token]) -> list[Token]:
    """Empty if the name could be one of many, as in "we ship to Canada" or "Acme is a customer"."""
    for before, token in pairwise(tokens):
        if before.word in ("in", "us") and currency_of(token.word):
            return [token]
    name = [token for token in _name_at(tokens, 0) if token.word not in _NO_NAMES]
    rest = tokens[len(_name_at(tokens, 0)) :]
    if len(rest) > 1 and _has_one_subject(rest[0], rest[1:]):
        return name
    # Tools are often written in lower case: "use pnpm as the package manager".
    for verb, tool, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if verb.word in ("use", "uses") and after.word == "as" and tool.word not in lexicon.POINTING_BACK:
            return [] if tool.value else [tool]
    for place, token in enumerate(tokens):
        if place and token.is_name and not tokens[place - 1].is_name and _is_answer(tokens, place):
            name = _name_at(tokens, place)
            following = tokens[place + len(name) :]
            # A list, a possessive or an adjective is no single answer.
            if not following or following[0].word in lexicon.PREPOSITIONS:
                return name
    return []


def _has_one_subject(verb: Token, rest: list[Token]) -> bool:
    """One person runs the shop, but any number of firms run Python 3.12 or own three vans."""
    if any(token.value for token in rest) or (verb.word == "runs" and any(token.is_name for token in rest)):
        return False
    return verb.word in lexicon.HAS_ONE_SUBJECT or (verb.word == "is" and rest[0].word in _DEFINITE)


def _name_at(tokens: list[Token], place: int) -> list[Token]:
    return list(takewhile(lambda token: token.is_name, tokens[place:]))


def _is_answer(tokens: list[Token], place: int) -> bool:
    before = [token.word for token in tokens[:place] if token.word not in ("the", "now", "still", "currently")]
    if not before:
        return False
    if before[-1] in lexicon.BE or before[-1] in ("called", "named", "codenamed"):
        return True
    if lexicon.stem(before[-1]) == "use":
        return any(token.word in ("for", "as") for token in tokens[place:])
    if before[-1] in ("through", "via"):
        return len(before) > 3 and before[-3] in lexicon.BE
    if len(before) < 3 or before[-1] not in _PLACING:
        return False
    # "Send invoices to …" has one answer if that is an address.
    is_address = "@" in tokens[place].word or "://" in tokens[place].word
    is_place = before[-2] in lexicon.BE and before[-1] in ("in", "at")
    verb = before[1] if before[0] == "we" and before[-1] != "to" else before[-2]
    return is_address or is_place or lexicon.stem(verb) in lexicon.HAS_ONE_OBJECT
