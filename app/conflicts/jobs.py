import math

from sqlalchemy import select

from app.conflicts import disputes
from app.conflicts.candidates import Candidates, scope_of
from app.conflicts.checking import find_conflicts
from app.conflicts.disputes import CHECK, withdraw
from app.conflicts.false_claims import hold_rewording
from app.conflicts.judging import Judge
from app.conflicts.known import read_claims
from app.conflicts.models import UNSETTLED, Dispute
from app.conflicts.raising import raise_conflicts
from app.conflicts.sides import hold, is_decision, sides_of
from app.core.background.jobs import NotYet, enqueue, job
from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.decisions.models import Decision
from app.decisions.service import has_status
from app.entries.models import Entry
from app.entries.models import has_status as entry_has_status
from app.events import DecisionChanged, DecisionFiled, EntryChanged, EntryFiled, Purged
from app.inbox.models import InboxItem
from app.index.ranking.query import LiveIndex

_STANDING = ("active", "open", "proposed")
QUESTIONS, MOST_EMBEDDED = 24, 500


@job(CHECK, indexing=True)
def check_for_conflicts(runtime: Runtime, subject_id: str) -> None:
    if not is_decision(subject_id):
        hold_rewording(runtime, subject_id)
    with runtime.database.read() as session:
        live, sides = runtime.component(LiveIndex), sides_of(session, subject_id)
        checks = [(side, Candidates(session, live, scope_of(session, side), side)) for side in sides]
    for side, candidates in checks:
        if not candidates:
            continue
        judge = Judge(runtime, QUESTIONS, MOST_EMBEDDED, math.inf)
        findings = find_conflicts(runtime, read_claims(runtime, side), candidates, judge)
        if judge.problem and runtime.stopping.is_set():
            raise NotYet
        if findings:
            runtime.write(raise_conflicts, side, findings)


def check_later(session: Session, event: EntryFiled | EntryChanged | DecisionFiled | DecisionChanged) -> None:
    assert event.subject_id
    if isinstance(event, EntryChanged | DecisionChanged) or event.version > 1:
        disputes.withdraw(session, event.subject_id)
    if isinstance(event, EntryFiled) or event.status in _STANDING:
        enqueue(session, disputes.CHECK, event.subject_id)


def erase_conflicts(session: Session, purged: Purged) -> None:
    assert purged.subject_id
    disputes.erase(session, purged.subject_id)


@sweep(seconds=60)
def withdraw_expired_conflicts(runtime: Runtime) -> None:
    """A decision or an entry expires without being changed, so no listener hears of it."""
    with runtime.database.read() as session:
        waiting = select(Dispute).join(InboxItem).where(InboxItem.state.in_(UNSETTLED)).subquery()
        sides = select(waiting.c.new_id).union(select(waiting.c.existing_id))
        decisions = select(Decision.id).where(has_status(session, "expired"), Decision.id.in_(sides))
        entries = select(Entry.id).where(entry_has_status("expired", session.now), Entry.id.in_(sides))
        expired = [*session.scalars(decisions), *session.scalars(entries)]
    for subject_id in expired:
        with runtime.database.write() as session:
            hold(session, subject_id)
            withdraw(session, subject_id)
