"""Putting a briefing together."""

from typing import Any

from sqlalchemy import ColumnElement, func, select

from app.agents.models import Agent
from app.agents.schedule import next_run_at
from app.briefing.periods import Period, days_of_week
from app.briefing.schemas import AgentTally, Briefing, DayTally, Tally, Totals, Upcoming
from app.briefing.shipped import count_shipped, newest_shipped
from app.briefing.tasks import count_done, tasks_of
from app.core.credentials.masking import masked
from app.core.storage.session import Session
from app.costs.totals import SPEND
from app.decisions.models import Decision
from app.decisions.service import decision_view
from app.inbox.schemas import InboxQuery
from app.inbox.service import count_items, list_items
from app.runs.interactive import IS_INTERACTIVE
from app.runs.models import Run
from app.runs.schemas import RunView
from app.runs.service import run_view

_SHOWN = 20
_AGENTS_PER_PAGE = 20


def build_briefing(session: Session, period: Period, cursor: str | None = None) -> Briefing:
    agents = _tallies(session, period)
    shippers = [agent.agent_id for agent in agents if agent.shipped and agent.agent_id > (cursor or "")]
    made = select(Decision).where(period.holds(Decision.created_at))
    decisions = session.scalars(made.order_by(Decision.created_at.desc()).limit(_SHOWN))
    briefing = Briefing(
        date=period.day,
        since=period.since,
        until=period.until,
        timezone=session.settings.timezone,
        needs_you=list_items(session, InboxQuery(group="needs_action", limit=_SHOWN)).items,
        shipped=newest_shipped(session, period, shippers[:_AGENTS_PER_PAGE]),
        tasks=tasks_of(session, period),
        runs=_broken_runs(session, period),
        decisions=[decision_view(session, decision) for decision in decisions],
        upcoming=_upcoming(session),
        agents=agents,
        days=[_day(session, day) for day in days_of_week(session, period.day)] if period.is_week else [],
        totals=Totals(
            **_sums(agents),
            needs_you=count_items(session, "needs_action"),
            ready_to_file=count_items(session, "ready_to_file"),
            decisions=session.scalar(made.with_only_columns(func.count())) or 0,
        ),
        next_cursor=shippers[_AGENTS_PER_PAGE - 1] if len(shippers) > _AGENTS_PER_PAGE else None,
    )
    return masked(briefing)


def _sums(agents: list[AgentTally]) -> dict[str, Any]:
    return {name: round(sum(getattr(agent, name) for agent in agents), 6) for name in Tally.model_fields}


def _day(session: Session, day: Period) -> DayTally:
    return DayTally(date=day.day, tasks_done=count_done(session, day), **_sums(_tallies(session, day)))


def _tallies(session: Session, period: Period) -> list[AgentTally]:
    shipped = count_shipped(session, period)
    tallies = {agent_id: AgentTally(agent_id=agent_id, shipped=count) for agent_id, count in shipped.items()}
    watched = func.count().filter(~IS_INTERACTIVE)
    counts = select(Run.agent_id, Run.status, func.count(), watched, *SPEND).group_by(Run.agent_id, Run.status)
    for ended in _endings(session, period):
        for agent_id, status, count, unattended, cost, lacking in session.execute(counts.where(ended)):
            tally = tallies.setdefault(agent_id, AgentTally(agent_id=agent_id))
            tally.runs += count
            tally.failed += count * (status == "failed")
            tally.incomplete += unattended * (status in ("incomplete", "running"))
            tally.cost_usd = round(tally.cost_usd + cost, 6)
            tally.runs_without_cost += lacking
    return [tallies[agent_id] for agent_id in sorted(tallies)]


def _endings(session: Session, period: Period) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    """Runs that ended in the period, and those that fell silent in it and that no sweep has marked yet."""
    silent = (Run.status == "running") & (Run.deadline_at <= session.now) & period.holds(Run.deadline_at)
    return period.holds(Run.ended_at), silent


def _broken_runs(session: Session, period: Period) -> list[RunView]:
    ended, silent = _endings(session, period)
    broken = Run.status.in_(("failed", "incomplete")) & ((Run.status == "failed") | ~IS_INTERACTIVE)
    marked = select(Run).where(ended, broken).order_by(Run.ended_at.desc())
    runs = [
        *session.scalars(select(Run).where(silent, ~IS_INTERACTIVE).limit(_SHOWN)),
        *session.scalars(marked.limit(_SHOWN)),
    ]
    return [run_view(session, run) for run in runs[:_SHOWN]]


def _upcoming(session: Session) -> list[Upcoming]:
    expected = session.scalars(select(Agent).where(Agent.due_at.is_not(None)))
    times = ((next_run_at(session, agent), agent) for agent in expected)
    upcoming = [Upcoming(agent_id=agent.id, schedule=agent.schedule or "", next_run_at=at) for at, agent in times if at]
    return sorted(upcoming, key=lambda run: run.next_run_at)[:_SHOWN]
