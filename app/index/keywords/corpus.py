"""Documents by slot, and their passages numbered in one sequence. What is forgotten keeps its place."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from app.index.arrays import Array, Growing
from app.index.keywords.catalog import Catalog
from app.index.keywords.postings import Postings
from app.index.text.analysis import PASSAGE, POSTING
from app.index.text.likeness import SKETCH_BYTES

# In terms: about ten megabytes.
_TOLERATED_WASTE = 2_000_000


class Corpus:
    def __init__(self) -> None:
        self.catalog, self.postings = Catalog(), Postings()
        self.first_passage, self.passage_count, self.length = Growing(np.intp), Growing(np.intp), Growing(np.float32)
        self.sketches = Growing(np.uint8, SKETCH_BYTES)
        self.passages, self.slot_of, self.passage_length = Growing(PASSAGE), Growing(np.intp), Growing(np.float32)

    def add(self, rows: Sequence[Any]) -> None:
        passages = np.frombuffer(b"".join(row.passages for row in rows), PASSAGE)
        postings = np.frombuffer(b"".join(row.postings for row in rows), POSTING)
        counts = np.array([len(row.passages) // PASSAGE.itemsize for row in rows])
        starts = np.cumsum(counts) - counts
        firsts = starts + len(self.passages)
        offsets = np.repeat(firsts, [len(row.postings) // POSTING.itemsize for row in rows])
        self.postings.add(postings["term"], offsets + postings["passage"], postings["count"])
        self.slot_of.extend(np.repeat(np.arange(len(rows)) + len(self.first_passage), counts))
        self.passages.extend(passages)
        self.passage_length.extend(passages["terms"])
        self.first_passage.extend(firsts)
        self.passage_count.extend(counts)
        self.length.extend(np.add.reduceat(passages["terms"], starts, dtype=np.float32))
        self.sketches.extend(np.frombuffer(b"".join(row.sketch for row in rows), np.uint8).reshape(-1, SKETCH_BYTES))
        self.catalog.add(rows)

    def best_of_each(self, by_passage: Array) -> Array:
        """By slot, the highest of its passages' scores, which are not negative."""
        by_slot, (scored,) = np.zeros(len(self.first_passage)), (by_passage > 0).nonzero()
        np.maximum.at(by_slot, self.slot_of.view.take(scored), by_passage.take(scored))
        return by_slot

    def is_mostly_waste(self) -> bool:
        current = self.length.view.sum(where=self.catalog.current())
        return bool(self.length.view.sum() > 2 * current + _TOLERATED_WASTE)
