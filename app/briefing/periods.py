"""Which stretch of time a briefing covers."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from sqlalchemy import ColumnElement, SQLColumnExpression

from app.briefing.schemas import BriefingQuery
from app.core.errors import Invalid
from app.core.storage.session import Session
from app.core.storage.state import get_time, set_time

_LOOKED_AT = "briefing.looked_at"
_LOOKED_BEFORE = "briefing.looked_before"
_EDITION_AT = "briefing.edition_at"
# Looks closer together than this are one sitting, so that following a link and coming back hides nothing.
SITTING = timedelta(minutes=30)


@dataclass(frozen=True)
class Period:
    """From `since` up to, and not including, `until`."""

    since: datetime
    until: datetime
    day: date
    is_week: bool = False

    def holds(
        self, moment: SQLColumnExpression[datetime] | SQLColumnExpression[datetime | None]
    ) -> ColumnElement[bool]:
        return (moment >= self.since) & (moment < self.until)


def day_of(session: Session, moment: datetime) -> Period:
    return _whole_day(session, moment.astimezone(session.settings.zone).date())


def _whole_day(session: Session, day: date) -> Period:
    zone = session.settings.zone
    return Period(datetime.combine(day, time.min, zone), datetime.combine(day + timedelta(days=1), time.min, zone), day)


def days_of_week(session: Session, day: date) -> list[Period]:
    """Monday to Sunday."""
    return [_whole_day(session, day + timedelta(days=number - day.weekday())) for number in range(7)]


def until_now(session: Session, since: datetime) -> Period:
    return Period(since, session.now, day_of(session, session.now).day)


def asked_for(session: Session, query: BriefingQuery) -> Period:
    if query.since and query.week:
        raise Invalid("Send either since or week. For an earlier week, send week with one of its days as date.")
    if since := session.moment(query.since):
        return until_now(session, since)
    period = day_of(session, session.moment(query.date) or session.now)
    if not query.week:
        return period
    days = days_of_week(session, period.day)
    return Period(days[0].since, days[-1].until, period.day, is_week=True)


def last_look(session: Session) -> datetime | None:
    """When the owner last saw the home page, before this sitting."""
    looked_at = get_time(session, _LOOKED_AT)
    return get_time(session, _LOOKED_BEFORE) if looked_at and session.now - looked_at < SITTING else looked_at


def note_look(session: Session, at: datetime, before: datetime) -> None:
    """`before` is where this sitting's briefing starts."""
    set_time(session, _LOOKED_BEFORE, before)
    set_time(session, _LOOKED_AT, at)


def next_edition(session: Session) -> Period:
    """Everything since the previous edition, or the last 24 hours for the first. It moves that mark up to now."""
    session.lock(_EDITION_AT)
    period = until_now(session, get_time(session, _EDITION_AT) or session.now - timedelta(days=1))
    set_time(session, _EDITION_AT, session.now)
    return period
