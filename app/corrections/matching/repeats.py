"""Whether a text still says an old value.

It must hold the value, in any spelling; say it of the same thing, judged by the words around it; and not tell it as
history.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from app.corrections.matching.agreement import agreement, doubt_of_amount, doubt_of_attachment, doubt_of_subject
from app.corrections.matching.changes import Change, is_negated
from app.corrections.matching.claims import Claim
from app.corrections.matching.mentions import Mention, Text
from app.corrections.matching.numbers import UNITS
from app.corrections.matching.passages import Passage, passages
from app.corrections.matching.rivals import has_rival
from app.corrections.matching.signs import signs
from app.corrections.matching.tokens import Token, neighbours, tokenize
from app.corrections.matching.vocabulary import PAST
from app.corrections.matching.weighing import Candidate

# The share of the claim's words that must agree: where the new value stands, and for a claim that has no value.
_FOR_NEW, _FOR_WHOLE = 0.62, 0.8
# By how much each doubt raises that.
_STEP = 0.2
_HISTORY = re.compile(r"\b(?:used to|no longer|back (?:in|when|then)|at the time|last year|until (?:last|recently))\b")
_DENIAL = re.compile(
    r"(?:\bnot|n['’]t|instead of|rather than|(?:up|down|away|ed) from|\boff|\bdropped|\breplac\w+)\W+(?:on |at |the )?$"
)
_MOVED = re.compile(r"→|->|\b(?:from|was|were|now|not|instead|replac\w+|chang\w+|mov\w+|correct\w+|switch\w+)\b")
_SETTING = re.compile(r"[\s\"']*[\w.-]+[\"']? ?[:=] ?[\"']?")
_VERSIONED = re.compile(r"([A-Z][\w.-]*) $")
_DURATIONS = ("time", "months")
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
        said = (each for each in tokenize(f"{change.was}\n{change.context}") if not each.is_value)
        words = [each for each in said if each.key in claim.weighty or not claim.weighty]
        self._on_topic = _finder({each for token in words for each in token.spellings()})
        self._each_word = list({token.key: _finder(token.spellings()) for token in words}.values())
        # A phone number, a mail address or a link stands for one thing, whatever is said around it.
        self._is_address = bool(claim.new) and any(
            each.kind == "code" and _ADDRESS.match(each.text) for each in claim.value
        )

    def quote_in(self, text: Text) -> str | None:
        """The passage that still says it, going by words alone."""
        return next((each.quote for each in self.candidates(text) if each.odds() > 0), None)

    def may_be_in(self, text: Text) -> bool:
        return self._may_hold.search(text.lower) is not None

    def is_plainly_the_topic_of(self, text: Text) -> bool:
        """A quick test: it has two of the claim's words."""
        shared = sum(bool(word.search(text.lower) or word.search(text.project)) for word in self._each_word)
        return self._is_address or shared >= min(2, len(self._each_word))

    def candidates(self, text: Text, *, off_topic: bool = False) -> Iterator[Candidate]:
        """Each place that gives the old value as current. `off_topic` includes those with no word of the claim."""
        if not self.may_be_in(text):
            return
        is_anywhere = off_topic or self._is_address or self._on_topic.search(text.project)
        if not (is_anywhere or self._on_topic.search(text.lower)):
            return
        said = [*passages(text.body), Passage(text.title, "")]
        knows = cache(lambda: any(self._says_new(text, each) for each in said))
        for passage in said:
            near = f"{text.title} {passage.heading} {passage.columns} {passage.before} {passage.text}"
            if self._may_hold.search(passage.text.lower()) and (is_anywhere or self._on_topic.search(near.lower())):
                for candidate in self._candidates_in(text, passage):
                    # A text that gives the new value as well knows of the change. Each row of a table stands alone.
                    if passage.columns or not knows():
                        yield candidate

    def _candidates_in(self, text: Text, passage: Passage) -> Iterator[Candidate]:
        claim, tokens = self._claim, tokenize(passage.text)
        if not claim.value:
            agrees = tokens and is_negated(tokens) == claim.is_negated and not _HISTORY.search(passage.text.lower())
            if agrees and self._fits(mention := Mention(text, passage, tokens, None), _FOR_WHOLE):
                yield Candidate(claim, mention)
        for found in _occurrences(claim.value, tokens) if claim.value else ():
            mention = Mention(text, passage, tokens, found)
            if self._is_history(mention) or _is_in_another_unit(claim.value[0], mention, found):
                continue
            if not (has_rival(claim, mention) or doubt_of_amount(claim, mention, found) == 1):
                yield Candidate(claim, mention, {} if self._is_address else signs(claim, mention, found))

    def _says_new(self, text: Text, passage: Passage) -> bool:
        if not self._may_hold_new.search(passage.text.lower()):
            return False
        tokens = tokenize(passage.text)
        mentions = (Mention(text, passage, tokens, found) for found in _occurrences(self._claim.new, tokens))
        return any(self._fits(each, _FOR_NEW) for each in mentions)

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
        doubts = doubt_of_subject(claim, mention) + (not (mention.text.is_at_home or claim.is_named))
        if mention.found:
            if doubt_of_amount(claim, mention, mention.found):
                return False
            doubts += doubt_of_attachment(claim, mention, mention.found)
        return agreement(claim, mention) >= needed + _STEP * doubts


def _finder(spellings: set[str]) -> re.Pattern[str]:
    """A quick test that spares most texts any closer look. A number must not be part of a longer one."""
    patterns = (rf"{each}(?<!\d{each})(?!\d)" if each.isdigit() else re.escape(each) for each in sorted(spellings))
    return re.compile("|".join(patterns) or "(?!)")


def _is_in_another_unit(value: Token, mention: Mention, found: Token) -> bool:
    """A bare number has the unit of its column or setting, as in `lead_days`, or else that of the value."""
    if value.kind != "amount" or found.kind != "amount" or found.unit or not value.unit:
        return False
    before = found.sentence[: found.start]
    label = mention.column or (before if _SETTING.fullmatch(before) else "")
    alike = _DURATIONS if value.measure in _DURATIONS else (value.measure,)
    units = [each for each in re.findall(r"[a-z]{2,}", label.lower()) if each in UNITS and UNITS[each][0] in alike]
    return not value.says(replace(found, unit=units[-1] if units else value.unit))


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
        yield from (each for each in tokens if first.is_in(each) or _may_be(first, each))


def _may_be(value: Token, other: Token) -> bool:
    """A release of the version, as 8.1.29 is of 8.1, or a bare number that a column's unit could make the value."""
    if other.unit or not other.is_value:
        return False
    if value.unit:
        sizes = {size: unit for unit, (measure, size) in UNITS.items() if measure == value.measure}
        return other.kind == "amount" and any(value.says(replace(other, unit=each)) for each in sizes.values())
    name = _VERSIONED.search(value.sentence[: value.start])
    return name is not None and other.key.startswith(f"{value.key}.") and name[1].lower() in other.sentence.lower()
