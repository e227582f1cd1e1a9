"""Deliverables: a draft in two versions with a share link, a spreadsheet and a chart."""

from app.files.links import create_share
from app.files.schemas import ShareCreate
from web.demo import Demo

_DRAFT = """# Online booking is here

Patients can now book, move and cancel appointments without calling the front desk.

## What changes for a clinic

- Free slots come from the calendar that the clinic already keeps.
- Reminders go out by text message a day before.
"""
_ADDED = "- A cancelled slot is offered to the waiting list at once.\n\nIt is included in every plan from **Monday**.\n"
_SPENDING = """vendor,category,last month,this month
Hosting,Infrastructure,398.20,412.80
Telephony,Infrastructure,231.40,268.15
Accounting,Services,650.00,650.00
Help desk,Software,147.00,147.00
"""
_TICKETS = {"Mon": 34, "Tue": 41, "Wed": 29, "Thu": 22, "Fri": 18}


def fill(demo: Demo) -> None:
    for hours, text in ((50, _DRAFT), (6, _DRAFT + _ADDED)):
        demo.ago(hours=hours)
        draft = demo.call("writer", "file_put_text", ref="announcement.md", project="launch", content=text)
    demo.runtime.write(create_share, demo.owner, draft["id"], ShareCreate(label="The design agency"))
    demo.ago(hours=26)
    demo.call("bookkeeper", "file_put_text", ref="spending.csv", project="finance", content=_SPENDING)
    demo.ago(hours=20)
    demo.call("support", "file_put_text", ref="tickets-by-day.svg", project="support", content=_chart())


def _chart() -> str:
    bars = "".join(
        f'<g transform="translate({30 + 100 * place})">'
        f'<rect y="{260 - 5 * count}" width="70" height="{5 * count}" rx="4" fill="#5b6ee1"/>'
        f'<text x="35" y="{250 - 5 * count}">{count}</text><text x="35" y="284">{day}</text></g>'
        for place, (day, count) in enumerate(_TICKETS.items())
    )
    style = 'font-family="sans-serif" font-size="14" text-anchor="middle" fill="#50535d"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="530" height="300" {style}>{bars}</svg>'
