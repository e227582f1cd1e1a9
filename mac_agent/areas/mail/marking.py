"""Changing whether a message is read, directly or by showing it."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from mac_agent.areas._listing import counted
from mac_agent.areas.mail import scripted, shown
from mac_agent.areas.mail.model import Mail, gone
from mac_agent.areas.mail.reading import WhichMail, on_card, pinned
from mac_agent.areas.mail.scripted import CHANGE, MAIL
from mac_agent.context import Context
from mac_agent.permissions import FULL_DISK_ACCESS
from mac_agent.tools import tool
from mac_protocol.errors import MacError
from mac_protocol.plans import Card, Plan, Risk
from mac_protocol.results import Result

# The work is small, but a busy Mail has been seen to take far longer than other scripts are given.
MARK_SECONDS = 120


class MarkMail(WhichMail):
    read: bool = Field(True, description="False marks it as unread.")


class OpenMail(WhichMail):
    select: bool = Field(False, description="Select it in Mail's main window instead of opening a window for it.")


def plan(context: Context, mails: Sequence[Mail], *, read: bool) -> Plan:
    addresses, state = scripted.addresses(mails), "read" if read else "unread"

    def perform() -> Result:
        marked = sum(CHANGE.change({"action": "mark", "addresses": addresses, "read": read}, timeout=MARK_SECONDS))
        if not marked:
            raise MacError("Mail did not mark it. The message may have been moved: use search_mail again.")
        rest = f" Mail did not mark the other {len(mails) - marked}." if marked < len(mails) else ""
        return Result(f"Marked {counted(marked, 'message')} as {state}.{rest}", {"marked": marked, "read": read})

    card = Card(f"Mark as {state}", [on_card(context, mail) for mail in mails], verb="Mark")
    return Plan(perform, card, [shown.target(mail) for mail in mails])


@tool("mail", Risk.WRITE, needs=[MAIL], may_use=[FULL_DISK_ACCESS], timeout=MARK_SECONDS + 5)
def mark_mail_read(context: Context, arguments: MarkMail) -> Plan:
    """Marks one message as read or unread, without showing it."""
    mail = arguments.find(context)
    return replace(plan(context, [mail], read=arguments.read), pinned=pinned(mail))


@tool("mail", Risk.WRITE, needs=[MAIL], may_use=[FULL_DISK_ACCESS])
def open_mail(context: Context, arguments: OpenMail) -> Plan:
    """Shows a message in Mail, which marks it as read. To learn what it says, use read_mail."""
    mail = arguments.find(context)
    [address] = scripted.addresses([mail])

    def perform() -> Result:
        if CHANGE.change({"action": "show", "address": address, "select": arguments.select}) is None:
            raise gone()
        return Result("The message is open in Mail.", {"id": str(mail.id)})

    card = Card("Open in Mail", [on_card(context, mail)], "Mail marks it as read.", "Open")
    return Plan(perform, card, [shown.target(mail)], pinned(mail))
