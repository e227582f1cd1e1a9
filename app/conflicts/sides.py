"""An entry or a decision, as one side of a conflict."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import select

from app.core.arguments.slugs import OWNER
from app.core.storage.session import Session
from app.decisions.changes import hold_decision
from app.decisions.models import Decision, DecisionVersion
from app.entries.models import Entry, EntryVersion
from app.entries.versions import hold_entry
from app.inbox.service import short_title

TRUST_LEVELS = ("exploratory", "conclusion", "authoritative")


@dataclass(frozen=True)
class Side:
    id: str
    # report, note, knowledge or decision.
    kind: str
    title: str
    version: int
    trust: str
    author: str
    # None for what the whole workspace reads.
    project: str | None
    created_at: datetime
    # Changes whenever anything about it does.
    stamp: int
    # A decision's.
    scope: str | None = None
    # A proposal, or a version that is held back.
    waiting: bool = False
    held_back: bool = False
    supersedes: str | None = None

    @property
    def is_decision(self) -> bool:
        return self.kind == "decision"

    @property
    def rank(self) -> int:
        """Whoever made an open decision, it binds as knowledge does."""
        return TRUST_LEVELS.index("authoritative" if self.is_decision and not self.waiting else self.trust)

    def answers_to(self, other: "Side") -> bool:
        """Whether this is the new side of a conflict between them: the less trusted, or of equals the later."""
        if self.rank != other.rank:
            return self.rank < other.rank
        return self.is_later_than(other)

    def is_later_than(self, other: "Side") -> bool:
        # After its prefix, an id sorts by when it was made.
        return (self.created_at, self.id[4:]) > (other.created_at, other.id[4:])

    def provenance(self) -> dict[str, Any]:
        shown = ("id", "kind", "title", "version", "trust", "author", "project", "scope", "held_back")
        return {name: getattr(self, name) for name in shown} | {"created_at": self.created_at.isoformat()}


def is_decision(subject_id: str) -> bool:
    return subject_id.startswith("dec_")


def hold(session: Session, *subject_ids: str) -> dict[str, int | None]:
    """Lock these, always in the same order, and give the stamp of each."""
    stamps: dict[str, int | None] = {}
    for subject_id in sorted(subject_ids):
        if is_decision(subject_id):
            stamps[subject_id] = decision.version if (decision := hold_decision(session, subject_id)) else None
        else:
            stamps[subject_id] = entry.revision if (entry := hold_entry(session, subject_id)) else None
    return stamps


def sides_of(session: Session, subject_id: str) -> list[Side]:
    """Nothing if it no longer stands. A version that is held back comes before the one that is served."""
    if is_decision(subject_id):
        decision = session.get(Decision, subject_id)
        stands = decision and decision.status_at(session.now) in ("open", "proposed")
        return [_of_decision(decision)] if decision and stands else []
    entry = session.get(Entry, subject_id)
    if entry is None or entry.status_at(session.now) != "active":
        return []
    numbers = dict.fromkeys([entry.latest_version, entry.version] if entry.pending_review else [entry.version])
    return [_of_entry(session, entry, number) for number in numbers]


def standing_side(session: Session, subject_id: str) -> Side | None:
    """What agents are given of it, if anything."""
    sides = sides_of(session, subject_id)
    return sides[-1] if sides and not (sides[-1].is_decision and sides[-1].waiting) else None


def text_of(session: Session, side: Side) -> str:
    """Empty if it has been purged meanwhile. A decision's rationale may tell of what it overrules, so is left out."""
    if side.is_decision:
        return session.get_one(Decision, side.id).text
    return session.scalar(select(EntryVersion.content).filter_by(entry_id=side.id, version=side.version)) or ""


def is_correction(session: Session, side: Side) -> bool:
    """Whether it took the place of another text."""
    if side.is_decision:
        wordings = select(DecisionVersion.text).filter_by(decision_id=side.id).distinct()
        return bool(side.supersedes) or len(session.scalars(wordings.limit(2)).all()) > 1
    served = select(EntryVersion.content).filter_by(entry_id=side.id, version=side.version).correlate(None)
    replaces = (EntryVersion.content != served.scalar_subquery()) | EntryVersion.supersedes.is_not(None)
    versions = select(EntryVersion.version).filter_by(entry_id=side.id, state="accepted")
    return session.scalar(versions.where(replaces).limit(1)) is not None


def _of_decision(decision: Decision) -> Side:
    by_owner = decision.source == OWNER
    return Side(
        decision.id,
        "decision",
        short_title(decision.text),
        decision.version,
        "authoritative" if by_owner else "conclusion",
        OWNER if by_owner else decision.author,
        decision.project,
        decision.updated_at,
        decision.version,
        scope=decision.scope,
        waiting=decision.status == "proposed",
        supersedes=decision.supersedes,
    )


def _of_entry(session: Session, entry: Entry, number: int) -> Side:
    held_back, waiting = number != entry.version, entry.pending_review and number == entry.latest_version
    # Only a version that waits can differ from its entry, or still be about to replace another.
    version = session.get_one(EntryVersion, (entry.id, number)) if waiting else None
    return Side(
        entry.id,
        version.kind if version else entry.shown_kind,
        (version or entry).title,
        number,
        (version or entry).trust,
        (version or entry).author,
        entry.shown_project,
        version.created_at if version else entry.updated_at,
        entry.revision,
        waiting=waiting,
        held_back=held_back,
        supersedes=version.supersedes if version else None,
    )
