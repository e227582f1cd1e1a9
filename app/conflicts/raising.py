"""Putting conflicts in the Inbox: one item for each two sides, and never a flood."""

import hashlib
import re
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select

from app.conflicts.candidates import is_meant_for
from app.conflicts.checking import Finding
from app.conflicts.detector.rules import Clash
from app.conflicts.detector.tokens import tokenise
from app.conflicts.detector.values import Value
from app.conflicts.disputes import CHECK
from app.conflicts.models import KIND, NOTED, UNSETTLED, Dispute
from app.conflicts.sides import TRUST_LEVELS, Side, hold, is_correction
from app.core.arguments.slugs import OWNER
from app.core.background.jobs import enqueue
from app.core.principal import ORBIT
from app.core.storage.models import Job
from app.core.storage.session import Session
from app.inbox.models import InboxItem
from app.inbox.service import NewItem, open_item

_ITEMS_PER_SUBJECT, _PAIRS_PER_ITEM, _OPEN_PER_SERIES, _NOTED_PER_CHECK = 3, 5, 3, 50
_BINDING = TRUST_LEVELS.index("authoritative")
_SAME_DAY = timedelta(hours=12)
_REPORT_TITLE = re.compile(
    r"\b(?:daily|nightly|hourly|weekly|monthly|digest|report|status|metrics|today|week \d|day \d|\d{4}-\d\d-\d\d"
    r"|\d\d? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"[a-z]* \d)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Pair:
    """Two sentences, the right way round."""

    new: Side
    existing: Side
    clash: Clash

    @property
    def fingerprint(self) -> str:
        said = (self.new.id, self.clash.new.sentence), (self.existing.id, self.clash.existing.sentence)
        return _hash(sorted(said))

    @property
    def series(self) -> str:
        return _hash([self.new.author, self.clash.existing.sentence, sorted(self.clash.new.terms)])

    @property
    def is_from_a_report(self) -> bool:
        return not self.new.waiting and _is_a_report(self.new, self.clash.new.sentence)

    @property
    def is_a_new_figure(self) -> bool:
        """A report is expected to differ from its author's last, and from anybody's of another day."""
        new, existing = self.new, self.existing
        if not self.is_from_a_report or existing.rank == _BINDING:
            return False
        another_day = abs(new.created_at - existing.created_at) > _SAME_DAY or _days(new) != _days(existing)
        is_also_one = _is_a_report(existing, self.clash.existing.sentence)
        return existing.author == new.author != OWNER or (is_also_one and another_day)


def _is_a_report(side: Side, sentence: str) -> bool:
    """One of a run of reports. An entry without a title has its first sentence for one, which says nothing."""
    is_titled = side.kind not in ("decision", "knowledge") and sentence not in side.title
    return is_titled and bool(_REPORT_TITLE.search(side.title))


def _days(report: Side) -> list[Value]:
    return [token.value for token in tokenise(report.title) if token.value]


def _hash(parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=16).hexdigest()


def raise_conflicts(session: Session, checked: Side, findings: list[Finding]) -> None:
    sides = [checked, *(finding.existing for finding in findings)]
    if hold(session, *(side.id for side in sides)) != {side.id: side.stamp for side in sides}:
        enqueue(session, CHECK, checked.id)
        return
    queued = select(Job.subject_id).where(Job.kind == CHECK, Job.subject_id.in_([side.id for side in sides[1:]]))
    raised, noted, unchecked = 0, 0, set(session.scalars(queued))
    for finding in findings:
        pairs = [_oriented(checked, finding.existing, each) for each in finding.clashes]
        new, existing = pairs[0].new, pairs[0].existing
        # Its own check is still to come, and is not held to this one's number of items.
        if new.id in unchecked:
            continue
        if not (_can_conflict(session, new, existing) and (pairs := _unsettled(session, pairs))):
            continue
        if raised < _ITEMS_PER_SUBJECT and _needs_the_owner(session, new, existing):
            raised += 1
            _open(session, pairs, listed=True)
        elif noted < _NOTED_PER_CHECK:
            noted += 1
            _open(session, pairs, listed=False)


def _oriented(checked: Side, other: Side, clash: Clash) -> _Pair:
    """The same whichever happened to be checked first. What agents are not given yet is always the new side."""
    is_served = not (checked.held_back or (checked.is_decision and checked.waiting))
    if is_served and other.answers_to(checked):
        return _Pair(other, checked, clash.reversed())
    return _Pair(checked, other, clash)


def _can_conflict(session: Session, new: Side, existing: Side) -> bool:
    if existing.id == new.supersedes or new.id == existing.supersedes:
        return False
    if existing.rank == _BINDING:
        return new.is_decision or new.rank == _BINDING or is_meant_for(session, existing, new)
    # An author may think again, but does not take back a conclusion by a guess.
    return new.author != existing.author or (new.rank < existing.rank and new.is_later_than(existing))


def _needs_the_owner(session: Session, new: Side, existing: Side) -> bool:
    if existing.trust == "exploratory":
        return False
    overruled = new.rank < existing.rank == _BINDING and existing.is_later_than(new)
    # The owner needs no asking about a guess, and what a correction outdates has an Inbox item of its own.
    # A conflict that was put to them already stays with them when they edit their side and it still differs.
    if overruled and ((new.trust == "exploratory" and existing.author == OWNER) or is_correction(session, existing)):
        raised = select(InboxItem.id).filter_by(kind=KIND, subject_id=new.id, needs_action=True, state="replaced")
        if session.scalar(raised.limit(1)) is None:
            return False
    waiting = _disputes(session, (Dispute.new_id == new.id) & (InboxItem.state == "open"))
    return len(waiting) < _ITEMS_PER_SUBJECT


def _unsettled(session: Session, pairs: list[_Pair]) -> list[_Pair]:
    """Without those that the owner has kept, and none if these two sides are disputed already."""
    new, existing = pairs[0].new, pairs[0].existing
    ids = new.id, existing.id
    between = _disputes(session, Dispute.new_id.in_(ids) & Dispute.existing_id.in_(ids))
    if any(item.state in UNSETTLED for _, item in between):
        return []
    pairs = [pair for pair in pairs if not pair.is_a_new_figure]
    kept = {each for dispute, item in between if item.resolution == "keep_both" for each in dispute.fingerprints}
    accepted = (Dispute.existing_id == existing.id) & (InboxItem.resolution == "keep_both")
    kept_series = set(session.scalars(select(Dispute.series).join(InboxItem).where(accepted)))
    return [
        pair
        for pair in pairs
        if pair.fingerprint not in kept and not (pair.is_from_a_report and pair.series in kept_series)
    ]


def _disputes(session: Session, condition: ColumnElement[bool]) -> list[tuple[Dispute, InboxItem]]:
    found = select(Dispute, InboxItem).join(InboxItem).where(condition).order_by(Dispute.new_id)
    return [(dispute, item) for dispute, item in session.execute(found)]


def _open(session: Session, pairs: list[_Pair], *, listed: bool) -> None:
    first, *more = pairs[:_PAIRS_PER_ITEM]
    new, existing, clash = first.new, first.existing, first.clash
    count = 1 + (_make_room(session, first) if listed else 0)
    detail = {
        "new": new.provenance() | {"statement": clash.new.sentence, "differs": clash.words[1]},
        "existing": existing.provenance() | {"statement": clash.existing.sentence, "differs": clash.words[0]},
        "difference": clash.difference,
        "reason": clash.reason,
        "more": [
            {"new": each.clash.new.sentence, "existing": each.clash.existing.sentence, "reason": each.clash.reason}
            for each in more
        ],
    }
    # The title is copied to the feed under the new side's id, so purging the other side would miss it.
    title, agent_id = f"Disputed: {clash.new.sentence}", None if new.author == OWNER else new.author
    item_id = open_item(
        session, ORBIT, NewItem(KIND, new.id, title, new.version, agent_id, new.project, listed, detail), times=count
    )
    if not listed:
        item = session.get_one(InboxItem, item_id)
        item.state, item.group = NOTED, None
    session.add(
        Dispute(
            item_id=item_id,
            new_id=new.id,
            existing_id=existing.id,
            new_project=new.project,
            existing_project=existing.project,
            held_back=new.held_back,
            fingerprints=[pair.fingerprint for pair in pairs],
            series=first.series,
        )
    )


def _make_room(session: Session, pair: _Pair) -> int:
    """An agent that keeps saying the same has its oldest item give way. Returns how many times that stood for."""
    if pair.new.author == OWNER or pair.new.is_decision or pair.new.waiting:
        return 0
    same = (Dispute.existing_id == pair.existing.id) & (Dispute.series == pair.series) & (InboxItem.state == "open")
    earlier = [item for _, item in _disputes(session, same)]
    room = 1 if pair.is_from_a_report else _OPEN_PER_SERIES
    leaving = earlier[: max(len(earlier) + 1 - room, 0)]
    for item in leaving:
        item.state, item.group = "replaced", None
        session.execute(delete(Dispute).filter_by(item_id=item.id))
    return sum(item.count for item in leaving)
