"""Which agents and runs were given a decision or a piece of knowledge."""

from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

from sqlalchemy import ColumnElement, CompoundSelect, bindparam, case, func, select, union_all

from app.agents.models import Agent
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.planning import has_a_row
from app.core.storage.session import Session
from app.runs.models import ReceiptItem, Run, RunSpan, SpanGiven
from app.runs.schemas import RunView
from app.runs.service import NEWEST_FIRST, run_view
from app.runs.spans import IS_OUTRANKED, is_unsummed, unsummed_runs

# Up to this many runs are fetched and sorted. Among more, a page is found sooner by going back through all runs.
_FEW = 1_000

_LINE = (ReceiptItem.subject_id == bindparam("subject"), ReceiptItem.version == bindparam("version"))
_HAD_IT = has_a_row(select(ReceiptItem).where(ReceiptItem.receipt_id == Run.receipt_id, *_LINE).correlate(Run))
_IN_SPAN = select(SpanGiven).filter_by(subject_id=bindparam("subject"), version=bindparam("version"))
_SPAN_HAD_IT = has_a_row(_IN_SPAN.where(SpanGiven.span_id == RunSpan.id).correlate(RunSpan))
_AGENTS = select(Agent.id).where(
    has_a_row(select(RunSpan).where(RunSpan.agent_id == Agent.id, _SPAN_HAD_IT).order_by(RunSpan.until.desc()))
    | has_a_row(select(Run).where(is_unsummed(), _HAD_IT))
)


class Tally(NamedTuple):
    agent_id: str
    version: int
    # A run that was also given a later version counts there.
    runs: int
    last_at: datetime


def agents_given(session: Session, subject_id: str, version: int) -> set[str]:
    return set(session.scalars(_AGENTS, {"subject": subject_id, "version": version}))


def tallies_of(session: Session, subject_id: str) -> list[Tally]:
    """An agent can have several for one version."""
    rows = session.execute(_tallies(session.is_postgres), {"subject": subject_id})
    return [Tally(agent_id, version, int(runs), at) for agent_id, version, runs, at in rows]


@cache
def _tallies(is_postgres: bool) -> CompoundSelect[str, int, int, datetime]:
    summed = select(RunSpan.agent_id, SpanGiven.version, func.sum(SpanGiven.runs), func.max(SpanGiven.last_at))
    summed = summed.where(SpanGiven.span_id == RunSpan.id, SpanGiven.subject_id == bindparam("subject"))
    runs = unsummed_runs(is_postgres, Run.receipt_id, Run.started_at)
    used = select(
        runs.c.agent_id, runs.c.receipt_id, func.count().label("runs"), func.max(runs.c.started_at).label("at")
    )
    receipts = used.group_by(runs.c.agent_id, runs.c.receipt_id).subquery()
    since = select(
        receipts.c.agent_id, ReceiptItem.version, case((IS_OUTRANKED, 0), else_=receipts.c.runs), receipts.c.at
    )
    since = since.where(ReceiptItem.receipt_id == receipts.c.receipt_id, ReceiptItem.subject_id == bindparam("subject"))
    return union_all(summed.group_by(RunSpan.agent_id, SpanGiven.version), since)


def runs_given(session: Session, subject_id: str, version: int, query: PageQuery) -> Page[RunView]:
    tallies = [tally for tally in tallies_of(session, subject_id) if tally.version == version]
    wanted: ColumnElement[bool]
    if sum(tally.runs for tally in tallies) > _FEW:
        wanted = _HAD_IT & (Run.started_at <= max(tally.last_at for tally in tallies))
    else:
        wanted = Run.receipt_id.in_(select(ReceiptItem.receipt_id).where(*_LINE))
    statement = select(Run).where(wanted).params(subject=subject_id, version=version)
    return paged(session, statement, query, NEWEST_FIRST, partial(run_view, session))
