"""An event as the tools see it, its id, and its row in a result."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote

from mac_agent.areas._rows import Row, first_of, joined
from mac_agent.areas.calendar.recurrence import Alarms, Rule
from mac_agent.areas.calendar.times import Period
from mac_protocol.content import defused, line, real
from mac_protocol.errors import Invalid
from mac_protocol.results import Item, Target

MAX_ATTENDEES = 50
_STAMP = "%Y%m%dT%H%M%SZ"


@dataclass(frozen=True)
class Attendee:
    name: str
    email: str
    status: str
    is_owner: bool
    is_organizer: bool

    def __str__(self) -> str:
        name, email = real(self.name), real(self.email)
        who = f"{name} <{email}>" if name and email else name or email
        return defused(f"{who} ({self.status}{', organizer' if self.is_organizer else ''})")


@dataclass(frozen=True)
class Event:
    identifier: str  # shared by all occurrences of a series
    item_ids: tuple[str, str]  # local and external, by which the Calendar app knows it
    calendar_id: str
    title: str
    period: Period
    location: str
    notes: str
    url: str
    repeats: bool
    detached: bool  # an occurrence that was changed on its own
    rule: Rule | None
    alarms: Alarms
    attendees: tuple[Attendee, ...]
    canceled: bool
    shown_as_free: bool
    modified: float

    @property
    def id(self) -> str:
        # An invitation's sender chooses part of the identifier, so it is escaped like any other foreign text.
        escaped = quote(self.identifier, safe=":@/=")
        return f"{escaped}#{self._stamp}" if self.repeats else escaped

    @property
    def _stamp(self) -> str:
        return self.period.start.astimezone(UTC).strftime(_STAMP)

    @property
    def link(self) -> str:
        occurrence = f"{self._stamp}/" if self.repeats else ""
        return f"ical://ekevent/{occurrence}{quote(self.item_ids[0], safe='')}?method=show&options=more"

    @property
    def declined(self) -> bool:
        return any(attendee.is_owner and attendee.status == "declined" for attendee in self.attendees)

    @property
    def guests(self) -> list[Attendee]:
        return [attendee for attendee in self.attendees if not attendee.is_owner]

    @property
    def shown_title(self) -> str:
        return line(self.title) or "(no title)"

    @property
    def target(self) -> Target:
        return Target("event", self.shown_title, self.id, f"{self.modified} {self.period.arguments()}")

    def row(self, calendar: str, *, attendees: bool = False, details: bool = False) -> Row:
        flags = {"declined": self.declined, "canceled": self.canceled, "repeats": self.repeats}
        states, location = [name for name, is_set in flags.items() if is_set], line(self.location)
        data: dict[str, Any] = {"id": self.id, "title": self.shown_title, **self.period.arguments()}
        data |= {"all_day": self.period.all_day, "location": location, "calendar": calendar, **flags}
        more = {}
        if details:
            more = {"recurrence": str(self.rule or ""), "alarms": str(self.alarms), "url": line(self.url, 500)}
            data |= more
        if attendees:
            shown, hidden = self.attendees[:MAX_ATTENDEES], len(self.attendees) - MAX_ATTENDEES
            data["attendees"] = [asdict(attendee) for attendee in shown]
            more["attendees"] = first_of(shown, hidden)
        more = {name: value for name, value in {"location": location, **more}.items() if value}
        labelled = (f"{name}: {value}" for name, value in {**more, "calendar": calendar}.items())
        item = Item(
            "event",
            self.shown_title,
            calendar,
            str(self.period),
            badges=[state.title() for state in states],
            details={name.title(): value for name, value in more.items()},
            opens=("open_event", {"id": self.id}),
        )
        text = joined(self.period, self.shown_title, *labelled, ", ".join(states), f"id: {self.id}")
        return Row(text, data, item, line(self.notes, 10_000 if details else 300))


def parse_id(text: str) -> tuple[str, datetime | None]:
    """The identifier, and the start of the occurrence if the id names one."""
    identifier, mark, stamp = text.partition("#")
    try:
        return unquote(identifier), datetime.strptime(stamp, _STAMP).replace(tzinfo=UTC) if mark else None
    except ValueError:
        raise Invalid("id is not an event's id. Pass it exactly as list_events or search_events gave it.") from None
