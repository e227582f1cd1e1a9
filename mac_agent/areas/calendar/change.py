"""Reschedules, moves and deletes events and sets their alerts: one occurrence, the later ones, or the series."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal
from urllib.parse import quote

from pydantic import Field

from mac_agent.areas._inputs import AnyCase, Title
from mac_agent.areas.calendar import reading, shifting, writing
from mac_agent.areas.calendar.create import period_fields, saved
from mac_agent.areas.calendar.events import Event, parse_id
from mac_agent.areas.calendar.look import OneEvent
from mac_agent.areas.calendar.names import Directory
from mac_agent.areas.calendar.recurrence import AlarmArguments
from mac_agent.context import Context
from mac_agent.macos.eventkit import CALENDARS, Entity
from mac_agent.tools import tool
from mac_protocol.content import combined
from mac_protocol.errors import Invalid
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Result, Target

_SPANS = {"this": "Only this occurrence", "future": "This and all later occurrences", "series": "The whole series"}


class Spanned(OneEvent):
    span: Annotated[Literal["this", "future", "series"], AnyCase] = Field(
        "this", description="Of a repeating event: this occurrence, this and the later ones, or all of them."
    )


class RescheduleEvent(Spanned):
    start: str = Field(description="The new start. A day alone keeps the time of day.")
    end: str | None = Field(None, description="The new end, or last day. By default the event keeps its length.")
    all_day: bool | None = Field(None, description="True or false turns it into an all-day or a timed event.")


class SetEventAlarms(AlarmArguments, Spanned):
    pass


class MoveEvent(Spanned):
    calendar: Title = Field(description="The name of the calendar to move it to.")


@dataclass(frozen=True)
class Chosen:
    context: Context
    directory: Directory
    event: Event  # the occurrence that was named
    anchor: Event  # where the change begins: EventKit changes a whole series from its first occurrence onward
    span: str

    @property
    def onward(self) -> bool:
        return self.event.repeats and self.span != "this"

    def card(self, title: str, verb: str, *fields: CardField) -> Card:
        facts = {
            "Event": self.event.shown_title,
            "When": str(self.event.period),
            "Calendar": self.directory.name(self.event.calendar_id),
            "Applies to": _SPANS[self.span] if self.event.repeats else "",
        }
        return Card(title, [*(CardField(label, value) for label, value in facts.items() if value), *fields], verb=verb)

    def save(self, heading: str, values: writing.Values) -> Result:
        event = writing.update(self.context, self.anchor.id, values, onward=self.onward)
        return saved(f"{heading}{self.scope}.", event, self.directory, self.context)

    @property
    def scope(self) -> str:
        return f" ({_SPANS[self.span].lower()})" if self.event.repeats else ""

    def telling_guests(self, plan: Plan) -> Plan:
        """The calendar's server writes to the other people on an event when its time changes or it is deleted."""
        guests = [guest.email or guest.name for guest in self.event.guests]
        if not guests or plan.card is None:
            return plan
        card = replace(plan.card, fields=[*plan.card.fields, CardField("May be notified", combined(", ", guests))])
        targets = [*plan.targets, *(Target("recipient", guest) for guest in guests)]
        return replace(plan, card=card, targets=targets, leaves_mac=True)


def _choose(context: Context, arguments: Spanned) -> Chosen:
    event = anchor = reading.by_id(context, arguments.id)
    directory = Directory(context, Entity.EVENT)
    directory.require_writable(event.calendar_id)
    if event.repeats and arguments.span == "series":
        anchor = reading.by_id(context, quote(reading.series_of(event.identifier)))
    elif event.repeats and parse_id(arguments.id)[1] is None:
        raise Invalid("This event repeats. Pass one occurrence's whole id, with the part after #, or span=series.")
    return Chosen(context, directory, event, anchor, arguments.span)


@tool("calendar", Risk.WRITE, needs=[CALENDARS])
def reschedule_event(context: Context, arguments: RescheduleEvent) -> Plan:
    """Changes when an event takes place. With span=series, give the named occurrence's new time and all of them shift
    alike. If other people are on the event they are notified, which makes this call a send."""
    chosen = _choose(context, arguments)
    period = shifting.new_period(chosen.event.period, arguments.start, arguments.end, arguments.all_day, context.now)
    if period == chosen.event.period:
        raise Invalid("The event already takes place at that time, so there is nothing to change.")
    anchored = shifting.for_series(chosen.anchor, chosen.event, period, context.zone) if chosen.onward else period
    plan = Plan(
        lambda: chosen.save("Rescheduled the event", writing.Values(period=anchored)),
        chosen.card("Reschedule event", "Reschedule", *period_fields(period, context.zone)),
        [chosen.event.target],
        pinned=period.arguments(),
        risk=Risk.SEND if chosen.event.guests else None,
    )
    return chosen.telling_guests(plan)


@tool("calendar", Risk.WRITE, needs=[CALENDARS])
def set_event_alarms(context: Context, arguments: SetEventAlarms) -> Plan:
    """Replaces all alerts of an event and leaves its time alone. An empty alarm_minutes_before removes them."""
    if not arguments.model_fields_set & AlarmArguments.model_fields.keys():
        raise Invalid("Give alarm_minutes_before or alarm_at. An empty list removes all alerts.")
    chosen, alarms = _choose(context, arguments), arguments.alarms(context.now)
    fields = CardField("Alerts now", str(chosen.event.alarms) or "None"), CardField("New alerts", str(alarms) or "None")
    return Plan(
        lambda: chosen.save("Set the alerts" if str(alarms) else "Removed the alerts", writing.Values(alarms=alarms)),
        chosen.card("Change alerts", "Set", *fields),
        [chosen.event.target],
    )


@tool("calendar", Risk.WRITE, needs=[CALENDARS])
def move_event(context: Context, arguments: MoveEvent) -> Plan:
    """Moves an event to another calendar, which may give it a new id. For another time use reschedule_event."""
    chosen = _choose(context, arguments)
    if chosen.event.repeats and arguments.span != "series":
        raise Invalid("All occurrences of a repeating event are in one calendar. Pass span=series to move them all.")
    calendar = chosen.directory.for_new_item(arguments.calendar)
    if calendar.id == chosen.event.calendar_id:
        raise Invalid("The event is already in that calendar.")
    return Plan(
        lambda: chosen.save("Moved the event", writing.Values(calendar_id=calendar.id)),
        chosen.card("Move event", "Move", CardField("To calendar", chosen.directory.name(calendar.id))),
        [chosen.event.target, chosen.directory.target(calendar)],
        pinned={"calendar": calendar.id},
    )


@tool("calendar", Risk.DESTRUCTIVE, needs=[CALENDARS])
def delete_event(context: Context, arguments: Spanned) -> Plan:
    """Deletes an event for good. Other people on it may be notified."""
    chosen = _choose(context, arguments)

    def perform() -> Result:
        writing.remove(context, chosen.anchor.id, onward=chosen.onward)
        return Result(f"Deleted the event{chosen.scope}.", {"id": chosen.event.id, "span": arguments.span})

    return chosen.telling_guests(Plan(perform, chosen.card("Delete event", "Delete"), [chosen.event.target]))
