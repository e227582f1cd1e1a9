"""Looking through a workspace for one change. The inference model is slow, so it reads the most doubtful passages."""

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from app.corrections.matching.mentions import Text
from app.corrections.matching.repeats import Sought
from app.corrections.matching.weighing import Candidate

# For each candidate, above 0 if it is a repeat. None if there is no model to ask.
Judge = Callable[[list[Candidate]], list[float] | None]

# A value that more texts hold, such as 3, says little. Only those that are plainly on its topic are then read.
_MOST_READ_CLOSELY = 300
# Of the passages that look like chance mentions, the model reads only so many, since it too errs now and then.
_MOST_UNLIKELY = 60
_LIKELY = 1.0
_MOST_IN_A_TEXT, _BEST_IN_A_TEXT = 50, 3
# Between two batches, the passages of items that are marked by then are dropped.
_BATCH = 8


@dataclass(frozen=True)
class Sifted:
    # What each item that repeats the value says.
    quotes: dict[str, str]
    # The items that the model has yet to read, the most doubtful first. The near-certain ones are in `quotes` too.
    unjudged: list[str]


class Sifting:
    def __init__(self, sought: Sought) -> None:
        self._sought, self._holding = sought, 0
        self._unread: list[tuple[str, Text]] = []
        self._likely: list[tuple[str, Candidate]] = []
        self._doubtful: list[tuple[str, Candidate]] = []

    def add(self, item_id: str, text: Text) -> None:
        if not self._sought.may_be_in(text):
            return
        self._holding += 1
        self._unread.append((item_id, text))
        while self._holding > _MOST_READ_CLOSELY and self._unread:
            item_id, text = self._unread.pop()
            if self._sought.is_plainly_the_topic_of(text):
                self._keep_the_best(item_id, self._candidates(text, off_topic=False))

    def sift(self, judge: Judge, most_judged: int) -> Sifted:
        found = sorted(self._found(), key=lambda each: abs(each[1].promise()))
        likely = [each for each in found if each[1].promise() > 0]
        if self._holding > _MOST_READ_CLOSELY or len(likely) > 2 * most_judged:
            # Reading so many texts, or storing so many marks, takes a part of the time.
            most_judged //= 2
        unlikely = [each for each in found if each[1].promise() <= 0][:_MOST_UNLIKELY]
        quotes, unjudged = _judged(
            sorted(likely + unlikely, key=lambda each: abs(each[1].promise())), judge, most_judged
        )
        certain = {item_id: candidate.quote for item_id, candidate in unjudged if candidate.is_near_certain}
        return Sifted(certain | quotes, list(dict.fromkeys(item_id for item_id, _ in unjudged)))

    def judged_quote(self, judge: Judge, most_judged: int) -> str | None:
        """For the texts of one item. One repeat is enough, so the likeliest passages are read first."""
        quotes, _ = _judged(sorted(self._found(), key=lambda each: -each[1].promise()), judge, most_judged)
        return next(iter(quotes.values()), None)

    def _found(self) -> list[tuple[str, Candidate]]:
        found = self._likely + self._doubtful
        for item_id, text in self._unread:
            found += [(item_id, each) for each in self._candidates(text, len(found) < _MOST_READ_CLOSELY)]
        return found

    def _keep_the_best(self, item_id: str, candidates: Iterable[Candidate]) -> None:
        """Hopeless passages are dropped on the way, so that tens of thousands of texts take little memory."""
        for best in heapq.nlargest(_BEST_IN_A_TEXT, candidates, key=lambda each: (each.odds(), each.promise())):
            (self._likely if best.odds() > _LIKELY else self._doubtful).append((item_id, best))
        if len(self._doubtful) > 2 * _MOST_READ_CLOSELY:
            self._doubtful = heapq.nlargest(_MOST_READ_CLOSELY, self._doubtful, key=lambda each: each[1].promise())

    def _candidates(self, text: Text, off_topic: bool) -> Iterable[Candidate]:
        """A long table may hold the value in every row, and then only the rows on its topic are worth the time."""
        first = list(islice(self._sought.candidates(text, off_topic=off_topic), _MOST_IN_A_TEXT))
        if len(first) < _MOST_IN_A_TEXT:
            return first
        return islice((each for each in self._sought.candidates(text) if each.odds() > 0), _MOST_IN_A_TEXT)


def _judged(
    waiting: list[tuple[str, Candidate]], judge: Judge, most: int
) -> tuple[dict[str, str], list[tuple[str, Candidate]]]:
    """The repeats among the first ones, and the candidates that it did not come to."""
    quotes: dict[str, str] = {}
    while (batch := waiting[: min(most, _BATCH)]) and (margins := judge([candidate for _, candidate in batch])):
        quotes |= {item_id: each.quote for (item_id, each), margin in zip(batch, margins, strict=True) if margin > 0}
        waiting, most = [each for each in waiting[len(batch) :] if each[0] not in quotes], most - len(batch)
    return quotes, waiting
