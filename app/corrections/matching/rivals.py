"""Whether a value is said of something else of the same sort: another client, plan or server."""

from difflib import SequenceMatcher
from itertools import pairwise

from app.corrections.matching.claims import Claim
from app.corrections.matching.mentions import Mention
from app.corrections.matching.tokens import Token, keys_in, neighbours, tokenize
from app.corrections.matching.vocabulary import GENERAL, LIGHT, ORDERS, key_of, opposites

_PRONOUNS = frozenset("i we you it they he she that this".split())
_LONGEST_SWAP = 3
_VERSION = key_of("version")
_TO_SOMEONE = frozenset("to with by from per told asked sent cc".split())


def has_rival(claim: Claim, mention: Mention) -> bool:
    in_clause = {key for each in mention.clause for key in each.keys} | keys_in(mention.column)
    if _is_another_kind(claim, mention, in_clause):
        return True
    if mention.passage.columns:
        return _is_another_row(claim, mention)
    if _has_another_label(claim, mention) or swap_of(claim, mention, claim.subject) >= 1:
        return True
    return claim.is_named and _names_another_first(claim, mention)


def swap_of(claim: Claim, mention: Mention, words: frozenset[str]) -> float:
    """How much of the claim's other wording it has, if it has a noun of its own in place of one of these words.

    Who repeats a fact in other words changes the whole sentence. "Keep logs for 30 days" is another rule.
    """
    if not (missing := words - mention.keys - mention.around):
        return 0
    ours, theirs = claim.tokens, mention.tokens
    aligned = SequenceMatcher(None, [each.key for each in ours], [each.key for each in theirs], autojunk=False)
    matched = sum(block.size for block in aligned.get_matching_blocks())
    # In a long sentence, three words such as "the … in Lisbon" match by chance.
    if matched < (3 if len(mention.clause) <= 2 * matched + 2 else 4):
        return 0
    for how, start, end, its_start, its_end in aligned.get_opcodes():
        gone, put = ours[start:end], theirs[its_start:its_end]
        is_short = how == "replace" and max(len(gone), len(put)) <= _LONGEST_SWAP
        is_a_thing = _PRONOUNS.isdisjoint(each.text.lower() for each in put) and any(
            each.is_telling and could_be_a_noun(claim, each) for each in put
        )
        if is_short and is_a_thing and any(each.key in missing for each in gone):
            return matched / (len(ours) - len(gone))
    return 0


def _has_another_label(claim: Claim, mention: Mention) -> bool:
    """A version belongs to the word before it."""
    found = mention.found
    if not (found and found.kind == "code" and found.key[0].isdigit() and claim.label):
        return False
    glued = (a for a, b in neighbours(mention.tokens, values=True) if b is found and a.key != _VERSION)
    return claim.label not in mention.keys and any(could_be_a_noun(claim, each) for each in glued)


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
    missing = claim.weighty - mention.keys
    return any(not opposites(key).isdisjoint(in_clause - claim.known) for key in missing)


def could_be_a_noun(claim: Claim, token: Token) -> bool:
    is_plain = not (token.is_value or token.key in LIGHT | GENERAL or token.text.endswith(("ed", "ly")))
    return claim.is_foreign(token) and (token.is_name or is_plain)


def _is_another_row(claim: Claim, mention: Mention) -> bool:
    if not claim.subject or not claim.subject.isdisjoint(mention.keys | mention.framing):
        return False
    if not claim.is_named:
        return mention.own_keys.isdisjoint(key for words in claim.anchors for key in words - LIGHT - GENERAL)
    if not claim.subject.isdisjoint(mention.text.keys):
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


def is_anothers(claim: Claim, mention: Mention) -> bool:
    """Whether its clause is about someone whom the claim does not name, as in "Globex charges $20"."""
    before = [each for each in mention.clause if each in mention.before]
    # One word with a capital at the start of a sentence is too often no name.
    sure = [
        a for a, b in pairwise(before) if not a.opens or b.is_name or a.text.endswith(("'s", "’s")) or b.text == "s"
    ]
    return not mention.passage.columns and _names_another(claim, sure, but_not_addressees=True)
