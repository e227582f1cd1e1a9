"""Creates an event, and invites people to it."""

from dataclasses import replace
from datetime import tzinfo
from typing import Annotated

from pydantic import Field

from mac_agent import dates
from mac_agent.areas._inputs import AsList, Email, Notes, Text, Title
from mac_agent.areas._rows import single
from mac_agent.areas.calendar import invitations, times, writing
from mac_agent.areas.calendar.events import Event
from mac_agent.areas.calendar.names import Directory
from mac_agent.areas.calendar.recurrence import AlarmArguments, RecurrenceArguments
from mac_agent.areas.calendar.times import Period
from mac_agent.context import Context
from mac_agent.macos.eventkit import CALENDARS, Entity
from mac_agent.tools import Arguments, tool
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Result, Target


class _Basics(Arguments):
    title: Title
    start: str = Field(description=f"A day and time, or the first day of an all-day event. {dates.HELP}")
    end: str = Field(description="A day and time after the start, or the last day of an all-day event.")
    all_day: bool | None = Field(None, description="By default true when start and end have no time.")
    location: Text | None = Field(None, description="An address or a room.")
    notes: Notes | None = Field(None, description="Plain text.")
    calendar: Text | None = Field(None, description="The calendar's name; by default the one for new events.")


class CreateEvent(AlarmArguments, RecurrenceArguments, _Basics):
    invitees: Annotated[list[Email], AsList] = Field(
        [], max_length=50, description="Email addresses that get an invitation, which makes this call a send."
    )


def period_fields(period: Period, zone: tzinfo) -> list[CardField]:
    if period.all_day:
        days = period.arguments()
        return [CardField("Start", days["start"], "start", "date"), CardField("Last day", days["end"], "end", "date")]
    return [
        CardField("Start", times.editable(period.start, zone), "start", "datetime"),
        CardField("End", times.editable(period.end, zone), "end", "datetime"),
    ]


def saved(heading: str, event: Event, directory: Directory, context: Context) -> Result:
    """The event as EventKit holds it after a change."""
    row = event.row(directory.name(event.calendar_id), details=True)
    return single("events", "calendar_events", f"{heading} Times are in {context.zone}.", row)


@tool(
    "calendar",
    Risk.WRITE,
    needs=[CALENDARS],
    may_use=[invitations.CONTROL_CALENDAR],
    raised_by={"invitees": Risk.SEND},
)
def create_event(context: Context, arguments: CreateEvent) -> Plan:
    """Creates an event of at most 14 days, which may repeat, have alerts and invite people. If no end was named,
    choose a sensible length, such as an hour for an appointment."""
    start, end = dates.parse(arguments.start, context.now, "start"), dates.parse(arguments.end, context.now, "end")
    period = times.within_limit(times.event_period(start, end, arguments.all_day, context.zone), context.zone)
    rule, alarms = arguments.rule(period.start, context.now), arguments.alarms(context.now)
    directory = Directory(context, Entity.EVENT)
    calendar = directory.for_new_item(arguments.calendar)
    invitees = list({address.casefold(): address for address in arguments.invitees}.values())
    if invitees:
        invitations.check_possible(context, calendar)

    def perform() -> Result:
        # Setting no alerts would remove those that the calendar gives each new event.
        wanted = alarms if str(alarms) else None
        values = writing.Values(calendar.id, arguments.title, period, arguments.location, arguments.notes, rule, wanted)
        event = writing.create(context, values)
        invited, note = invitations.invite(event, calendar, invitees) if invitees else ([], "")
        result = saved(f"Created the event.{note}", event, directory, context)
        return replace(result, data={**result.data, "invited": invited}, targets=[event.target])

    extras = {"Repeats": str(rule or ""), "Alerts": str(alarms), "Invitees": ", ".join(invitees)}
    fields = [
        CardField("Title", arguments.title, "title"),
        *period_fields(period, context.zone),
        CardField("Location", arguments.location, "location"),
        CardField("Notes", arguments.notes, "notes", "multiline"),
        CardField("Calendar", directory.name(calendar.id)),
        *(CardField(label, value) for label, value in extras.items() if value),
    ]
    targets = [directory.target(calendar), *(Target("recipient", address) for address in invitees)]
    card = Card("Create event", fields, verb="Create and invite" if invitees else "Create")
    return Plan(perform, card, targets, pinned={"calendar": calendar.id})
