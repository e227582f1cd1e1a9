"""The inverted index, in memory: for each term, the passages that hold it and how often."""

from collections.abc import Iterable
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from app.index.arrays import Array, run_starts

# Merging stops here, so that no search ever waits long for one.
_FULL_SEGMENT = 2_000_000

# The postings of one term: which of the terms asked for it is, its passages and their counts.
Run = tuple[int, Array, Array]
_NO_RUN: Run = (0, np.zeros(0, np.int32), np.zeros(0, np.uint8))
# A run this many times as long as the passing passages are many is searched for each of them, and not read through.
_WORTH_SEARCHING = 16


class Gathered(NamedTuple):
    """The postings of several terms, one term after another, and within a term by passage."""

    # Where each term's postings begin, and the last one's end.
    bounds: Array
    passages: Array
    counts: Array

    def first(self, terms: int) -> "Gathered":
        end = self.bounds[terms]
        return Gathered(self.bounds[: terms + 1], self.passages[:end], self.counts[:end])

    def merged(self, groups: Iterable[Iterable[int]]) -> "Gathered":
        """Each group of these terms as one term, which in each passage has the highest of their counts."""
        bounds, spans, sizes = self.bounds.tolist(), [], []
        for group in groups:
            spans += (own := [slice(bounds[term], bounds[term + 1]) for term in set(group)])
            sizes.append(sum(span.stop - span.start for span in own))
        # As one number, they need one sort, which has only to merge runs that are in order. A count is one byte.
        starts = np.arange(len(sizes) + 1) << 40
        packed = np.concatenate([self.passages[span] for span in spans]) << 8
        packed |= starts[:-1].repeat(sizes)
        packed |= 255 - np.concatenate([self.counts[span] for span in spans])
        packed.sort(kind="stable")
        packed = packed.take(run_starts(packed >> 8))
        return Gathered(packed.searchsorted(starts), packed >> 8 & 0xFFFFFFFF, 255 - packed.astype(np.uint8))


class _Segment:
    """Postings sorted by term, and within a term by passage."""

    def __init__(self, terms: Array, passages: Array, counts: Array) -> None:
        order = np.argsort(terms, kind="stable")
        terms, self.passages, self.counts = terms[order], passages[order], counts[order]
        starts = run_starts(terms)
        self.terms = terms[starts]
        self.bounds = np.append(starts, len(terms)).astype(np.int32)

    def __len__(self) -> int:
        return len(self.passages)

    def unpacked(self) -> tuple[Array, Array, Array]:
        return np.repeat(self.terms, np.diff(self.bounds)), self.passages, self.counts

    def runs(self, terms: Array) -> list[Run]:
        places = self.terms.searchsorted(terms)
        (found,) = (self.terms.take(places, mode="clip") == terms).nonzero()
        places = places.take(found)
        spans = zip(
            found.tolist(), self.bounds.take(places).tolist(), self.bounds.take(places + 1).tolist(), strict=True
        )
        return [(which, self.passages[start:end], self.counts[start:end]) for which, start, end in spans]


class Postings:
    def __init__(self) -> None:
        self._segments: list[_Segment] = []

    def add(self, terms: Array, passages: Array, counts: Array) -> None:
        """`passages` must not descend, nor come before any that were added earlier."""
        if not len(terms):
            return
        segments = self._segments
        segments.append(_Segment(terms, passages.astype(np.int32), counts))
        while len(segments) > 1 and len(segments[-2]) < min(4 * len(segments[-1]), _FULL_SEGMENT):
            pairs = zip(segments[-2].unpacked(), segments[-1].unpacked(), strict=True)
            segments[-2:] = [_Segment(*(np.concatenate(pair) for pair in pairs))]

    def runs(self, terms: Array) -> list[Run]:
        """Nothing is copied. A term has a run for each segment that holds it."""
        return [run for segment in self._segments for run in segment.runs(terms)]

    def look_up(self, terms: Array, passing: Array) -> Gathered:
        """`passing` says for each passage whether it is wanted."""
        runs = sorted(self.runs(terms), key=itemgetter(0)) or [_NO_RUN]
        longest = _WORTH_SEARCHING * int(np.count_nonzero(passing))
        if longest < len(passing):
            wanted = passing.nonzero()[0].astype(np.int32)
            runs = [_among(run, wanted) if len(run[1]) > longest else run for run in runs]
        which, of_passages, of_counts = zip(*runs, strict=True)
        passages, counts = np.concatenate(of_passages, dtype=np.intp), np.concatenate(of_counts)
        first_runs = np.searchsorted(which, np.arange(len(terms) + 1))
        bounds = np.array([0, *accumulate(map(len, of_passages))]).take(first_runs)
        if not (kept := passing.take(passages)).all():
            (rows,) = kept.nonzero()
            passages, counts, bounds = passages.take(rows), counts.take(rows), rows.searchsorted(bounds)
        return Gathered(bounds, passages, counts)


def _among(run: Run, wanted: Array) -> Run:
    which, passages, counts = run
    places = passages.searchsorted(wanted)
    places = places[passages.take(places, mode="clip") == wanted]
    return which, passages.take(places), counts.take(places)
