"""Adding up costs. Every sum comes with the number of runs that it lacks."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import case, func, literal, or_, select
from sqlalchemy.orm import InstrumentedAttribute

from app.agents.models import Agent
from app.core.storage.session import Session
from app.runs.models import PING, Run

# Where a job is taken to use no model, until its agent reports one or the owner says otherwise.
_PLAIN_SURFACES = ("cron", "runner", PING, "mac")

_USES_MODEL = select(Agent.uses_model).where(Agent.id == Run.agent_id).correlate(Run).scalar_subquery()
_NOT_PLAIN = ~or_(*(func.coalesce(Run.surface, "") == surface for surface in _PLAIN_SURFACES))

# 1 for a run whose cost is unknown, else 0. A run that used no model has no cost, and lacks none.
LACKS_COST = case(
    (Run.cost_usd.is_not(None), literal(0)),
    (Run.model.is_not(None) | (Run.tokens > 0) | func.coalesce(_USES_MODEL, _NOT_PLAIN), literal(1)),
    else_=literal(0),
)
# The columns of a `Spend`.
SPEND = (func.coalesce(func.sum(Run.cost_usd), 0), func.coalesce(func.sum(LACKS_COST), 0))


class Spend(NamedTuple):
    cost_usd: float = 0
    runs_without_cost: int = 0


def month_start(session: Session) -> datetime:
    return session.now.astimezone(session.settings.zone).replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def month_spend(session: Session, key: InstrumentedAttribute[str], names: Collection[str]) -> dict[str, Spend]:
    """Of the runs that began this month, for each of these agents or projects."""
    sums = select(key, *SPEND).where(key.in_(names), Run.started_at >= month_start(session)).group_by(key)
    found = {name: Spend(round(cost, 6), lacking) for name, cost, lacking in session.execute(sums)}
    return {name: found.get(name, Spend()) for name in names}
