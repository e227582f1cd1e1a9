"""Whether a text still says an old value.

It must hold the value, in any spelling; say it of the same thing, judged by the words around it; and not tell it as
history.
"""

import re
from collections.abc import Iterator
from functools import cache

from app.corrections.matching.agreement import agreement, doubt_of_amount, doubt_of_attachment, doubt_of_subject
from app.corrections.matching.changes import Change, is_negated
from app.corrections.matching.claims import Claim
from app.corrections.matching.mentions import Mention, Text
from app.corrections.matching.occurrences import LooseWordings, is_in_another_unit, occurrences
from app.corrections.matching.passages import Passage, passages
from app.corrections.matching.rivals import has_rival
from app.corrections.matching.signs import signs
from app.corrections.matching.tokens import tokenize
from app.corrections.matching.vocabulary import PAST
from app.corrections.matching.weighing import Candidate

# The share of the claim's words that must agree: where the new value stands, and for a claim that has no value.
_FOR_NEW, _FOR_WHOLE = 0.62, 0.8
# With this share, such a claim is worth asking the inference model about.
_FOR_A_QUESTION = 0.4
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
        self._loose = LooseWordings(claim.value)
        self.spellings |= self._loose.spellings
        self._may_hold = _finder(self.spellings)
        self._may_hold_new = _finder({each for token in claim.new for each in token.spellings()})
        said = (each for each in tokenize(f"{change.was}\n{change.context}") if not each.is_value)
        words = [each for each in said if each.key in claim.weighty or not claim.weighty]
        self._on_topic = _finder({each for token in words for each in token.spellings()})
        self._each_word = list({token.key: _finder(token.spellings()) for token in words}.values())
        # A phone number, a mail address or a link nearly always stands for one thing, whatever is said around it.
        self._is_address = bool(claim.new) and any(
            each.kind == "code" and _ADDRESS.match(each.text) for each in claim.value
        )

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
        for number, passage in enumerate(said):
            near = f"{text.title} {passage.heading} {passage.columns} {passage.before} {passage.text}"
            if self._may_hold.search(passage.text.lower()) and (is_anywhere or self._on_topic.search(near.lower())):
                # What follows the title is the text's opening.
                after = said[(number + 1) % len(said)].text if number != len(said) - 2 else ""
                for candidate in self._candidates_in(text, passage, after):
                    # A text that gives the new value as well knows of the change. Each row of a table stands alone.
                    if passage.columns or not knows():
                        yield candidate

    def _candidates_in(self, text: Text, passage: Passage, after: str) -> Iterator[Candidate]:
        claim, tokens = self._claim, tokenize(passage.text)
        if not claim.value:
            yield from self._restating(Mention(text, passage, tokens, None, after))
            return
        plain = [
            mention
            for found in occurrences(claim.value, tokens)
            if not is_in_another_unit(claim.value[0], mention := Mention(text, passage, tokens, found, after), found)
        ]
        loose = (Mention(text, passage, tokens, found, after) for found in self._loose.found_in(passage.text))
        for mention in plain or loose:
            assert mention.found
            if self._tells_the_change(mention):
                continue
            objections = {
                "loosely worded": not plain,
                "told as past": self._is_told_as_past(mention),
                "has a rival": has_rival(claim, mention),
                "counts another thing": doubt_of_amount(claim, mention, mention.found) == 1,
            }
            yield Candidate(claim, mention, signs(claim, mention, mention.found), objections, self._is_address)

    def _restating(self, mention: Mention) -> Iterator[Candidate]:
        """For a claim that is wrong as a whole, and has no value to look for."""
        claim, tokens = self._claim, mention.tokens
        if tokens and not _HISTORY.search(mention.passage.text.lower()):
            is_plain = is_negated(tokens) == claim.is_negated and self._fits(mention, _FOR_WHOLE)
            if (agrees := min(agreement(claim, mention), 1)) >= _FOR_A_QUESTION or is_plain:
                yield Candidate(claim, mention, {"agreement": agrees}, {"only like it": not is_plain}, is_plain)

    def _says_new(self, text: Text, passage: Passage) -> bool:
        if not self._may_hold_new.search(passage.text.lower()):
            return False
        tokens = tokenize(passage.text)
        mentions = (Mention(text, passage, tokens, found) for found in occurrences(self._claim.new, tokens))
        return any(self._fits(each, _FOR_NEW) for each in mentions)

    def _tells_the_change(self, mention: Mention) -> bool:
        new = next(occurrences(self._claim.new, mention.tokens), None) if self._claim.new else None
        return bool(new and (new in mention.clause or _MOVED.search(mention.passage.text.lower())))

    def _is_told_as_past(self, mention: Mention) -> bool:
        claim, clause, lower = self._claim, mention.clause, mention.passage.text.lower()
        assert mention.found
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
