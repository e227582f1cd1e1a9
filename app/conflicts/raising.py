"""Putting conflicts in the Inbox: one item for each two sides, and never a flood."""

import hashlib
import re
from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, select

from app.conflicts.checking import Finding
from app.conflicts.detector.rules import Clash
from app.conflicts.disputes import CHECK
from app.conflicts.models import KIND, Dispute
from app.conflicts.sides import Side, hold
from app.core.arguments.slugs import OWNER
from app.core.background.jobs import enqueue
from app.core.principal import ORBIT
from app.core.storage.session import Session
from app.inbox.models import InboxItem
from app.inbox.service import NewItem, open_item

_ITEMS_PER_SUBJECT, _PAIRS_PER_ITEM, _OPEN_PER_SERIES = 3, 5, 3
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
        """One of a run of reports. An entry without a title has its first sentence for one, which says nothing."""
        if self.new.kind in ("decision", "knowledge") or self.new.waiting:
            return False
        return self.clash.new.sentence not in self.new.title and bool(_REPORT_TITLE.search(self.new.title))


def _hash(parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=16).hexdigest()


def raise_conflicts(session: Session, checked: Side, findings: list[Finding]) -> None:
    sides = [checked, *(finding.existing for finding in findings)]
    if hold(session, *(side.id for side in sides)) != {side.id: side.stamp for side in sides}:
        enqueue(session, CHECK, checked.id)
        return
    for finding in findings:
        if pairs := _unsettled(session, [_oriented(checked, finding.existing, each) for each in finding.clashes]):
            _open(session, pairs[:_PAIRS_PER_ITEM], [pair.fingerprint for pair in pairs])


def _oriented(checked: Side, other: Side, clash: Clash) -> _Pair:
    """Of two that answer to each other the later is the new one, whichever happened to be checked first."""
    if other.is_later_than(checked) and other.answers_to(checked) and not checked.waiting:
        return _Pair(other, checked, clash.reversed())
    return _Pair(checked, other, clash)


def _unsettled(session: Session, pairs: list[_Pair]) -> list[_Pair]:
    """Without those that the owner has kept, and none if these two sides are in the Inbox already."""
    new, existing = pairs[0].new, pairs[0].existing
    ids = new.id, existing.id
    between = _disputes(session, Dispute.new_id.in_(ids) & Dispute.existing_id.in_(ids))
    waiting = _disputes(session, (Dispute.new_id == new.id) & (InboxItem.state == "open"))
    if len(waiting) >= _ITEMS_PER_SUBJECT or any(item.state == "open" for _, item in between):
        return []
    # An agent's next report is expected to differ from its last, whatever trust it gave that one.
    if existing.author == new.author != OWNER and existing.trust != "authoritative" and not existing.is_decision:
        pairs = [pair for pair in pairs if not pair.is_from_a_report]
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


def _open(session: Session, pairs: list[_Pair], fingerprints: list[str]) -> None:
    first, *more = pairs
    new, existing, clash = first.new, first.existing, first.clash
    count = 1 + _make_room(session, first)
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
    item_id = open_item(session, ORBIT, NewItem(KIND, new.id, title, new.version, agent_id, new.project, detail=detail))
    session.get_one(InboxItem, item_id).count = count
    session.add(
        Dispute(
            item_id=item_id,
            new_id=new.id,
            existing_id=existing.id,
            new_project=new.project,
            existing_project=existing.project,
            held_back=new.held_back,
            fingerprints=fingerprints,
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
