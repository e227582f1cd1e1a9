"""The inverted index, in memory: for each term, the passages that hold it and how often."""

from itertools import accumulate

import numpy as np

from app.index.arrays import Array, run_starts

# Merging stops here, so that no search ever waits long for one.
_FULL_SEGMENT = 2_000_000

# The postings of one term: which of the terms asked for it is, its passages and their counts.
Run = tuple[int, Array, Array]
_NO_RUN: Run = (0, np.zeros(0, np.int32), np.zeros(0, np.int32))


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

    def look_up(self, terms: Array, passing: Array) -> tuple[Array, Array, Array]:
        """For each posting of these terms in a passing passage: which term it is, its passage and its count."""
        which, of_passages, of_counts = zip(*self.runs(terms) or [_NO_RUN], strict=True)
        passages, counts = np.concatenate(of_passages, dtype=np.intp), np.concatenate(of_counts)
        bounds = np.array([0, *accumulate(map(len, of_passages))])
        if not (kept := passing.take(passages)).all():
            (rows,) = kept.nonzero()
            passages, counts, bounds = passages.take(rows), counts.take(rows), rows.searchsorted(bounds)
        return np.array(which).repeat(bounds[1:] - bounds[:-1]), passages, counts
