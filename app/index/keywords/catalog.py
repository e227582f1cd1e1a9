"""What the filters ask about each document, in columns. A document's place in them is its slot."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, get_args

import numpy as np

from app.core.arguments.fields import Trust
from app.index.arrays import Array, Growing, run_starts
from app.index.schemas import PART_MARK, Filters
from app.index.text.tags import names_and_parents, tag_names

TRUST_LEVELS: tuple[str, ...] = get_args(Trust)
_QUICKER_ONE_BY_ONE = 16


class _Labels:
    """A column of few different strings."""

    def __init__(self) -> None:
        self._codes: dict[str | None, int] = {}
        self._column = Growing(np.int32)

    def extend(self, labels: Iterable[str | None]) -> None:
        self._column.extend([self._codes.setdefault(label, len(self._codes)) for label in labels])

    def among(self, labels: Iterable[str | None]) -> Array:
        codes = [self._codes[label] for label in labels if label in self._codes]
        if len(codes) > _QUICKER_ONE_BY_ONE:
            return np.isin(self._column.view, codes)
        found = np.zeros(len(self._column), bool)
        for code in codes:
            found |= self._column.view == code
        return found

    def at(self, slots: Array) -> list[str | None]:
        labels = list(self._codes)
        return [labels[code] for code in self._column.view.take(slots).tolist()]

    def where(self, test: Callable[[str | None], bool]) -> Array:
        return self.among(filter(test, self._codes))


class Catalog:
    def __init__(self) -> None:
        self.ids: list[str] = []
        self.slots: dict[str, int] = {}
        self.keys, self.trust, self.created = Growing(np.int64), Growing(np.int8), Growing(np.float64)
        # A document that was removed or replaced has expired for ever.
        self._expires = Growing(np.float64)
        self._labels = {name: _Labels() for name in ("project", "audience", "kind", "author")}
        self._tagged: defaultdict[str, list[int]] = defaultdict(list)
        self.is_part = Growing(bool)
        # The slot of the document that a slot is a part of, or its own. -1 until that document comes.
        self.wholes = Growing(np.intp)
        self._parts: defaultdict[str, set[int]] = defaultdict(set)

    def add(self, rows: Sequence[Any]) -> None:
        self.keys.extend([row.key for row in rows])
        self.trust.extend([TRUST_LEVELS.index(row.trust) for row in rows])
        self.created.extend([row.created_at.timestamp() for row in rows])
        self._expires.extend([row.expires_at.timestamp() if row.expires_at else math.inf for row in rows])
        for name, labels in self._labels.items():
            labels.extend(getattr(row, name) for row in rows)
        self.is_part.extend([PART_MARK in row.id for row in rows])
        self.wholes.extend([-1] * len(rows))
        for slot, row in enumerate(rows, len(self.ids)):
            self.forget(row.id)
            self.ids.append(row.id)
            self.slots[row.id] = slot
            for tag in row.tags:
                for name in names_and_parents(tag):
                    self._tagged[name].append(slot)
            whole, is_part, _ = row.id.partition(PART_MARK)
            self.wholes.view[slot] = self.slots.get(whole, -1)
            if is_part:
                self._parts[whole].add(slot)
            elif whole in self._parts:
                self.wholes.view[list(self._parts[whole])] = slot

    def forget(self, id: str) -> None:
        if id in self.slots:
            self._expires.view[slot := self.slots.pop(id)] = -math.inf
            self._parts.get(id.partition(PART_MARK)[0], set()).discard(slot)

    def best_parts(self, slots: Array, scores: Array) -> Array:
        """The places in `slots` that are left when each document keeps only its best part."""
        if not self.is_part.view.take(slots).any():
            return np.arange(len(slots))
        wholes = self.wholes.view.take(slots)
        order = np.lexsort((-scores, wholes))
        return order.take(run_starts(wholes.take(order)))

    def projects_of(self, slots: Array) -> list[str | None]:
        return self._labels["project"].at(slots)

    def tag_counts(self, passes: Array) -> Counter[str]:
        passing = set(passes.nonzero()[0].tolist())
        return +Counter({name: len(passing.intersection(slots)) for name, slots in self._tagged.items()})

    def current(self) -> Array:
        return self._expires.view > -math.inf

    def passing(self, filters: Filters, now: datetime) -> Array:
        """For each slot, whether its document is current and passes."""
        passes = self._expires.view > now.timestamp()
        if filters.seen_by and filters.seen_by.limited:
            passes &= self._labels["project"].where(filters.seen_by.sees)
        if filters.projects is not None:
            addressed = filters.addressed_from_anywhere and ~self._labels["audience"].among([None])
            passes &= self._labels["project"].among((*filters.projects, None)) | addressed
        if filters.without_projects:
            passes &= ~self._labels["project"].among(filters.without_projects)
        if filters.audiences is not None:
            passes &= self._labels["audience"].among((*filters.audiences, None))
        if filters.decisions_for_project:
            unaddressed = self._labels["kind"].among(["decision"]) & self._labels["audience"].among([None])
            passes &= ~unaddressed | self._labels["project"].among((filters.decisions_for_project, None))
        if filters.kinds is not None:
            passes &= self._labels["kind"].among(filters.kinds)
        if filters.author:
            passes &= self._labels["author"].among([filters.author])
        if filters.min_trust:
            passes &= self.trust.view >= TRUST_LEVELS.index(filters.min_trust)
        if filters.since:
            passes &= self.created.view >= filters.since.timestamp()
        if filters.until:
            passes &= self.created.view <= filters.until.timestamp()
        for name in (name for tag in filters.tags for name in tag_names(tag)):
            tagged = np.zeros(len(passes), bool)
            tagged[self._tagged.get(name, [])] = True
            passes &= tagged
        if filters.ids is not None:
            named = np.zeros(len(passes), bool)
            named[[self.slots[id] for id in filters.ids if id in self.slots]] = True
            passes &= named
        if self._parts:
            (parts,) = self.is_part.view.nonzero()
            wholes = self.wholes.view.take(parts)
            passes[parts] = (self._expires.view.take(parts) > -math.inf) & (wholes >= 0) & passes.take(wholes)
        return passes
