"""A week of scheduled runs, in the order in which they would have happened."""

import random
from datetime import datetime, timedelta

from app.briefing.periods import note_look
from app.core.times import system_clock
from app.entries.editing import create_entry
from app.entries.schemas import EntryCreate
from app.inbox.batches import resolve_many
from app.inbox.schemas import ResolveMany
from web.demo import Demo
from web.demo.reports import EVENTS, REPORTS

_DAYS = 7
# Agent: task, hours between runs, hours before now of the last one, and the usual cost.
_SHIFTS = {
    "bookkeeper": ("Reconcile yesterday's payouts", 24, 7, 0.08),
    "reviewer": ("Review the open pull requests", 24, 6, 0.61),
    "scout": ("Scan the market", 24, 4, 0.44),
    "pipeline": ("Update the pipeline", 24, 3, 0.17),
    "support": ("Triage new tickets", 8, 2, 0.12),
    "chief-of-staff": ("Plan the day", 24, 1, 0.23),
    "uptime": ("Probe the endpoints", 4, 1, 0),
}
# Agent, and how many runs ago.
_FAILURES = {("uptime", 9): "The status page timed out after 30 s", ("support", 11): "The help desk answered 503"}
_CORRECTED = (
    "# Refund policy\n\nRefunds are allowed within 30 days of a payment.\n\n"
    "They go back to the original payment method and take up to five working days."
)


def fill(demo: Demo) -> None:
    hour = system_clock().astimezone(demo.runtime.settings.zone).replace(minute=0, second=0, microsecond=0)
    shifts = sorted(
        (hour - timedelta(hours=last + every * back), agent_id, back)
        for agent_id, (_, every, last, _) in _SHIFTS.items()
        for back in range(_DAYS * 24 // every)
    )
    demo.ago(days=_DAYS, hours=12)
    for agent_id, (_, every, last, _) in _SHIFTS.items():
        hours = sorted({(hour.hour - last + step) % 24 for step in range(0, 24, every)})
        demo.call(agent_id, "ready", schedule=f"0 {','.join(map(str, hours))} * * *")
    chance, yesterday = random.Random(7), hour - timedelta(hours=20)
    for shift in shifts:
        if shift[0] < yesterday:
            _run(demo, chance, *shift)
    _owner_catches_up(demo, yesterday)
    for shift in shifts:
        if shift[0] >= yesterday:
            _run(demo, chance, *shift)


def _run(demo: Demo, chance: random.Random, start: datetime, agent_id: str, back: int) -> None:
    task, _, _, cost = _SHIFTS[agent_id]
    demo.at(start + timedelta(seconds=chance.randint(2, 40)))
    demo.call(agent_id, "heartbeat", status="running", task=task)
    for message in EVENTS[agent_id]:
        demo.wait(chance.randint(40, 300))
        demo.call(agent_id, "event", message=message)
    demo.wait(chance.randint(20, 200))
    if failure := _FAILURES.get((agent_id, back)):
        demo.call(agent_id, "heartbeat", status="failed", summary=failure)
        return
    summary = "All six endpoints answered" if agent_id == "uptime" else "Nothing new to report"
    for report in REPORTS.get(agent_id, [])[back : back + 1]:
        demo.call(agent_id, "result", content=report, trust="conclusion" if agent_id == "scout" else "exploratory")
        summary = report.partition("\n")[0].removeprefix("# ")
    spent = round(cost * chance.uniform(0.7, 1.3), 2)
    usage = {"cost_usd": spent, "tokens": int(spent * 130_000)} if spent else {}
    demo.call(agent_id, "heartbeat", status="idle", summary=summary, state={"read_up_to": f"{start:%F}"}, **usage)


def _owner_catches_up(demo: Demo, moment: datetime) -> None:
    demo.at(moment)
    for agent_id in REPORTS:
        resolve_many(demo.runtime, demo.owner, ResolveMany(resolution="approve", agent_id=agent_id))
    demo.runtime.write(create_entry, demo.owner, EntryCreate(content=_CORRECTED, ref="refunds", trust="authoritative"))
    demo.runtime.write(note_look, moment, moment)
