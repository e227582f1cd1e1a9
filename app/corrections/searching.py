"""Finding the items that rest on what one correction changed."""

from collections.abc import Iterable
from functools import cached_property

from app.citations.footing import citing
from app.citations.models import STANDING, Correction, Mark
from app.citations.subjects import Subject
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.storage.session import Session
from app.corrections.matching.changes import Change
from app.corrections.matching.mentions import Text
from app.corrections.matching.repeats import Sought
from app.corrections.matching.sifting import Judge, Sifting
from app.corrections.subjects import SEEING_ALL

# Which of the correction's changes an item repeats, and in what words.
Repeat = tuple[int, str]

# So that marks are set within seconds: how many passages the model reads at one go.
_MOST_JUDGED = 20


class Search:
    def __init__(self, correction: Correction) -> None:
        self._correction = correction

    @cached_property
    def sought(self) -> dict[int, Sought]:
        changes = enumerate(Change(**each) for each in self._correction.changes)
        return {number: Sought(change) for number, change in changes if change.is_sought}

    def citers(self, session: Session) -> list[Subject]:
        until, since = self._correction.cited_until, self._correction.since
        cited = citing(session, SEEING_ALL, self._correction.subject_id)
        # When a correction is taken back, whatever cites the version before it is right again.
        return [item for item, version in cited if version == until or (version < until and not since)]

    def may_be_in(self, texts: Iterable[Text]) -> bool:
        return any(sought.may_be_in(text) for text in texts for sought in self.sought.values())

    def repeat_in(self, texts: Iterable[Text], quoted: str | None = None) -> Repeat | None:
        """Without the model, which a write does not wait for: the passage marked before, or a near-certain one."""
        certain = None
        for text in texts:
            for number, sought in self.sought.items():
                for candidate in sought.candidates(text, off_topic=quoted is not None):
                    if (quote := excerpt(candidate.quote, MAX_TITLE_CHARS)) == quoted:
                        return number, quote
                    if not certain and candidate.is_near_certain:
                        certain = number, quote
                        if quoted is None:
                            return certain
        return certain

    def judged_repeat_in(self, texts: Iterable[Text], judge: Judge) -> Repeat | None:
        for number, sifting in self._siftings(("", text) for text in texts).items():
            if quote := sifting.judged_quote(judge, _MOST_JUDGED):
                return number, excerpt(quote, MAX_TITLE_CHARS)
        return None

    def repeats_among(self, texts: Iterable[tuple[str, Text]], judge: Judge) -> tuple[dict[str, Repeat], list[str]]:
        """The repeats by item, and the items that the model has yet to read."""
        siftings, repeats, unjudged = self._siftings(texts), dict[str, Repeat](), list[str]()
        for number, sifting in reversed(siftings.items()):
            sifted = sifting.sift(judge, _MOST_JUDGED // len(siftings))
            repeats |= {item_id: (number, excerpt(quote, MAX_TITLE_CHARS)) for item_id, quote in sifted.quotes.items()}
            unjudged += sifted.unjudged
        return repeats, list(dict.fromkeys(unjudged))

    def _siftings(self, texts: Iterable[tuple[str, Text]]) -> dict[int, Sifting]:
        siftings = {number: Sifting(sought) for number, sought in self.sought.items()}
        for item_id, text in texts:
            for sifting in siftings.values():
                sifting.add(item_id, text)
        return siftings

    def mark(self, item: Subject | None, repeat: Repeat | None) -> Mark | None:
        """None for an item that the correction does not touch, whatever it says."""
        correction = self._correction
        if not (item and item.stands) or item.id in (correction.subject_id, correction.successor_id):
            return None
        if (repeat and item.author == correction.spared_author) or (
            correction.since and item.updated_at <= correction.since
        ):
            return None
        change, quote = repeat or (None, None)
        return Mark(
            correction_id=correction.id,
            item_id=item.id,
            version=item.version,
            change=change,
            quote=quote,
            state=STANDING,
        )
