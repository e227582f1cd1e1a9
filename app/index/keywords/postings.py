"""The inverted index, in memory: for each term, the passages that hold it and how often."""

import numpy as np

from app.index.arrays import Array, ranges, run_starts

# Merging stops here, so that no search ever waits long for one.
_FULL_SEGMENT = 2_000_000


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

    def look_up(self, terms: Array) -> tuple[Array, Array, Array]:
        places = self.terms.searchsorted(terms)
        found = np.flatnonzero(self.terms.take(places, mode="clip") == terms)
        starts = self.bounds[places[found]]
        lengths = self.bounds[places[found] + 1] - starts
        rows = ranges(starts, lengths)
        return np.repeat(found, lengths), self.passages[rows], self.counts[rows]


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

    def look_up(self, terms: Array) -> tuple[Array, Array, Array]:
        """For each posting of these terms: which of them it is, its passage and its count."""
        parts = [segment.look_up(terms) for segment in self._segments] or [(np.zeros(0, np.int32),) * 3]
        which, passages, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
        return which, passages, counts
