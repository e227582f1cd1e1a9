"""An agent's last week as bars, a row for each day."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from sqlalchemy import select

from app.core.storage.session import Session
from app.runs.interactive import IS_INTERACTIVE
from app.runs.models import Run
from app.runs.service import has_status

_DAYS = 7
_MOST_RUNS = 2_100
_DAY_MINUTES = 24 * 60
# Runs that start within one slot share a bar, which shows the worst of them.
_SLOT_MINUTES = 20
_WORST_LAST = ("completed", "idle", "running", "incomplete", "failed")


@dataclass
class Bar:
    run_key: str
    status: str
    started_at: datetime
    # Both in percent of the day.
    left: float
    width: float
    runs: int = 1


@dataclass
class Day:
    date: date
    bars: dict[int, Bar] = field(default_factory=dict)


@dataclass(frozen=True)
class Timeline:
    days: list[Day]
    now: float
    counts: dict[str, int]
    is_cut: bool


def week_of(session: Session, agent_id: str) -> Timeline:
    zone = session.settings.zone
    now = session.now.astimezone(zone)
    days = {day: Day(day) for day in (now.date() - timedelta(days=back) for back in range(_DAYS))}
    recent = (Run.agent_id == agent_id, Run.started_at >= datetime.combine(min(days), time.min, zone))
    newest = select(Run.id, Run.status, Run.started_at, Run.last_call_at, IS_INTERACTIVE)
    newest = newest.where(*recent, Run.started_at <= now)
    runs = session.connection().execute(newest.order_by(Run.started_at.desc()).limit(_MOST_RUNS)).all()
    alive = set(session.scalars(select(Run.id).where(Run.agent_id == agent_id, has_status(session, "running"))))
    counts = dict.fromkeys(_WORST_LAST, 0)
    for run_key, stored, started_at, last_call_at, is_interactive in runs:
        status = "incomplete" if stored == "running" and run_key not in alive else stored
        status = "idle" if status == "incomplete" and is_interactive else status
        counts[status] += 1
        start = started_at.astimezone(zone)
        slot = (start.hour * 60 + start.minute) // _SLOT_MINUTES
        bars = days[start.date()].bars
        other = bars.get(slot)
        if other and _WORST_LAST.index(other.status) >= _WORST_LAST.index(status):
            other.runs += 1
            continue
        minutes = ((now if status == "running" else last_call_at) - started_at).total_seconds() / 60
        left = _percent(slot * _SLOT_MINUTES)
        width = min(_percent(max(minutes, _SLOT_MINUTES * 0.75)), 100 - left)
        bars[slot] = Bar(run_key, status, start, left, width, other.runs + 1 if other else 1)
    return Timeline(list(days.values()), _percent(now.hour * 60 + now.minute), counts, len(runs) == _MOST_RUNS)


def _percent(minutes: float) -> float:
    return round(100 * minutes / _DAY_MINUTES, 2)
