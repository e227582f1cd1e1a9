"""Setting a correction's marks, and clearing them as their items are brought up to date."""

from collections.abc import Iterable
from functools import cached_property, partial

from sqlalchemy import bindparam, exists, select

from app.citations.footing import citing
from app.citations.marks import outdated
from app.citations.models import STANDING, Correction, Mark
from app.citations.subjects import Subject, find_subject
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.arguments.warnings import warn
from app.core.background.jobs import enqueue, job
from app.core.principal import ORBIT, Owner
from app.core.runtime import Runtime
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.corrections.additions import only_adds_to
from app.corrections.judging import judge_with_model
from app.corrections.matching.changes import Change
from app.corrections.matching.closeness import Closeness
from app.corrections.matching.mentions import Text
from app.corrections.matching.repeats import Sought
from app.corrections.matching.sifting import Judge, Sifting
from app.corrections.reporting import hold_corrections, report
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
from app.index.meaning.loaded_models import Meaning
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
# So that marks are set within seconds: how many passages each model reads, and the first one's time to load.
_MOST_BY_MEANING, _MOST_JUDGED, _PATIENCE_SECONDS = 60, 20, 10
_CORRECTED = Prepared(select(Mark.correction_id).where(Mark.state == STANDING, Mark.item_id == bindparam("item")))
_SINCE_THE_RUN_BEGAN = Prepared(
    select(Correction.id)
    .where(Correction.created_at >= select(Run.started_at).where(Run.id == bindparam("run")).scalar_subquery())
    .where(Correction.state == STANDING)
    .order_by(Correction.created_at.desc())
    .limit(_MOST_SINCE_THE_RUN_BEGAN)
)


class Search:
    """For the texts that repeat what one correction changed."""

    def __init__(self, correction: Correction) -> None:
        self._correction = correction

    @cached_property
    def sought(self) -> dict[int, Sought]:
        changes = enumerate(Change(**each) for each in self._correction.changes)
        return {number: Sought(change) for number, change in changes if change.is_sought}

    def repeat_in(self, texts: Iterable[Text], quoted: str | None = None) -> tuple[int, str] | None:
        """A write does not wait for the model, so a passage that was marked before counts for as long as it stays."""
        for text in texts:
            for number, sought in self.sought.items():
                for candidate in sought.candidates(text, off_topic=quoted is not None):
                    if (quote := excerpt(candidate.quote, MAX_TITLE_CHARS)) == quoted or candidate.odds() > 0:
                        return number, quote
        return None

    def repeats_among(
        self, texts: Iterable[tuple[str, Text]], closeness: Closeness | None, judge: Judge
    ) -> dict[str, tuple[int, str]]:
        siftings = {number: Sifting(sought) for number, sought in self.sought.items()}
        for item_id, text in texts:
            for sifting in siftings.values():
                sifting.add(item_id, text)
        return {
            item_id: (number, excerpt(quote, MAX_TITLE_CHARS))
            for number, sifting in reversed(siftings.items())
            for item_id, quote in sifting.quotes(
                closeness, _MOST_BY_MEANING // len(siftings), judge, _MOST_JUDGED // len(siftings)
            ).items()
        }

    def mark(self, item: Subject | None, repeat: tuple[int, str] | None) -> Mark | None:
        """None for an item that the correction does not touch, whatever it says."""
        correction = self._correction
        if not (item and item.stands) or item.id in (correction.subject_id, correction.successor_id):
            return None
        if (repeat and item.author == correction.spared_author) or (
            correction.since and item.updated_at <= correction.since
        ):
            return None
        change, quote = repeat or (None, None)
        return Mark(
            correction_id=correction.id,
            item_id=item.id,
            version=item.version,
            change=change,
            quote=quote,
            state=STANDING,
        )


@job(MARK_JOB, indexing=True)
def mark_outdated(runtime: Runtime, correction_id: str) -> None:
    embedder = runtime.component(Meaning).usable(_PATIENCE_SECONDS)
    closeness = Closeness(embedder.encoder, embedder.calibration) if embedder else None
    with runtime.database.read(snapshot=True) as session:
        correction = session.get(Correction, correction_id)
        if not (correction and correction.state == STANDING):
            return
        marks = _find_marks(session, correction, closeness, partial(judge_with_model, runtime))
    if marks:
        runtime.write(_store_marks, correction_id, marks)


def _find_marks(session: Session, correction: Correction, closeness: Closeness | None, judge: Judge) -> list[Mark]:
    search, marks = Search(correction), {}
    for item, version in citing(session, SEEING_ALL, correction.subject_id):
        # When a correction is taken back, whatever cites the version before it is right again.
        if version == correction.cited_until or (version < correction.cited_until and not correction.since):
            marks[item.id] = search.mark(item, None)
    if spellings := {each for sought in search.sought.values() for each in sought.spellings}:
        texts = texts_that_may_hold(session, correction, spellings)
        for item_id, repeat in search.repeats_among(texts, closeness, judge).items():
            marks[item_id] = search.mark(find_subject(session, SEEING_ALL, item_id), repeat) or marks.get(item_id)
    return list(filter(None, marks.values()))


def _store_marks(session: Session, correction_id: str, marks: list[Mark]) -> None:
    hold_corrections(session)
    correction = session.get(Correction, correction_id)
    if not (correction and correction.state == STANDING and correction.changes):
        return
    known = set(session.scalars(select(Mark.item_id).filter_by(correction_id=correction_id)))
    for mark in marks:
        # It may have been written again or purged while the texts were being read.
        if mark.item_id not in known and (item := find_subject(session, SEEING_ALL, mark.item_id)) and item.stands:
            session.add(mark)
            if item.version != mark.version:
                _review(session, mark, item)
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
        return
    if is_marked:
        review_marks(session, item_id, by_owner=isinstance(event.by, Owner))
    for correction_id in missed:
        _mark_late(session, event, session.get_one(Correction, correction_id))


def review_marks(session: Session, item_id: str, *, by_owner: bool = False) -> None:
    if not _CORRECTED.scalar(session, item=item_id):
        return
    hold_corrections(session)
    item = find_subject(session, SEEING_ALL, item_id)
    for mark in session.scalars(select(Mark).filter_by(item_id=item_id, state=STANDING)).all():
        _review(session, mark, item, by_owner=by_owner)
        if mark.state != STANDING:
            report(session, ORBIT, session.get_one(Correction, mark.correction_id))


@job(REVIEW_JOB, indexing=True)
def review_marks_of_table(runtime: Runtime, table_id: str) -> None:
    index_stale_parts.handler(runtime, table_id)
    with runtime.database.read(snapshot=True) as session:
        table = find_subject(session, SEEING_ALL, table_id)
        corrections = [session.get_one(Correction, each) for each in _CORRECTED.scalars(session, item=table_id)]
        quoted = {each.id: session.get_one(Mark, (each.id, table_id)).quote for each in corrections}
        gone = [
            each.id
            for each in corrections
            if not Search(each).repeat_in(texts_of(session, each, table_id), quoted[each.id])
        ]
    with runtime.database.write() as session:
        hold_corrections(session)
        # After a further write, another job follows.
        if find_subject(session, SEEING_ALL, table_id) == table:
            for correction_id in gone:
                if (mark := session.get(Mark, (correction_id, table_id))) and mark.state == STANDING:
                    mark.state = "updated"
                    report(session, ORBIT, session.get_one(Correction, correction_id))


def _review(session: Session, mark: Mark, item: Subject | None, *, by_owner: bool = False) -> None:
    """A new version clears the mark, unless it still says the old value or only adds to what was outdated."""
    if not (item and item.stands):
        mark.state = "updated"
    elif item.version != mark.version and not _awaits_its_text(session, item):
        correction = session.get_one(Correction, mark.correction_id)
        if repeat := Search(correction).repeat_in(texts_of(session, correction, item.id), mark.quote):
            mark.change, mark.quote = repeat
        elif not (
            (by_owner and _has_the_same_words(session, item, mark.version))
            or only_adds_to(session, item, mark.version, correction)
        ):
            mark.state = "updated"
        mark.version = item.version


def _mark_late(session: Session, event: Event, correction: Correction) -> None:
    item_id, search = str(event.subject_id), Search(correction)
    repeat = search.repeat_in(texts_of(session, correction, item_id))
    item = find_subject(session, SEEING_ALL, item_id) if repeat else None
    if not (item and (mark := search.mark(item, repeat))):
        return
    hold_corrections(session)
    session.refresh(correction)
    earlier = session.get(Mark, (correction.id, item_id))
    if correction.state == STANDING and not (earlier and earlier.state == STANDING):
        session.merge(mark)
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
