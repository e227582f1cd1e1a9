"""The morning edition of the briefing, and sending it once a day."""

from dataclasses import dataclass
from datetime import datetime, time

from pydantic import Field, field_validator

from app.briefing.periods import next_edition
from app.briefing.schemas import Briefing
from app.briefing.service import build_briefing
from app.briefing.text import as_text, headline
from app.core.arguments.inputs import Input
from app.core.background.sweeps import sweep
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.core.storage.state import get_state, get_time, set_state
from app.events import BriefingScheduled, publish
from app.notifications.outbox import subscribers, tell
from app.transfer.archive import RESTORED_AT

_SEND_AT = "briefing.send_at"
_SENT_ON = "briefing.sent_on"


@dataclass(frozen=True)
class Edition:
    title: str
    text: str
    markdown: str
    briefing: Briefing


def morning_edition(session: Session) -> Edition:
    """Everything since the previous edition. Queue it in this same write transaction, so that no stretch is lost."""
    briefing, base_url = build_briefing(session, next_edition(session)), session.settings.base_url
    return Edition(
        title=f"Orbit: {headline(briefing)}",
        text=as_text(briefing, base_url=base_url),
        markdown=as_text(briefing, markdown=True, base_url=base_url),
        briefing=briefing,
    )


class EditionSchedule(Input):
    send_at: time = Field(description="In the workspace's zone, such as 07:00.")

    @field_validator("send_at")
    @classmethod
    def _on_the_wall_clock(cls, send_at: time) -> time:
        if send_at.tzinfo:
            raise ValueError("takes no offset, since it is in the workspace's zone")
        return send_at


def edition_schedule(session: Session) -> EditionSchedule:
    return EditionSchedule(send_at=get_state(session, _SEND_AT) or time(7))


def schedule_edition(session: Session, owner: Owner, schedule: EditionSchedule) -> None:
    set_state(session, _SEND_AT, schedule.send_at.isoformat())
    publish(session, BriefingScheduled(owner, f"The briefing goes out at {schedule.send_at:%H:%M}"))
    if _day_due(session) is None and session.now.astimezone(session.settings.zone).time() < schedule.send_at:
        # A time that is still to come today is meant for today.
        set_state(session, _SENT_ON, "")


def _day_due(session: Session) -> str | None:
    now = session.now.astimezone(session.settings.zone)
    today = now.date().isoformat()
    due_at = datetime.combine(now.date(), edition_schedule(session).send_at, now.tzinfo)
    if now < due_at or get_state(session, _SENT_ON) == today:
        return None
    # The server that a backup came from may have sent it before the restore.
    restored_at = get_time(session, RESTORED_AT)
    return None if restored_at and due_at <= restored_at <= now else today


@sweep(seconds=20)
def send_morning_edition(runtime: Runtime) -> None:
    """A laptop that slept through the time sends it on waking."""
    today = runtime.read(_day_due)
    if today is None:
        return
    with runtime.database.write() as session:
        set_state(session, _SENT_ON, today)
        if destinations := subscribers(session, "briefing"):
            edition = morning_edition(session)
            for destination_id in destinations:
                tell(session, destination_id, "briefing", edition.title, "/", {"body": edition.text})
