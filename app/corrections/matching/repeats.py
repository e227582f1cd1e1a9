"""Whether a text still says an old value.

It must hold the value, in any spelling; say it of the same thing, judged by the words around it; and not tell it as
history. The commoner the value, the more of those words must agree.
"""

import re
from collections.abc import Iterator

from app.corrections.matching.agreement import agreement, doubts
from app.corrections.matching.changes import Change, is_negated
from app.corrections.matching.claims import WORD, Claim
from app.corrections.matching.mentions import Mention, Text
from app.corrections.matching.passages import Passage, passages
from app.corrections.matching.rivals import has_rival
from app.corrections.matching.tokens import MONEY, Token, neighbours, tokenize
from app.corrections.matching.vocabulary import PAST

# The share that must agree: for a rare value, a distinctive one, any other, and a claim that has none.
_FOR_RARE, _FOR_DISTINCTIVE, _FOR_COMMON, _FOR_WHOLE = 0.25, 0.36, 0.42, 0.8
# By how much each doubt raises that.
_STEP = 0.2
_HISTORY = re.compile(r"\b(?:used to|no longer|back (?:in|when|then)|at the time|last year|until (?:last|recently))\b")
_DENIAL = re.compile(
    r"(?:\bnot|n['’]t|instead of|rather than|(?:up|down|away|ed) from|\boff|\bdropped|\breplac\w+)\W+(?:on |at |the )?$"
)
_MOVED = re.compile(r"→|->|\b(?:from|was|were|now|not|instead|replac\w+|chang\w+|mov\w+|correct\w+|switch\w+)\b")
_ADDRESS = re.compile(r"https?:|.+@|[+(\d][\d ()-]{8}")


class Sought:
    """One change, prepared for looking through many texts."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self._claim = claim = Claim.of(change)
        looked_for = claim.value or [each for each in tokenize(change.was) if each.key in claim.subject]
        self.spellings = {each for token in looked_for for each in token.spellings()}
        self._may_hold = _finder(self.spellings)
        self._may_hold_new = _finder({each for token in claim.new for each in token.spellings()})
        weighty = {key for words, weight in claim.anchors.items() if weight >= WORD for key in words}
        words = [each for each in tokenize(f"{change.was}\n{change.context}") if each.key in weighty or not weighty]
        self._on_topic = _finder({each for token in words if not token.is_value for each in token.spellings()})
        # A phone number, a mail address or a link stands for one thing, whatever is said around it.
        self._is_address = bool(claim.new) and any(
            each.kind == "code" and _ADDRESS.match(each.text) for each in claim.value
        )

    def quote_in(self, text: Text) -> str | None:
        """The passage that still says it."""
        if not self._may_hold.search(text.lower):
            return None
        if not (self._is_address or self._on_topic.search(text.lower) or self._on_topic.search(text.project)):
            return None
        said = [*passages(text.body), Passage(text.title, "")]
        for passage in said:
            if self._may_hold.search(passage.text.lower()) and self._says_old(text, passage):
                # A text that gives the new value as well knows of the change. Each row of a table stands alone.
                knows = not passage.columns and any(self._says_new(text, each) for each in said)
                return None if knows else passage.text
        return None

    def _says_old(self, text: Text, passage: Passage) -> bool:
        near = f"{text.project} {text.title} {passage.heading} {passage.columns} {passage.before} {passage.text}"
        if not (self._is_address or self._on_topic.search(near.lower())):
            return False
        claim, tokens = self._claim, tokenize(passage.text)
        if not claim.value:
            agrees = tokens and is_negated(tokens) == claim.is_negated and not _HISTORY.search(passage.text.lower())
            return bool(agrees) and self._fits(Mention(text, passage, tokens, None), _FOR_WHOLE)
        needed = _needed_for(claim.value) + (0 if claim.new else _STEP)
        mentions = (Mention(text, passage, tokens, found) for found in _occurrences(claim.value, tokens))
        return any(not self._is_history(each) and self._fits(each, needed) for each in mentions)

    def _says_new(self, text: Text, passage: Passage) -> bool:
        if not self._may_hold_new.search(passage.text.lower()):
            return False
        tokens = tokenize(passage.text)
        mentions = (Mention(text, passage, tokens, found) for found in _occurrences(self._claim.new, tokens))
        return any(self._fits(each, _FOR_COMMON + _STEP) for each in mentions)

    def _is_history(self, mention: Mention) -> bool:
        claim, clause, lower = self._claim, mention.clause, mention.passage.text.lower()
        assert mention.found
        new = next(_occurrences(claim.new, mention.tokens), None) if claim.new else None
        if new and (new in clause or _MOVED.search(lower)):
            return True
        beside = [*([] if mention.passage.columns else clause), *tokenize(mention.column)]
        if any(each.text.lower() in PAST and claim.is_foreign(each) for each in beside):
            return True
        was = self.change.was.lower()
        if _DENIAL.search(lower[: mention.found.start]) and not _DENIAL.search(was[: self.change.at]):
            return True
        return bool(_HISTORY.search(lower[: clause[-1].end]) and not _HISTORY.search(was))

    def _fits(self, mention: Mention, needed: float) -> bool:
        claim = self._claim
        if has_rival(claim, mention):
            return False
        if self._is_address:
            return True
        return agreement(claim, mention) >= needed + _STEP * doubts(claim, mention)


def _finder(spellings: set[str]) -> re.Pattern[str]:
    """A quick test that spares most texts any closer look. A number must not be part of a longer one."""
    patterns = (rf"{each}(?<!\d{each})(?!\d)" if each.isdigit() else re.escape(each) for each in sorted(spellings))
    return re.compile("|".join(patterns) or "(?!)")


def _needed_for(value: list[Token]) -> float:
    first = value[0]
    digits = len(first.key.replace(".", "").strip("0")) if first.kind == "amount" else 0
    if digits >= 4 or (first.kind == "code" and len(first.key) >= 5):
        return _FOR_RARE
    is_distinctive = digits >= 3 or first.kind in ("date", "code") or first.measure in MONEY or first.is_name
    return _FOR_DISTINCTIVE if is_distinctive else _FOR_COMMON


def _occurrences(value: list[Token], tokens: list[Token]) -> Iterator[Token]:
    """Any part of a name stands for it, unless that is part of another name. Other words must all be there."""
    keys = {each.key for each in value}
    if len(value) > 1 and all(each.text[0].isupper() for each in value):
        for token in tokens:
            if token.key in keys and token.text[0].isupper():
                beside = [b if a is token else a for a, b in neighbours(tokens) if token in (a, b)]
                if any(each.key in keys for each in beside) or not any(each.is_name for each in beside):
                    yield token
    elif len(value) == 1 or keys <= {each.key for each in tokens}:
        first = value[0]
        yield from (each for each in tokens if first.says(each) or (not first.is_value and first.key in each.keys))
