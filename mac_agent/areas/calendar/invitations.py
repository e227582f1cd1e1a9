"""Invites people to a saved event. EventKit cannot set attendees, so this one step scripts the Calendar app."""

from collections.abc import Sequence
from pathlib import Path

from mac_agent.areas.calendar.events import Event
from mac_agent.context import Context
from mac_agent.macos.automation import automation
from mac_agent.macos.eventkit import Calendar
from mac_agent.macos.scripts import Script
from mac_protocol.errors import Invalid, MacError, NotPermitted, OutcomeUnknown

CONTROL_CALENDAR = automation("Calendar", "com.apple.iCal")
_INVITE = Script(Path(__file__).with_name("invite.js"), CONTROL_CALENDAR)


def check_possible(context: Context, calendar: Calendar) -> None:
    if calendar.local:
        raise Invalid("A calendar that is only on this Mac cannot send invitations. Name one of an account.")
    if (state := CONTROL_CALENDAR.probe(context)).blocks:
        raise CONTROL_CALENDAR.denied(state)


def invite(event: Event, calendar: Calendar, addresses: Sequence[str]) -> tuple[list[str], str]:
    """Who is on the event afterwards, and that in words. The event exists either way, and each answer says so."""
    request = {"calendar": calendar.title, "ids": list(filter(None, event.item_ids)), "addresses": addresses}
    try:
        listed = {address.casefold() for address in _INVITE.run(request, timeout=60)}
    except NotPermitted as error:
        return [], f" Nobody was invited. {error} Do not create the event again."
    except MacError as error:
        raise OutcomeUnknown(
            f"The event was created (id: {event.id}), but whether the invitations went out is unknown. {error} "
            "Do not create it again; list_events with include_attendees shows who is on it."
        ) from error
    invited = [address for address in addresses if address.casefold() in listed]
    note = f" Invited: {', '.join(invited)}." if invited else ""
    if missed := [address for address in addresses if address not in invited]:
        note += f" Calendar did not invite {', '.join(missed)}; the owner can add them there. Do not create it again."
    return invited, note
