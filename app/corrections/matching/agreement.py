"""How well the words around a value agree with a claim, and what speaks against their being about it."""

from app.corrections.matching.claims import Claim
from app.corrections.matching.mentions import Mention
from app.corrections.matching.numbers import MONEY
from app.corrections.matching.rivals import could_be_a_noun, has_own_subject
from app.corrections.matching.tokens import Token, counted_by, neighbours
from app.corrections.matching.vocabulary import GENERAL, LIGHT, key_of

# What a word counts for when it is not in the passage, but just around it, or only somewhere in the text.
_AROUND, _FAR = 0.85, 0.4
# A long sentence is not repeated word for word, so this much agreement counts as all.
_ENOUGH = 3.5
_COST = key_of("cost")
_GROWTH = frozenset("up down by grew rose fell dropped gained".split())


def agreement(claim: Claim, mention: Mention) -> float:
    """From 0 to about 1. It may be more, when a long claim is repeated whole."""
    here = mention.keys | ({_COST} if mention.found and mention.found.measure in MONEY else set())

    def share(words: frozenset[str]) -> float:
        # A text that has named its subject goes on about it until it names another.
        far = _AROUND if claim.is_named and words == claim.subject else _FAR
        places = ((here, 1), (mention.around, _AROUND), (mention.text.keys, far))
        return next((share for keys, share in places if not words.isdisjoint(keys)), 0)

    earned = sum(share(words) * weight for words, weight in claim.anchors.items())
    return earned / min(sum(claim.anchors.values()), _ENOUGH) if earned else 0


def doubt_of_subject(claim: Claim, mention: Mention) -> float:
    subject, text = claim.subject, mention.text
    if not subject:
        return 0
    if subject.isdisjoint(mention.keys | mention.around | (text.keys if claim.is_named else set())):
        return 3 if (claim.is_named and not text.is_at_home) or has_own_subject(claim, mention) else 0.5
    if mention.passage.columns:
        return 0
    of_matter = 0.75 * _is_another_matter(claim, mention)
    opening = {key for each in mention.before for key in each.keys}
    if not subject.isdisjoint(opening | mention.framing) or not has_own_subject(claim, mention):
        return of_matter
    return max(of_matter, 0.5) if claim.is_named or any(each.key in subject for each in mention.clause) else 1.5


def _is_another_matter(claim: Claim, mention: Mention) -> bool:
    """The value's clause has a noun of its own before it, and nothing of the claim but the subject."""
    matter = claim.weighty - claim.subject
    if not matter or not matter.isdisjoint({key for each in mention.clause for key in each.keys} | mention.framing):
        return False
    nouns = (each for each in mention.clause if each in mention.before and each.is_telling)
    return any(could_be_a_noun(claim, each) for each in nouns)


def doubt_of_attachment(claim: Claim, mention: Mention, found: Token) -> float:
    """Judges the words that the value is directly attached to."""
    if mention.passage.columns:
        return -0.5
    if has_the_label(claim, mention, found):
        return -1
    glued = any(b is found for _, b in neighbours(mention.tokens, values=True))
    own = {each.key for each in claim.value}
    after = next((b for a, b in neighbours(mention.tokens) if a is found and b.key not in own | LIGHT | GENERAL), None)
    if after and not claim.is_foreign(after):
        return -1
    words = [each for each in mention.clause if each in mention.before and each.is_telling and not each.is_value]
    before = next((each for each in reversed(words) if each.key not in own | LIGHT), None)
    if before and not claim.is_foreign(before):
        return 0.5 if after else -0.5
    if glued and before and (found.kind == "code" or claim.label):
        return 2 if found.kind == "code" else 1
    return 0.75 if after and found.is_value else 0


def doubt_of_amount(claim: Claim, mention: Mention, found: Token) -> float:
    """Whether the same number counts or measures something else."""
    if found.kind != "amount" or mention.passage.columns or has_the_label(claim, mention, found):
        return 0
    if found.unit:
        is_growth = found.measure == "%" and any(
            each.text.lower() in _GROWTH and claim.is_foreign(each) for each in mention.before[-1:]
        )
        return 1 if claim.counted or is_growth else 0
    counted = counted_by(mention.tokens, found)
    if not any(each.text.endswith("s") for each in counted) or any(each.key in claim.counted for each in counted):
        return 0
    return 1 if claim.value[0].unit or claim.label or not claim.is_foreign(counted[-1]) else 0.5


def has_the_label(claim: Claim, mention: Mention, found: Token) -> bool:
    return any(b is found and a.key == claim.label for a, b in neighbours(mention.tokens, values=True))
