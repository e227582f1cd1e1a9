"""What speaks for and against a mention being a repeat, without a model. `weights.json` says how much each counts."""

import re

from app.corrections.matching.agreement import agreement, doubt_of_subject
from app.corrections.matching.claims import Claim
from app.corrections.matching.mentions import Mention
from app.corrections.matching.numbers import MONEY
from app.corrections.matching.rivals import could_be_a_noun, is_anothers, swap_of
from app.corrections.matching.tokens import Token
from app.corrections.matching.vocabulary import opposites

_BOUND = re.compile(
    r"\b(?:over|above|under|below|within|inside|up to|at (?:least|most)|(?:more|less|[a-z]+er) than|or more|exceed\w*|"
    r"limit\w*|cap(?:ped|s)?|ceiling|floor|threshold|min(?:imum)?|max(?:imum)?|the (?:most|longest)|allow\w*)\b"
)
_CUSTOM = re.compile(r"\b(?:our|ours|we|us|usual\w*|standard|normal\w*|always|policy|rule|required)\b")
_GROUND = re.compile(r"\b(?:so|since|because|as|told|said|explained|answered|quoted|reminded)\b")
_SETTING = re.compile(r"\W*[\w -]{1,30}\W?[:=](?!\d\d\b)")
_HAPPENED = re.compile(r"\b(?:was|were|had|has|came|took|(?!hundred)[a-z]{2,}[^e ]ed)\b")


def signs(claim: Claim, mention: Mention, found: Token) -> dict[str, float]:
    value, clause = claim.value[0], mention.clause
    sentence, was = found.sentence.lower(), value.sentence.lower()
    said = sentence[clause[0].start : clause[-1].end]
    agrees = min(agreement(claim, mention), 1)
    return {
        "agreement": agrees,
        "subject in doubt": doubt_of_subject(claim, mention) / 3,
        "another's": is_anothers(claim, mention) * agrees,
        "noun swapped": swap_of(claim, mention, claim.weighty) ** 2,
        "own topic": _has_own_topic(claim, mention),
        "value is the topic": value.is_name
        and _leads(claim, mention.tokens, found)
        and not (mention.passage.columns or _leads(claim, claim.tokens, value)),
        # A text that says the whole fact is as wrong in another project.
        "other project": (not mention.text.is_at_home) * (1 - agrees),
        "rarity": _rarity(value),
        "both set a bound": bool(_BOUND.search(was) and _BOUND.search(sentence)),
        "told as our custom": bool(_CUSTOM.search(sentence)),
        "given as a reason": bool(_GROUND.search(sentence)),
        "told as an event": bool(_HAPPENED.search(said) and not _HAPPENED.search(was)),
        "is a row or setting": bool(mention.passage.columns or _SETTING.match(sentence)),
    }


def _rarity(value: Token) -> float:
    """How unlikely it is to come up by chance, from 0 to 1."""
    digits = len(value.key.replace(".", "").strip("0")) if value.kind == "amount" else 0
    if digits >= 4 or (value.kind == "code" and len(value.key) >= 5) or (value.is_name and not opposites(value.key)):
        return 1
    return 0.5 if digits >= 3 or value.kind in ("date", "code") or value.measure in MONEY else 0


def _leads(claim: Claim, tokens: list[Token], value: Token) -> bool:
    """Whether a sentence begins with it, and goes on to say something of it."""
    own = {each.key for each in claim.value}
    return all(each.key in own for each in tokens if each.start < value.start) and any(
        each.text.islower() for each in tokens
    )


def _has_own_topic(claim: Claim, mention: Mention) -> bool:
    """Its title names what the value's clause is about, and the claim does not."""
    titled = [
        each for each in mention.clause if each in mention.before and each.is_telling and each.key in mention.framing
    ]
    return not mention.passage.columns and any(could_be_a_noun(claim, each) for each in titled)
