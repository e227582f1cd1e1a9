"""Putting passages to the inference model that the conflict check runs: at once, or item by item when it can."""

import logging
import math
from functools import partial

from app.citations.models import STANDING, Correction, Mark
from app.citations.subjects import Subject, find_subject
from app.conflicts.detector.inference import DEFAULT_MODEL, AdaptedModel
from app.conflicts.detector.process import ModelStopped
from app.conflicts.judging import REST_SECONDS, chosen_conflict_model, inference_model
from app.core.background.jobs import NotYet, enqueue, job
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.corrections.matching.entailment import margins
from app.corrections.matching.weighing import Candidate
from app.corrections.overlap import cover
from app.corrections.reporting import hold_corrections, report
from app.corrections.searching import Repeat, Search
from app.corrections.subjects import SEEING_ALL
from app.corrections.texts import texts_of
from app.tables.jobs import index_stale_parts

log = logging.getLogger(__name__)

JUDGE_JOB = "judge_repeat"

# Time enough to load the model from disk. A download is not waited for.
_PATIENCE_SECONDS = 10


def has_a_judge(runtime: Runtime) -> bool:
    """The default model is the only one that the judge can read."""
    return chosen_conflict_model(runtime.settings) == DEFAULT_MODEL


def judge_now(runtime: Runtime, candidates: list[Candidate]) -> list[float] | None:
    """None if the model is not at hand."""
    model = inference_model(runtime, _PATIENCE_SECONDS) if has_a_judge(runtime) else None
    if not isinstance(model, AdaptedModel):
        return None
    try:
        return margins(partial(model.process.call, "pooled"), candidates)
    except ModelStopped:
        if not runtime.stopping.is_set():
            log.warning("The inference model stopped, so a correction's doubtful passages are judged later.")
        return None


def judge_later(session: Session, correction_id: str, item_id: str) -> None:
    enqueue(session, JUDGE_JOB, f"{correction_id} {item_id}")


# It does not count as indexing, since it may wait for days for a model that cannot be downloaded.
@job(JUDGE_JOB)
def judge_repeat(runtime: Runtime, ids: str) -> None:
    """Marks an item that the model finds to be a repeat, and lifts a mark that was set by words alone if it is none."""
    if not has_a_judge(runtime):
        return
    if not isinstance(model := inference_model(runtime, math.inf), AdaptedModel):
        raise NotYet
    correction_id, item_id = ids.split()
    if item_id.startswith("tbl_"):
        index_stale_parts.handler(runtime, item_id)
    with runtime.database.read(snapshot=True) as session:
        correction, item = session.get(Correction, correction_id), find_subject(session, SEEING_ALL, item_id)
        if not (correction and correction.state == STANDING and item and item.stands):
            return
        texts = texts_of(session, correction, item_id)
    try:
        repeat = Search(correction).judged_repeat_in(texts, partial(_judge_and_rest, runtime, model))
    except ModelStopped:
        if runtime.stopping.is_set():
            raise NotYet from None
        raise
    runtime.write(_store_verdict, correction, item, repeat)


def _judge_and_rest(runtime: Runtime, model: AdaptedModel, candidates: list[Candidate]) -> list[float]:
    found = margins(partial(model.process.call, "pooled"), candidates)
    runtime.traffic.wait_for_a_lull(REST_SECONDS * len(candidates))
    return found


def _store_verdict(session: Session, read: Correction, item: Subject, repeat: Repeat | None) -> None:
    hold_corrections(session)
    correction = session.get(Correction, read.id)
    if not (correction and correction.state == STANDING):
        return
    if correction.changes != read.changes or find_subject(session, SEEING_ALL, item.id) != item:
        judge_later(session, correction.id, item.id)
        return
    search, mark = Search(correction), session.get(Mark, (correction.id, item.id))
    if not (mark and mark.state == STANDING):
        if repeat and (new := search.mark(item, repeat)):
            new.task_id = None
            session.merge(cover(session, correction, new))
            report(session, ORBIT, correction, has_news=True)
    elif (mark.change, mark.quote) != (verdict := repeat or (None, None)):
        mark.change, mark.quote = verdict
        if not (repeat or any(each.id == item.id for each in search.citers(session))):
            mark.state = "mistaken"
        elif not mark.task_id:
            cover(session, correction, mark)
        report(session, ORBIT, correction)
