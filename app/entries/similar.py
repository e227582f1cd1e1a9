"""Noticing that a new conclusion is about the same thing as an earlier one.

This runs inside every filing of a conclusion, so it cannot afford a search. Each process keeps the words that the
latest conclusions open with, and compares those.
"""

import re
import threading
from collections import defaultdict, deque
from itertools import islice, zip_longest
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import bindparam, case, func, literal_column, select

from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.runtime import Runtime
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.entries.models import Entry, is_current
from app.index.models import IndexedDocument, Removal
from app.index.text.stopwords import ENGLISH
from orbit_formats.dates import WEEKDAYS

_OPENING_CHARS = 160
_DOCUMENTS_READ = 5_000
_KEPT_FOR_A_WORD = 50
_MOST_NAMED = 3
_IDS = [f"id_{number}" for number in range(_MOST_NAMED + 2)]
# Of the words in the shorter opening, or in both titles together.
_SHARED = 0.6
# A bare number is a value, which is what changes. One that is joined to letters, as in INV-2041, is part of a name.
_WORD = re.compile(r"[^\W\d_]+(?:-?\d+)?")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)\b")
_SAYS_NOTHING = ENGLISH.union(
    WEEKDAYS,
    "january february march april may june july august september october november december jan feb mar apr jun jul aug "
    "sep sept oct nov dec st nd rd th now new latest current today update updated change changed revised correction "
    "corrected moved no not longer per".split(),
)

_DOCUMENT = IndexedDocument
_IS_CONCLUSION = _DOCUMENT.trust == literal_column("'conclusion'")
# Other documents are read too, without their text, so that the last key moves past them.
_FILED_SINCE = Prepared(
    select(
        *(_DOCUMENT.key, _DOCUMENT.id, _DOCUMENT.project, _DOCUMENT.title),
        case((_IS_CONCLUSION, func.substr(_DOCUMENT.text, 1, _OPENING_CHARS))).label("opening"),
    )
    .where(_DOCUMENT.key > bindparam("after"))
    .order_by(_DOCUMENT.key.desc())
    .limit(_DOCUMENTS_READ)
)
# A removal without an id says that rows were changed in place, as when a project is renamed.
_REMOVED_SINCE = Prepared(
    select(func.max(Removal.key).label("last"), (func.count() - func.count(Removal.id)).label("in_place")).where(
        Removal.key > bindparam("after")
    )
)
_STANDING = Prepared(
    select(Entry.id, Entry.title, Entry.project, Entry.trust).where(
        Entry.id.in_([bindparam(name) for name in _IDS]), is_current(bindparam("now"))
    )
)


class Similar(BaseModel):
    id: str
    title: str
    hint: str = "If your result outdates this one, file it again with this id as supersedes."


class Subject(NamedTuple):
    """As hashes, so that no word of a purged text stays in memory."""

    title: frozenset[int]
    opening: frozenset[int]

    @classmethod
    def of(cls, title: str, text: str) -> "Subject":
        in_title = _words(title[:_OPENING_CHARS])
        return cls(in_title, in_title | _words(text[:_OPENING_CHARS]))

    def is_also(self, other: "Subject") -> bool:
        """If each title has a word that the other text lacks, as with two clients' prices, the subjects differ."""
        if not (self.title <= other.opening or other.title <= self.opening):
            return False
        if len(self.title) > 1 and self.title == other.title:
            return True
        return len(self.opening & other.opening) >= _SHARED * min(len(self.opening), len(other.opening))


def _words(text: str) -> frozenset[int]:
    telling = " ".join([word for word in _WORD.findall(text.lower()) if word not in _SAYS_NOTHING])
    return frozenset(map(hash, _ENDING.sub("", telling).split()))


class Conclusions:
    """Get it with `runtime.component(Conclusions)`, first outside a transaction. On Postgres, one that commits after a
    later one was read is missed, which costs only a hint."""

    def __init__(self, runtime: Runtime) -> None:
        self._guard, self._last_key, self._last_removal = threading.Lock(), 0, 0
        self._by_title_word: defaultdict[tuple[str, int], deque[tuple[int, str, Subject]]] = defaultdict(
            lambda: deque(maxlen=_KEPT_FOR_A_WORD)
        )
        self._keys: dict[str, int] = {}
        # The next catch-up reads what was just filed, whose words are known by then.
        self._just_filed: dict[int, Subject] = {}
        with runtime.database.read() as session:
            self._catch_up(session)

    def _subject_of(self, title: str, text: str) -> Subject:
        key = hash((title, text[:_OPENING_CHARS]))
        subject = self._just_filed.get(key) or Subject.of(title, text)
        self._just_filed = {key: subject}
        return subject

    def like(self, session: Session, project: str, title: str, text: str) -> list[str]:
        """Newest first. Call it before the transaction has written to the index, as that may be rolled back."""
        with self._guard:
            self._catch_up(session)
            subject = self._subject_of(title, text)
            found: dict[str, int] = {}
            for word in subject.title:
                earlier = self._by_title_word.get((project, word), ())
                same = ((id, key) for key, id, other in earlier if self._keys[id] == key and subject.is_also(other))
                found.update(islice(same, len(_IDS)))
                if len(found) >= len(_IDS):
                    break
        return sorted(found, key=found.__getitem__, reverse=True)[: len(_IDS)]

    def _catch_up(self, session: Session) -> None:
        [removed] = _REMOVED_SINCE.rows(session, after=self._last_removal)
        self._last_removal = removed.last or self._last_removal
        if removed.in_place:
            self._last_key = 0
            self._by_title_word.clear()
        for key, id, project, title, opening in reversed(_FILED_SINCE.rows(session, after=self._last_key)):
            self._last_key = key
            if opening and id.startswith("ent_"):
                self._keys[id], subject = key, self._subject_of(title, opening)
                for word in subject.title:
                    self._by_title_word[project, word].appendleft((key, id, subject))


def still_standing(session: Session, project: str, ids: list[str]) -> list[Similar]:
    if not ids:
        return []
    rows = {row.id: row for row in _STANDING.rows(session, now=session.now, **dict(zip_longest(_IDS, ids)))}
    found = (rows[id] for id in ids if id in rows and (rows[id].project, rows[id].trust) == (project, "conclusion"))
    return [Similar(id=row.id, title=excerpt(row.title, MAX_TITLE_CHARS)) for row in islice(found, _MOST_NAMED)]
