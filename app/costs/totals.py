"""Adding up costs. Every sum comes with the number of runs that it lacks."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Integer,
    Select,
    Subquery,
    bindparam,
    case,
    cast,
    func,
    literal,
    or_,
    select,
    union_all,
)
from sqlalchemy.orm import InstrumentedAttribute

from app.agents.models import Agent
from app.core.storage.columns import UtcTime
from app.core.storage.session import Session
from app.runs.models import PING, Run, RunSpan, SpanRuns
from app.runs.spans import SORTS, month_of, unsummed_runs

# Where a job is taken to use no model, until its agent reports one or the owner says otherwise.
_PLAIN_SURFACES = ("cron", "runner", PING, "mac")


def _lacks_cost(agent_id: Any, surface: Any, model: Any, has_cost: Any, has_tokens: Any) -> ColumnElement[int]:
    """1 for a run whose cost is unknown, else 0. A run that used no model has no cost, and lacks none."""
    # As two lists, which are read once and not for each run.
    with_model, without = (select(Agent.id).where(Agent.uses_model.is_(each)).correlate(None) for each in (True, False))
    not_plain = ~or_(*(surface == plain for plain in _PLAIN_SURFACES))
    uses_model = agent_id.in_(with_model) | (not_plain & agent_id.not_in(without))
    return case(
        (has_cost, literal(0)),
        ((model != "") | has_tokens | uses_model, literal(1)),
        else_=literal(0),
    )


LACKS_COST = _lacks_cost(Run.agent_id, *(sort.element for sort in SORTS[2:]))
# The columns of a `Spend`.
SPEND = (func.coalesce(func.sum(Run.cost_usd), 0), func.coalesce(func.sum(LACKS_COST), 0))


class Spend(NamedTuple):
    cost_usd: float = 0
    runs_without_cost: int = 0


def month_start(session: Session) -> datetime:
    return month_of(session, session.now)


def counted_runs(is_postgres: bool, month: ColumnElement[datetime] | None = None, agent_ids: Any = None) -> Subquery:
    """All runs, or those from `month` on, as rows of `SpanRuns` with `agent_id`. It takes the parameter `now`."""
    summed = select(
        RunSpan.agent_id, *(getattr(SpanRuns, sort.key) for sort in SORTS), SpanRuns.runs, SpanRuns.cost_usd
    )
    summed = summed.where(SpanRuns.span_id == RunSpan.id)
    summed = summed if month is None else summed.where(RunSpan.since == month)
    summed = summed if agent_ids is None else summed.where(RunSpan.agent_id.in_(agent_ids))
    is_silent = (Run.status == "running") & (Run.deadline_at <= bindparam("now"))
    status = case((is_silent, "incomplete"), else_=Run.status).label("status")
    sorts = (status if sort.key == "status" else sort for sort in SORTS)
    since = unsummed_runs(is_postgres, *sorts, literal(1).label("runs"), Run.cost_usd, month=month, agent_ids=agent_ids)
    return union_all(summed, select(since)).subquery()


def spend_of(runs: Subquery) -> tuple[ColumnElement[float], ColumnElement[int]]:
    """`SPEND`, for `counted_runs`."""
    lacking = runs.c.runs * _lacks_cost(
        runs.c.agent_id, runs.c.surface, runs.c.model, runs.c.has_cost, runs.c.has_tokens
    )
    return func.coalesce(func.sum(runs.c.cost_usd), 0), cast(func.coalesce(func.sum(lacking), 0), Integer)


def month_spend(session: Session, key: InstrumentedAttribute[str], names: Collection[str]) -> dict[str, Spend]:
    """Of the runs that began this month, for each of these agents or projects."""
    values = {"names": list(names), "month": month_start(session), "now": session.now}
    rows = session.execute(_month_sums(session.is_postgres, key.key), values)
    found = {name: Spend(round(cost, 6), lacking) for name, cost, lacking in rows}
    return {name: found.get(name, Spend()) for name in names}


@cache
def _month_sums(is_postgres: bool, key: str) -> Select[str, float, int]:
    names: BindParameter[Any] = bindparam("names", expanding=True)
    runs = counted_runs(is_postgres, bindparam("month", type_=UtcTime), names if key == "agent_id" else None)
    sums = select(runs.c[key], *spend_of(runs)).group_by(runs.c[key])
    return sums if key == "agent_id" else sums.where(runs.c[key].in_(names))
