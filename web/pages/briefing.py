"""The home page."""

from datetime import datetime, timedelta
from functools import partial

from fastapi import Response
from sqlalchemy import func, select

from app.agents.models import Agent
from app.briefing import periods
from app.briefing.schemas import BriefingQuery
from app.briefing.service import build_briefing
from app.core.storage.session import Session
from app.runs.service import agents_on_shift
from web.routing import page_router
from web.visit import CurrentVisit

router = page_router()


@router.get("/")
def briefing(visit: CurrentVisit) -> Response:
    query = visit.from_query(BriefingQuery)
    is_home = not (query.date or query.since or query.week)
    with visit.runtime.database.read() as session:
        first_call = session.scalar(select(func.min(Agent.created_at)))
        looked = periods.last_look(session) or first_call or session.now
        period = _home_period(session, looked) if is_home else periods.asked_for(session, query)
        report = build_briefing(session, period, query.cursor)
        on_shift = sorted(agents_on_shift(session))
    # A tab that was left open renders itself again, and that is not the owner looking.
    if is_home and visit.purpose != "refresh":
        visit.runtime.write_later(partial(periods.note_look, at=period.until, before=looked))
    return visit.render(
        "briefing/page.html",
        briefing=report,
        is_home=is_home,
        is_one_day=not (is_home or query.since or query.week),
        looked=looked,
        has_agents=first_call is not None,
        on_shift=on_shift,
        step=timedelta(days=7 if query.week else 1),
    )


def _home_period(session: Session, looked: datetime) -> periods.Period:
    """Since the last look, and all of today in any case."""
    return periods.until_now(session, min(looked, periods.day_of(session, session.now).since))
