"""The way from one place to another, with when to leave and when one arrives."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from mac_agent import dates
from mac_agent.areas._inputs import AnyCase, Title
from mac_agent.areas._listing import counted
from mac_agent.areas.maps import places
from mac_agent.areas.maps.places import Place, show_distance
from mac_agent.context import Context
from mac_agent.tools import Arguments, tool
from mac_protocol.content import combined, line, wrap
from mac_protocol.errors import Invalid
from mac_protocol.plans import Risk
from mac_protocol.results import Item, Result

_LINK_FLAGS = {"driving": "d", "walking": "w", "transit": "r"}


class GetDirections(Arguments):
    origin: Title = Field(alias="from", description="An address or place. The Mac's own location is not known.")
    destination: Title = Field(alias="to", description="An address or place.")
    transport: Annotated[Literal["driving", "walking", "transit"], AnyCase] = "driving"
    depart_at: str | None = Field(None, description="When to leave, such as 'in 20 minutes'; by default now.")
    arrive_by: str | None = Field(None, description="Instead: when to be there. A day and time, as 2026-10-05T15:00.")


def _moment(text: str | None, argument: str, now: datetime) -> datetime | None:
    when = dates.parse(text, now, argument) if text else None
    if when and not when.has_time:
        raise Invalid(f"{argument} needs a time of day.")
    if when and when.start < now.replace(second=0, microsecond=0):
        raise Invalid(f"{argument} ({dates.show(when.start, now.tzinfo)}) is in the past.")
    return when.start if when else None


def _duration(seconds: float) -> str:
    hours, minutes = divmod(max(round(seconds / 60), 1), 60)
    return f"{hours} h {minutes} min" if hours else counted(minutes, "minute")


@tool("maps", Risk.READ, network=True)
def get_directions(context: Context, arguments: GetDirections) -> Result:
    """Gives distance, travel time, departure, arrival and the turns, through Apple Maps. For transit it gives only
    distance and times. Check that the two places it found are the ones meant."""
    if arguments.depart_at and arguments.arrive_by:
        raise Invalid("Give depart_at or arrive_by, not both.")
    now, zone = dates.local(context.now, context.zone), context.zone
    depart, arrive = (
        _moment(arguments.depart_at, "depart_at", context.now),
        _moment(arguments.arrive_by, "arrive_by", context.now),
    )
    route = places.ask(
        "route",
        origin=arguments.origin,
        destination=arguments.destination,
        transport=arguments.transport,
        depart=depart and depart.timestamp(),
        arrive=arrive and arrive.timestamp(),
    )
    origin, destination, takes = Place.of(route["from"]), Place.of(route["to"]), timedelta(seconds=route["seconds"])
    leaves = arrive - takes if arrive else depart or now
    if "departs" in route:
        leaves = datetime.fromtimestamp(route["departs"], UTC)
    steps = [
        {"instruction": text, "meters": round(step["meters"])}
        for step in route["steps"]
        if (text := line(step["instruction"]))
    ]
    summary = f"{show_distance(route['meters'])}, {_duration(route['seconds'])} ({arguments.transport})"
    schedule = f"Leave {dates.show(leaves, zone)}, arrive {dates.show(leaves + takes, zone)} ({zone})."
    schedule += " That departure has already passed." if arrive and leaves < now else ""
    flag, via = _LINK_FLAGS[arguments.transport], line(route["via"])
    link = places.link("https://maps.apple.com/", saddr=origin.position, daddr=destination.position, dirflg=flag)
    lines = [f"From: {origin}", f"To: {destination}", *([f"Via: {via}"] if via else []), f"Link: {link}"]
    lines += [f"{n}. {step['instruction']} ({show_distance(step['meters'])})" for n, step in enumerate(steps, 1)]
    data = {
        "from": origin.data(),
        "to": destination.data(),
        "transport": arguments.transport,
        "meters": round(route["meters"]),
        "seconds": round(route["seconds"]),
        "depart": dates.iso(leaves, zone),
        "arrive": dates.iso(leaves + takes, zone),
        "via": via,
        "steps": steps,
        "link": link,
    }
    item = Item("place", combined(" to ", [origin.name, destination.name]), summary, schedule, details={"Link": link})
    return Result(f"{summary}. {schedule}\n" + wrap("directions", "\n".join(lines)), data, [item])
