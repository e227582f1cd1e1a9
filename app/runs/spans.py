"""Sums over each agent's runs, month by month, so that a total costs no more after a year than after a week.

An agent's spans cover all of its runs up to the newest span's `until`. A reader adds the runs since then, and so is
exact whether or not the sweep has come by. When a covered run is changed, added or deleted, a trigger on `runs` drops
its span and the later ones. Migration 0036 makes the triggers.
"""

import operator
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Subquery, bindparam, case, delete, exists, func, literal, select, true
from sqlalchemy.orm import aliased

from app.agents.models import Agent
from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.core.storage.columns import UtcTime
from app.core.storage.planning import has_a_row
from app.core.storage.session import Session
from app.runs.models import ReceiptItem, Run, RunSpan, SpanGiven, SpanRuns

# Fewer runs than this are read as quickly as their sums.
_WORTH_SUMMING = 20
_EVER = literal(datetime(1, 1, 2, tzinfo=UTC), UtcTime)
_NEVER = literal(datetime(9999, 1, 1, tzinfo=UTC), UtcTime)

# What `SpanRuns` tells runs apart by.
SORTS: tuple[Any, ...] = (
    Run.project,
    Run.status,
    func.coalesce(Run.surface, "").label("surface"),
    func.coalesce(Run.model, "").label("model"),
    Run.cost_usd.is_not(None).label("has_cost"),
    (func.coalesce(Run.tokens, 0) > 0).label("has_tokens"),
)
_later = aliased(ReceiptItem)
# A run that was given two versions counts once, for the later.
IS_OUTRANKED = exists().where(
    _later.receipt_id == ReceiptItem.receipt_id,
    _later.subject_id == ReceiptItem.subject_id,
    _later.version > ReceiptItem.version,
)


def month_of(session: Session, moment: datetime) -> datetime:
    return moment.astimezone(session.settings.zone).replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def is_unsummed(month: ColumnElement[datetime] | None = None) -> ColumnElement[bool]:
    """The runs of the outer statement's agent that follow its spans, or with `month` that month's span or start."""
    ends = select(func.max(RunSpan.until)).where(RunSpan.agent_id == Agent.id).correlate(Agent)
    ends = ends if month is None else ends.where(RunSpan.since == month)
    start = func.coalesce(ends.scalar_subquery(), _EVER if month is None else month)
    # Postgres takes a range with one end to hold a third of the runs.
    return (Run.agent_id == Agent.id) & (Run.started_at >= start) & (Run.started_at < _NEVER)


def unsummed_runs(
    is_postgres: bool, *columns: Any, month: ColumnElement[datetime] | None = None, agent_ids: Any = None
) -> Subquery:
    """With `agent_id`. Neither database may reorder this join, which is quick only from the agents' side."""
    agents = select(Agent.id.label("agent_id")).where(true() if agent_ids is None else Agent.id.in_(agent_ids))
    if is_postgres:
        its = select(*columns).where(is_unsummed(month)).correlate(Agent).offset(0).lateral()
        return agents.add_columns(its).join(its, true()).subquery()
    # A plain test for NULL, here or pushed down from outside, would let SQLite make this an inner join.
    found = func.coalesce(Run.id, "") != ""
    return agents.add_columns(*columns).outerjoin(Run, is_unsummed(month)).where(found).offset(0).subquery()


_BEHIND = select(Agent.id).where(has_a_row(select(Run.id).where(is_unsummed()).offset(_WORTH_SUMMING - 1)))
_ITS = Run.agent_id == bindparam("agent")
_STRETCH = (_ITS, Run.started_at >= bindparam("start"), Run.started_at < bindparam("end"))


@sweep(seconds=300)
def sum_runs(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        agent_ids = session.scalars(_BEHIND).all()
    for agent_id in agent_ids:
        more = True
        while more and not runtime.stopping.is_set():
            with runtime.traffic.giving_way():
                more = runtime.write(_sum_a_month, agent_id)


def _sum_a_month(session: Session, agent_id: str) -> bool:
    """Whether later months may be left. Whatever changes a run holds its agent's row, so none changes meanwhile."""
    session.execute(select(Agent.id).filter_by(id=agent_id).with_for_update())
    span = session.scalar(select(RunSpan).filter_by(agent_id=agent_id).order_by(RunSpan.until.desc()).limit(1))
    starts = select(Run.started_at).filter_by(agent_id=agent_id)
    first = session.scalar(
        starts.where(Run.started_at >= (span.until if span else _EVER)).order_by("started_at").limit(1)
    )
    # A run under way still changes, which the triggers need not watch if no span holds it.
    settled = min([session.now, *session.scalars(starts.filter_by(status="running"))])
    if first is None or first >= settled:
        return False
    month = month_of(session, first).astimezone(UTC)
    if span is None or span.until <= month:
        session.add(span := RunSpan(agent_id=agent_id, since=month, until=month))
    elif span.since != month:
        # The months were those of another time zone.
        session.execute(delete(RunSpan).filter_by(agent_id=agent_id))
        return True
    end = span.until = min(settled, month_of(session, month + timedelta(days=32)).astimezone(UTC))
    session.flush()
    _add_to(session, span, {"agent": agent_id, "start": first, "end": end})
    return end < settled


def _add_to(session: Session, span: RunSpan, stretch: dict[str, Any]) -> None:
    def add(model: Any, rows: Any, **merged: Any) -> None:
        insert = session.upsert(model).from_select([column.name for column in model.__table__.c], rows.params(stretch))
        values = {name: merge(model.__table__.c[name], insert.excluded[name]) for name, merge in merged.items()}
        session.execute(insert.on_conflict_do_update(index_elements=model.__table__.primary_key, set_=values))

    runs = select(*SORTS, Run.cost_usd).where(*_STRETCH).subquery()
    sorts = [runs.c[sort.key] for sort in SORTS]
    sums = select(literal(span.id), *sorts, func.count(), func.coalesce(func.sum(runs.c.cost_usd), 0))
    add(SpanRuns, sums.group_by(*sorts), runs=operator.add, cost_usd=operator.add)

    used = select(Run.receipt_id, func.count().label("runs"), func.max(Run.started_at).label("last_at"))
    receipts = used.where(*_STRETCH).group_by(Run.receipt_id).subquery()
    line, counted = (ReceiptItem.subject_id, ReceiptItem.version), case((IS_OUTRANKED, 0), else_=receipts.c.runs)
    given = select(*line, literal(span.id), func.sum(counted), func.max(receipts.c.last_at))
    given = given.where(ReceiptItem.receipt_id == receipts.c.receipt_id).group_by(*line)
    add(SpanGiven, given, runs=operator.add, last_at=lambda _earlier, later: later)
