"""Setting a correction's marks, and clearing them as their items are brought up to date."""

from functools import partial

from sqlalchemy import bindparam, exists, select

from app.citations.marks import outdated
from app.citations.models import STANDING, Correction, Mark
from app.citations.subjects import Subject, find_subject
from app.core.arguments.warnings import warn
from app.core.background.jobs import enqueue, job
from app.core.principal import ORBIT, Owner
from app.core.runtime import Runtime
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.corrections.additions import only_adds_to
from app.corrections.judging import has_a_judge, judge_later, judge_now
from app.corrections.matching.sifting import Judge
from app.corrections.overlap import COVERED, cover
from app.corrections.reporting import hold_corrections, report
from app.corrections.searching import Search
from app.corrections.subjects import SEEING_ALL
from app.corrections.texts import texts_of, texts_that_may_hold
from app.decisions.models import DecisionVersion
from app.entries.models import EntryVersion
from app.events import (
    DecisionChanged,
    DecisionFiled,
    EntryChanged,
    EntryFiled,
    Event,
    FileChanged,
    FileRead,
    FileStored,
    TableChanged,
    TableWritten,
)
from app.files.models import FileVersion
from app.runs.acting import Actor
from app.runs.models import Run
from app.tables.jobs import index_stale_parts
from app.tables.models import Table, TablePart

MARK_JOB, REVIEW_JOB = "mark_outdated", "review_marks"

Written = EntryFiled | DecisionFiled | FileStored | TableWritten
Changed = EntryChanged | DecisionChanged | FileChanged | FileRead | TableChanged

# A larger table is read again by a job, so that a write to it does not wait.
_ROWS_READ_AT_ONCE = 500
_MOST_SINCE_THE_RUN_BEGAN = 10
# The mark of an item that was archived, closed or superseded. It stands again if the item does.
_RETIRED = "retired"
_MAY_STAND = (Mark.state == STANDING) | (Mark.state == _RETIRED)
_CORRECTED = Prepared(select(Mark.correction_id).where(_MAY_STAND, Mark.item_id == bindparam("item")))
_SINCE_THE_RUN_BEGAN = Prepared(
    select(Correction.id)
    .where(Correction.created_at >= select(Run.started_at).where(Run.id == bindparam("run")).scalar_subquery())
    .where(Correction.state == STANDING)
    .order_by(Correction.created_at.desc())
    .limit(_MOST_SINCE_THE_RUN_BEGAN)
)


@job(MARK_JOB, indexing=True)
def mark_outdated(runtime: Runtime, correction_id: str) -> None:
    with runtime.database.read(snapshot=True) as session:
        correction = session.get(Correction, correction_id)
        if correction is None or correction.state == "dismissed":
            return
        stands = correction.state == STANDING
        marks, unjudged = _find_marks(session, correction, partial(judge_now, runtime)) if stands else ([], [])
    if not stands:
        runtime.write(uncover, correction)
    elif marks or unjudged:
        runtime.write(_store_marks, correction_id, marks, unjudged if has_a_judge(runtime) else [])


def _find_marks(session: Session, correction: Correction, judge: Judge) -> tuple[list[Mark], list[str]]:
    search, unjudged = Search(correction), list[str]()
    marks = {item.id: search.mark(item, None) for item in search.citers(session)}
    if spellings := {each for sought in search.sought.values() for each in sought.spellings}:
        repeats, unjudged = search.repeats_among(texts_that_may_hold(session, correction, spellings), judge)
        for item_id, repeat in repeats.items():
            marks[item_id] = search.mark(find_subject(session, SEEING_ALL, item_id), repeat) or marks.get(item_id)
    return list(filter(None, marks.values())), unjudged


def _store_marks(session: Session, correction_id: str, marks: list[Mark], unjudged: list[str]) -> None:
    hold_corrections(session)
    correction = session.get(Correction, correction_id)
    if not (correction and correction.state == STANDING and correction.changes):
        return
    known = set(session.scalars(select(Mark.item_id).filter_by(correction_id=correction_id)))
    for mark in marks:
        # It may have been written again or purged while the texts were being read.
        if mark.item_id not in known and (item := find_subject(session, SEEING_ALL, mark.item_id)) and item.stands:
            session.add(cover(session, correction, mark))
            if item.version != mark.version:
                _review(session, mark, item)
    for item_id in unjudged:
        judge_later(session, correction_id, item_id)
    report(session, ORBIT, correction, has_news=True)


def follow_item(session: Session, event: Written | Changed) -> None:
    item_id = str(event.subject_id)
    is_first = isinstance(event, Written) and event.version == 1
    is_marked = not is_first and _CORRECTED.scalar(session, item=item_id)
    # A run that began before a correction still works from the old value.
    missed = (
        _SINCE_THE_RUN_BEGAN.scalars(session, run=event.run_key) if event.run_key and isinstance(event, Written) else []
    )
    if not (is_marked or missed):
        return
    if _is_slow_to_read(session, item_id):
        enqueue(session, REVIEW_JOB, item_id)
        for correction_id in reversed(missed):
            judge_later(session, correction_id, item_id)
        return
    if is_marked:
        review_marks(session, item_id, by_owner=isinstance(event.by, Owner))
    for correction_id in reversed(missed):
        _mark_late(session, event, session.get_one(Correction, correction_id))


def review_marks(session: Session, item_id: str, *, by_owner: bool = False) -> None:
    if not _CORRECTED.scalar(session, item=item_id):
        return
    hold_corrections(session)
    item = find_subject(session, SEEING_ALL, item_id)
    for mark in session.scalars(select(Mark).filter_by(item_id=item_id).where(_MAY_STAND)).all():
        correction, before = session.get_one(Correction, mark.correction_id), mark.state
        if before == _RETIRED:
            if not (item and item.stands and correction.state == STANDING):
                continue
            if mark.change is not None and mark.change not in Search(correction).sought:
                continue
            mark.state, mark.task_id = STANDING, None
        _review(session, mark, item, by_owner=by_owner)
        if mark.state != before:
            report(session, ORBIT, correction, has_news=mark.state == STANDING)


def uncover(session: Session, undone: Correction) -> None:
    """What other corrections left to this one is theirs to mark now."""
    hold_corrections(session)
    its_items = select(Mark.item_id).filter_by(correction_id=undone.id)
    covered = select(Correction, Mark).join(Mark).where(Mark.state == COVERED, Mark.item_id.in_(its_items))
    changed: dict[str, Correction] = {}
    for correction, mark in session.execute(covered.where(Correction.state != "undone").order_by(Correction.id)).all():
        if mark.change not in Search(correction).sought:
            continue
        mark.state = correction.state
        if mark.state == STANDING and cover(session, correction, mark).state == STANDING:
            _review(session, mark, find_subject(session, SEEING_ALL, mark.item_id))
            judge_later(session, correction.id, mark.item_id)
            changed[correction.id] = correction
    for correction in changed.values():
        report(session, ORBIT, correction, has_news=True)


@job(REVIEW_JOB, indexing=True)
def review_marks_of_table(runtime: Runtime, table_id: str) -> None:
    index_stale_parts.handler(runtime, table_id)
    with runtime.database.read(snapshot=True) as session:
        table = find_subject(session, SEEING_ALL, table_id)
        corrections = [session.get_one(Correction, each) for each in _CORRECTED.scalars(session, item=table_id)]
        quoted = {each.id: session.get_one(Mark, (each.id, table_id)).quote for each in corrections}
        repeats = {
            each.id: Search(each).repeat_in(texts_of(session, each, table_id), quoted[each.id]) for each in corrections
        }
    with runtime.database.write() as session:
        hold_corrections(session)
        # After a further write, another job follows.
        if find_subject(session, SEEING_ALL, table_id) == table:
            for correction_id, repeat in repeats.items():
                if not (repeat and repeat[1] == quoted[correction_id]):
                    judge_later(session, correction_id, table_id)
                if not repeat and (mark := session.get(Mark, (correction_id, table_id))) and mark.state == STANDING:
                    mark.state = "updated"
                    report(session, ORBIT, session.get_one(Correction, correction_id))


def _review(session: Session, mark: Mark, item: Subject | None, *, by_owner: bool = False) -> None:
    """A new version clears the mark, unless it still says the old value or only adds to what was outdated."""
    if not (item and item.stands):
        mark.state = _RETIRED
    elif item.version != mark.version and not _awaits_its_text(session, item):
        correction = session.get_one(Correction, mark.correction_id)
        search, texts = Search(correction), texts_of(session, correction, item.id)
        repeat = search.repeat_in(texts, mark.quote)
        if not (repeat and repeat[1] == mark.quote) and search.may_be_in(texts):
            judge_later(session, correction.id, item.id)
        if repeat:
            mark.change, mark.quote = repeat
        elif not (
            (by_owner and _has_the_same_words(session, item, mark.version))
            or only_adds_to(session, item, mark.version, correction)
        ):
            mark.state = "updated"
        mark.version = item.version


def _mark_late(session: Session, event: Event, correction: Correction) -> None:
    item_id, search = str(event.subject_id), Search(correction)
    texts = texts_of(session, correction, item_id)
    if search.may_be_in(texts):
        judge_later(session, correction.id, item_id)
    repeat = search.repeat_in(texts)
    item = find_subject(session, SEEING_ALL, item_id) if repeat else None
    if not (item and (mark := search.mark(item, repeat))):
        return
    hold_corrections(session)
    session.refresh(correction)
    earlier = session.get(Mark, (correction.id, item_id))
    if correction.state == STANDING and not (earlier and earlier.state == STANDING):
        session.merge(cover(session, correction, mark))
        report(session, ORBIT, correction, has_news=True)
    writer = Actor(event.agent_id or "", item.project or "", event.by)
    if seen := outdated(session, writer, [item_id]).get(item_id):
        now = f"It now says: {seen.now}" if seen.now else "It no longer holds."
        warn(f"This is marked outdated, since the owner corrected {seen.id} during your run. It said: {seen.was} {now}")


def _is_slow_to_read(session: Session, item_id: str) -> bool:
    if not (item_id.startswith("tbl_") and (table := session.get(Table, item_id))):
        return False
    is_stale = exists().where(TablePart.table_id == item_id, TablePart.stale.is_not(None))
    return table.row_count > _ROWS_READ_AT_ONCE or bool(session.scalar(select(is_stale)))


def _awaits_its_text(session: Session, item: Subject) -> bool:
    return item.kind == "file" and session.get_one(FileVersion, (item.id, item.version)).searchable is None


def _has_the_same_words(session: Session, item: Subject, earlier: int) -> bool:
    """The owner makes a new version by changing only its trust or scope, too."""
    if item.kind == "entry":
        return len({session.get_one(EntryVersion, (item.id, each)).content for each in (earlier, item.version)}) == 1
    if item.kind == "decision":
        return len({session.get_one(DecisionVersion, (item.id, each)).text for each in (earlier, item.version)}) == 1
    return False
