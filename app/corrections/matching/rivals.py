"""Whether a value is said of something else of the same sort: another client, plan or server."""

from itertools import pairwise

from app.corrections.matching.claims import WORD, Claim
from app.corrections.matching.mentions import Mention
from app.corrections.matching.tokens import Token, keys_in, neighbours, tokenize
from app.corrections.matching.vocabulary import GENERAL, LIGHT, ORDERS, opposites

_PRONOUNS = frozenset("i we you it they he she that this".split())
_TO_SOMEONE = frozenset("to with by from per told asked sent cc".split())


def has_rival(claim: Claim, mention: Mention) -> bool:
    in_clause = {key for each in mention.clause for key in each.keys} | keys_in(mention.column)
    if _is_another_kind(claim, mention, in_clause):
        return True
    if mention.passage.columns:
        return _is_another_row(claim, mention)
    return claim.is_named and _names_another_first(claim, mention)


def has_own_subject(claim: Claim, mention: Mention) -> bool:
    """Whether its first noun is one that the claim lacks. "We" and "it" leave open what is meant."""
    if mention.tokens[0].text.lower() in _PRONOUNS:
        return False
    nouns = [
        each
        for each in mention.before
        if each.is_telling and not each.is_value and each.key not in LIGHT | GENERAL | ORDERS
    ]
    return any(claim.is_foreign(each) for each in nouns[:2])


def _is_another_kind(claim: Claim, mention: Mention, in_clause: set[str]) -> bool:
    """The claim says "production cluster" or "Team plan", and this says "staging cluster" or "team lunch"."""
    for first, second in neighbours(mention.clause):
        for word, head in claim.pairs:
            if second.key == head and word not in in_clause and could_be_a_noun(claim, first):
                return True
            is_plain_word = word in claim.subject and claim.is_named and first.text.islower()
            if first.key == word and is_plain_word and head not in in_clause and could_be_a_noun(claim, second):
                return True
    missing = {key for words, weight in claim.anchors.items() for key in words if weight >= WORD} - mention.keys
    return any(not opposites(key).isdisjoint(in_clause - claim.known) for key in missing)


def could_be_a_noun(claim: Claim, token: Token) -> bool:
    is_plain = not (token.is_value or token.key in LIGHT | GENERAL or token.text.endswith(("ed", "ly")))
    return claim.is_foreign(token) and (token.is_name or is_plain)


def _is_another_row(claim: Claim, mention: Mention) -> bool:
    if not claim.subject or not claim.subject.isdisjoint(mention.keys | mention.framing):
        return False
    if not (claim.is_named and claim.subject.isdisjoint(mention.text.keys)):
        return True
    is_unknown_here = claim.subject.isdisjoint(mention.text.project_keys)
    return is_unknown_here and any(map(claim.is_foreign_name, mention.tokens))


def _names_another_first(claim: Claim, mention: Mention) -> bool:
    """Outwards from the value, the first place that names anyone decides."""
    passage = mention.passage
    for own in (mention.clause, mention.before):
        if _has_subject(claim, own):
            return False
        if _names_another(claim, own, but_not_addressees=True):
            return True
    if _has_subject(claim, mention.tokens) or _has_subject(claim, tokenize(passage.before)):
        return False
    if not claim.subject.isdisjoint(mention.framing):
        heading = tokenize(passage.heading)
        return not _has_subject(claim, heading) and _names_another(claim, heading)
    nearby = (mention.tokens, *map(tokenize, (passage.before, passage.heading, mention.text.title)))
    return any(_names_another(claim, each) for each in nearby)


def _has_subject(claim: Claim, tokens: list[Token]) -> bool:
    return any(not claim.subject.isdisjoint(each.keys) for each in tokens)


def _names_another(claim: Claim, tokens: list[Token], *, but_not_addressees: bool = False) -> bool:
    is_addressed = False
    for earlier, token in pairwise([None, *tokens]):
        assert token
        is_addressed = earlier is not None and (
            earlier.text.lower() in _TO_SOMEONE or (is_addressed and earlier.is_name)
        )
        is_value = any(token.key == each.key for each in claim.new)
        if claim.is_foreign_name(token) and not is_value and not (is_addressed and but_not_addressees):
            return True
    return False
