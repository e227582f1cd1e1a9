"""Counts what each calendar holds, so that an empty answer can be told from a question outside the data."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from mac_agent import dates
from mac_agent.areas._listing import counted
from mac_agent.areas._rows import joined
from mac_agent.areas.calendar import reading, times
from mac_agent.areas.calendar.look import InCalendar
from mac_agent.areas.calendar.names import Directory
from mac_agent.areas.calendar.times import Period
from mac_agent.context import Context
from mac_agent.macos.eventkit import CALENDARS, Entity
from mac_agent.tools import tool
from mac_protocol.content import wrap
from mac_protocol.plans import Risk
from mac_protocol.results import Item, Result


class CalendarCoverage(InCalendar):
    first: str = Field("20 years ago", alias="from", description=f"Start of the counted range. {dates.HELP}")
    last: str = Field("in 5 years", alias="to", description="Its end; a day counts whole.")


def _tally(occurrences: Sequence[tuple[str, Period]], window: Period) -> dict[str, Any]:
    inside = [(series, period) for series, period in occurrences if period.touches(window)]
    after = sum(period.start >= window.end for _, period in occurrences)
    days = [period.start.date().isoformat() for _, period in inside]
    return {
        "occurrences": len(inside),
        "series": len({series for series, _ in inside}),
        "earliest": min(days, default=None),
        "latest": max(days, default=None),
        "before_window": len(occurrences) - len(inside) - after,
        "after_window": after,
    }


def _in_words(tally: dict[str, Any]) -> str:
    inside = f"{counted(tally['occurrences'], 'occurrence')} of {tally['series']:,} series"
    return joined(
        f"{inside}, {tally['earliest']} to {tally['latest']}" if tally["occurrences"] else "nothing in the range",
        tally["before_window"] and f"at least {tally['before_window']:,} earlier",
        tally["after_window"] and f"at least {tally['after_window']:,} later",
    )


@tool("calendar", Risk.READ, needs=[CALENDARS])
def calendar_coverage(context: Context, arguments: CalendarCoverage) -> Result:
    """Counts each calendar's occurrences and series (a single event is a series of one), with the earliest and latest
    day. Use it when a search comes back empty. The figures are exact inside the range; 1,400 days on either side are
    counted too, to show whether there is more."""
    began = time.monotonic()
    window = times.window(arguments.first, arguments.last, context.now, times.MAX_SCAN_DAYS)
    directory = Directory(context, Entity.EVENT)
    ids = directory.ids(arguments.calendar)
    wider = Period(window.start - reading.SEGMENT, window.end + reading.SEGMENT)
    held = defaultdict(list)
    for calendar_id, series, period in reading.outline(context, wider, ids):
        held[calendar_id].append((series, period))
    tallies = {directory.name(each): _tally(held[each], window) for each in ids or (one.id for one in directory.all)}
    total = sum(tally["occurrences"] for tally in tallies.values())
    rows = "\n".join(f"- {name} | {_in_words(tally)}" for name, tally in tallies.items())
    return Result(
        f"{counted(total, 'occurrence')} {times.show_window(window, context.zone)}.\n{wrap('calendars', rows)}",
        {
            "calendars": [{"name": name, **tally} for name, tally in tallies.items()],
            "occurrences": total,
            "from": window.start.isoformat(),
            "to": window.end.isoformat(),
            "seconds": round(time.monotonic() - began, 3),
        },
        [Item("info", name, body=_in_words(tally)) for name, tally in tallies.items()],
        disclosed={"names of calendars": len(tallies)},
    )
