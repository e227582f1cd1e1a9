"""Storing a correction, and taking one back."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime

from sqlalchemy import select, update

from app.citations.models import STANDING, Correction, Mark
from app.citations.subjects import find_subject
from app.core.background.jobs import enqueue
from app.core.ids import new_id
from app.core.principal import ORBIT, Principal
from app.core.storage.session import Session
from app.corrections.marking import MARK_JOB, uncover
from app.corrections.matching.changes import Change
from app.corrections.matching.tokens import is_same_value
from app.corrections.reporting import hold_corrections, report
from app.corrections.subjects import SEEING_ALL

_MADE = "corrections.made"


@dataclass(frozen=True)
class Wrong:
    """The version of an entry or decision that the owner corrects."""

    subject_id: str
    version: int
    project: str | None
    scope: str | None = None
    # False for a version that only waited for review.
    was_served: bool = True


def record(
    session: Session,
    by: Principal,
    wrong: Wrong,
    how: str,
    changes: list[Change],
    *,
    successor_id: str | None = None,
    spared_author: str | None = None,
) -> None:
    """The marks are set by a job, so that the owner does not wait for them."""
    if not changes:
        return
    hold_corrections(session)
    subject = find_subject(session, SEEING_ALL, wrong.subject_id)
    correction = Correction(
        id=new_id("cor"),
        subject_id=wrong.subject_id,
        version=wrong.version,
        how=how,
        ended_it=not (subject and subject.stands),
        task_ids=[],
        successor_id=successor_id,
        project=wrong.project,
        scope=wrong.scope,
        changes=[asdict(change) for change in changes],
        cited_until=wrong.version if wrong.was_served else 0,
        since=_follow_earlier(session, by, wrong.subject_id, changes),
        spared_author=spared_author,
        state=STANDING,
        created_at=session.now,
    )
    session.add(correction)
    session.flush()
    made_here(session).append(correction)
    enqueue(session, MARK_JOB, correction.id)


def made_here(session: Session) -> list[Correction]:
    """By this transaction."""
    made: list[Correction] = session.info.setdefault(_MADE, [])
    return made


def corrections_of(session: Session, subject_id: str | None) -> list[Correction]:
    return list(
        session.scalars(select(Correction).filter_by(subject_id=subject_id).where(Correction.state != "undone"))
    )


def take_back(session: Session, by: Principal, correction: Correction) -> None:
    hold_corrections(session)
    correction.state = "undone"
    end_marks(session, correction, "undone")
    report(session, by, correction)
    # By the job, since this transaction may go on to take back the corrections that this one covered.
    enqueue(session, MARK_JOB, correction.id)


def end_marks(session: Session, correction: Correction, state: str) -> None:
    session.execute(update(Mark).filter_by(correction_id=correction.id, state=STANDING).values(state=state))


def _follow_earlier(session: Session, by: Principal, subject_id: str, changes: list[Change]) -> datetime | None:
    """Bring earlier corrections of these statements up to date. Returns the time of one that this only takes back."""
    about_it = (Correction.subject_id == subject_id) | (Correction.successor_id == subject_id)
    reversed_at = None
    for earlier in session.scalars(select(Correction).where(about_it, Correction.state != "undone")).all():
        before = [Change(**each) for each in earlier.changes]
        undone = [number for number, each in enumerate(before) if any(_reverses(later, each) for later in changes)]
        if before and len(undone) == len(before):
            take_back(session, by, earlier)
            if all(any(_reverses(later, each) for each in before) for later in changes):
                reversed_at = earlier.created_at
            continue
        updated = [_updated(each, changes) for each in before]
        earlier.changes = [
            asdict(replace(each, is_sought=each.is_sought and number not in undone))
            for number, each in enumerate(updated)
        ]
        if undone:
            marks = update(Mark).filter_by(correction_id=earlier.id, state=STANDING).where(Mark.change.in_(undone))
            session.execute(marks.values(state="undone"))
            report(session, by, earlier)
            uncover(session, earlier)
        elif updated != before:
            report(session, ORBIT, earlier)
    return reversed_at


def _reverses(later: Change, earlier: Change) -> bool:
    return later.now == earlier.was or (is_same_value(later.old, earlier.new) and is_same_value(later.new, earlier.old))


def _updated(earlier: Change, changes: list[Change]) -> Change:
    for later in sorted(changes, key=lambda each: not is_same_value(each.old, earlier.new)):
        if is_same_value(later.old, earlier.new):
            return replace(earlier, now=later.now, new=later.new)
        if later.was == earlier.now:
            return replace(earlier, now=later.now)
    return earlier
