"""Looking through a workspace for one change. The commoner its value is there, the more a repeat must agree."""

import math
from collections.abc import Callable, Iterable
from itertools import islice

from app.corrections.matching.closeness import Closeness
from app.corrections.matching.entailment import Inference
from app.corrections.matching.mentions import Text
from app.corrections.matching.repeats import Sought
from app.corrections.matching.weighing import Candidate

# A value that more texts hold, such as 3, says little. Only those that are plainly on its topic are then read.
_MOST_READ_CLOSELY = 300
# The weights were fitted where a value seldom has more chance mentions than this. More raise the odds needed.
_USUAL_BY_CHANCE, _MOST_RAISED = 20, 1.0
# Meaning does not overturn odds that are further from even.
_SURE = 5
# Nor does the inference model overturn odds outside these.
_HOPELESS, _SURE_BY_MEANING = -4, 3
_MOST_IN_A_TEXT = 50


class Sifting:
    def __init__(self, sought: Sought) -> None:
        self._sought, self._holding = sought, 0
        self._unread: list[tuple[str, Text]] = []
        self._quotes: dict[str, str] = {}

    def add(self, item_id: str, text: Text) -> None:
        if not self._sought.may_be_in(text):
            return
        self._holding += 1
        self._unread.append((item_id, text))
        while self._holding > _MOST_READ_CLOSELY and self._unread:
            item_id, text = self._unread.pop()
            if item_id not in self._quotes and self._sought.is_plainly_the_topic_of(text):
                repeats = (each for each in self._sought.candidates(text) if each.odds() > _MOST_RAISED)
                if repeat := next(repeats, None):
                    self._quotes[item_id] = repeat.quote

    def quotes(
        self,
        closeness: Closeness | None,
        most_by_meaning: int,
        inference: Callable[[], Inference | None] = lambda: None,
        most_by_inference: int = 0,
    ) -> dict[str, str]:
        """What each item that repeats the value says. The inference model is loaded only for a doubtful one."""
        found: list[tuple[str, Candidate]] = []
        for item_id, text in self._unread:
            off_topic = closeness is not None and len(found) < _MOST_READ_CLOSELY
            found += [(item_id, each) for each in self._candidates(text, off_topic)]
        by_chance = sum(candidate.odds() < 0 for _, candidate in found)
        needed = min(math.log(max(by_chance / _USUAL_BY_CHANCE, 1)), _MOST_RAISED)
        for item_id, candidate in sorted(found, key=lambda each: -each[1].odds()):
            if item_id in self._quotes:
                continue
            if (odds := candidate.odds()) < _SURE and most_by_meaning:
                odds, most_by_meaning = candidate.odds(closeness), most_by_meaning - 1
                if closeness and most_by_inference and _HOPELESS < odds < _SURE_BY_MEANING:
                    odds, most_by_inference = candidate.odds(closeness, inference()), most_by_inference - 1
            if odds > needed:
                self._quotes[item_id] = candidate.quote
        return self._quotes

    def _candidates(self, text: Text, off_topic: bool) -> Iterable[Candidate]:
        """A long table may hold the value in every row, and then only the rows on its topic are worth the time."""
        first = list(islice(self._sought.candidates(text, off_topic=off_topic), _MOST_IN_A_TEXT))
        if len(first) < _MOST_IN_A_TEXT:
            return first
        return islice((each for each in self._sought.candidates(text) if each.odds() > 0), _MOST_IN_A_TEXT)
