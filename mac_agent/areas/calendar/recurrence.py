"""How an event repeats and when it alerts: the arguments, their rules, and the words for them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from mac_agent import dates
from mac_agent.areas._inputs import AnyCase, AsList
from mac_agent.areas._listing import counted
from mac_agent.tools import Arguments
from mac_protocol.errors import Invalid
from orbit_formats.dates import WEEKDAYS, weekday_named

FREQUENCIES = ("daily", "weekly", "monthly", "yearly")  # in the order of EKRecurrenceFrequency
_UNITS = dict(zip(FREQUENCIES, ("day", "week", "month", "year"), strict=True))
_ORDINALS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last"}
MAX_ALARMS = 10


def _weekday(value: Any) -> Any:
    index = weekday_named(str(value).strip().lower())
    return value if index is None else WEEKDAYS[index]


Weekday = Annotated[
    Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"], BeforeValidator(_weekday)
]


@dataclass(frozen=True)
class Rule:
    frequency: str
    interval: int = 1
    weekdays: tuple[int, ...] = ()  # Monday is 0
    week: int = 0  # which of these weekdays in the month; 0 is each
    count: int = 0
    until: datetime | None = None
    fixed_days: bool = False  # it names its days, which therefore do not follow the event's start

    def __str__(self) -> str:
        words = self.frequency if self.interval == 1 else f"every {self.interval} {_UNITS[self.frequency]}s"
        if self.weekdays:
            which = f"the {_ORDINALS.get(self.week, self.week)} " if self.week else ""
            words += f" on {which}{', '.join(WEEKDAYS[day].title() for day in self.weekdays)}"
        if self.until:
            return f"{words} until {dates.show_day(self.until.date())}"
        return f"{words}, {counted(self.count, 'time')}" if self.count else words


@dataclass(frozen=True)
class Alarms:
    minutes_before: tuple[int, ...] = ()
    moments: tuple[datetime, ...] = ()

    def __str__(self) -> str:
        offsets = (
            f"{counted(abs(n), 'minute')} {'before' if n >= 0 else 'after the start'}" for n in self.minutes_before
        )
        return ", ".join((*offsets, *(dates.show(moment, moment.tzinfo) for moment in self.moments)))


class AlarmArguments(Arguments):
    alarm_minutes_before: Annotated[list[Annotated[int, Field(ge=0, le=527_040)]], AsList] = Field(
        [], max_length=MAX_ALARMS, description="Alerts, in minutes before the start; 0 is at the start."
    )
    alarm_at: Annotated[list[str], AsList] = Field(
        [], max_length=MAX_ALARMS, description="Alerts at fixed moments, each a day and time."
    )

    def alarms(self, now: datetime) -> Alarms:
        moments = [dates.parse(text, now, "alarm_at") for text in self.alarm_at]
        if not all(moment.has_time for moment in moments):
            raise Invalid("alarm_at needs a time of day as well as a day.")
        return Alarms(tuple(sorted(set(self.alarm_minutes_before))), tuple(sorted({when.start for when in moments})))


class RecurrenceArguments(Arguments):
    recurrence: Annotated[Literal["daily", "weekly", "monthly", "yearly"], AnyCase] | None = Field(
        None, description="Makes it repeat. The start is always an occurrence, even where the rule would not pick it."
    )
    recurrence_interval: int | None = Field(None, ge=1, le=999, description="2 is every second day, week, ...")
    recurrence_days: Annotated[list[Weekday], AsList] = Field(
        [], max_length=7, description="Weekdays, for a weekly or monthly rule."
    )
    recurrence_week: int | None = Field(
        None, ge=-1, le=5, description="Monthly only: which such weekday of the month, 1 to 5, or -1 for the last."
    )
    recurrence_count: int | None = Field(None, ge=1, le=10_000, description="Ends after so many occurrences.")
    recurrence_until: str | None = Field(None, description="Instead of a count: the last day it may occur on.")

    def rule(self, start: datetime, now: datetime) -> Rule | None:
        if self.recurrence is None:
            if given := [name for name in RecurrenceArguments.model_fields if getattr(self, name)]:
                raise Invalid(f"{given[0]} needs recurrence: daily, weekly, monthly or yearly.")
            return None
        if self.recurrence_count and self.recurrence_until:
            raise Invalid("Give recurrence_count or recurrence_until, not both.")
        if self.recurrence_days and self.recurrence not in ("weekly", "monthly"):
            raise Invalid("recurrence_days goes with a weekly or monthly recurrence.")
        if self.recurrence_week is not None and (self.recurrence != "monthly" or self.recurrence_week == 0):
            raise Invalid("recurrence_week goes with a monthly recurrence, and is 1 to 5, or -1 for the last.")
        until = dates.parse(self.recurrence_until, now, "recurrence_until").latest if self.recurrence_until else None
        if until and until < start:
            raise Invalid("recurrence_until is before the event's start.")
        weekdays = sorted({WEEKDAYS.index(day) for day in self.recurrence_days})
        return Rule(
            self.recurrence,
            self.recurrence_interval or 1,
            tuple(weekdays or ([start.weekday()] if self.recurrence_week else [])),
            self.recurrence_week or 0,
            self.recurrence_count or 0,
            until and until.replace(microsecond=0),
        )
