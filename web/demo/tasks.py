"""A launch in tasks, with one in every state."""

from datetime import timedelta
from typing import Any

from app.core.times import system_clock
from app.runs.acting import as_owner
from app.tasks.adding import add_task
from app.tasks.schemas import TaskCreate
from web.demo import Demo

# Days ago, title, outcome and cost.
_EARLIER = [
    (5, "Write the release notes for 2.4", "Eleven changes, grouped by who they affect.", 0.31),
    (3, "Rewrite the pricing FAQ", "Cut it from 19 questions to 8. Annual prices come first.", 0.27),
    (2, "Draft the welcome mails", "Three mails, on days 1, 3 and 10 of a trial.", 0.42),
    (1, "Collect quotes from the beta survey", "Six quotes that we may use, each with permission.", 0.18),
]
_COMPARISON = (
    "# What switching costs\n\nA team of ten moves in **about two hours**, most of it spent on mapping fields.\n\n"
    "| Step | Time |\n|---|--:|\n| Export | 10 min |\n| Map fields | 80 min |\n| Invite the team | 30 min |"
)
_REPLY = (
    "Hello,\n\nRows with a comma inside quotes were skipped, and that was our mistake. The fix is on its way. "
    "Until then, saving the file with semicolons will import every row."
)


def fill_past(demo: Demo) -> None:
    for days, title, outcome, cost in _EARLIER:
        demo.ago(days=days, hours=1)
        _work(demo, "writer", _add(demo, title, assignee="writer"), cost, status="done", note=outcome)


def fill(demo: Demo) -> None:
    demo.ago(hours=26)
    details = "Everything that must be ready on launch day.\n\n- No rival is named\n- Annual prices come first"
    launch = _add(demo, "Launch the importer", details=details, assignee="chief-of-staff", due=_day(demo, 12))
    fix = _add(demo, "Review the CSV import fix", parent=launch, project="platform", assignee="reviewer")
    guide = _add(
        demo, "Draft the migration guide", parent=launch, assignee="writer", priority="high", due=_day(demo, 1)
    )
    costs = _add(demo, "Work out what switching costs a team", parent=guide, assignee="scout")
    page = _add(demo, "Write the comparison page", parent=launch, assignee="scout", review=True, due=_day(demo, 2))
    _add(demo, "Publish the launch post", parent=launch, assignee="writer", blocked_by=[fix, guide])
    _add(demo, "Renew the bank's access token", assignee="owner", project="finance", due=_day(demo, 0))
    _add(demo, "Chase the trials that are ending", assignee="department:growth", project="sales", due=_day(demo, -1))
    _add(demo, "Tag last month's tickets by cause", project="support", priority="low")
    _add(demo, "Test a restore from backup", assignee="uptime", repeat="every 7d", not_before=_day(demo, 3))
    load = _add(demo, "Load-test the import endpoint", assignee="uptime")
    _add(demo, "Raise the upload limit to 500 MB", project="platform", blocked_by=[load])

    demo.ago(minutes=14)
    _work(demo, "reviewer", fix, 0.22, status="open", note="The branch does not build yet. One test file is missing.")
    _work(demo, "reviewer", fix, 0.48, status="done", note="Approved. Quoted commas and byte-order marks now import.")
    _work(demo, "scout", costs, 0.35, _COMPARISON, status="done", note="About two hours for a team of ten.")
    demo.call("writer", "task_claim", id=guide)
    demo.call("chief-of-staff", "task_update", id=guide, note="Lead with the two-hour figure.")
    written = "# Why teams switch\n\nImport everything in an afternoon, keep your history, and pay for seats you use."
    note = "The page is ready. I left out the table of features, since it would have **named rivals**."
    _work(demo, "scout", page, 0.57, written, status="done", note=note)
    _work(demo, "uptime", load, 0, status="failed", note="Staging refuses more than 20 requests a second.")
    _asks(demo)


def _asks(demo: Demo) -> None:
    demo.ago(minutes=5)
    reply = _add(demo, "Answer the customer whose import lost rows", assignee="support", priority="high")
    demo.call("support", "heartbeat", status="running", task="Work through my tasks")
    demo.call("support", "task_claim", id=reply)
    demo.wait(60)
    demo.call("support", "ask", question="May I send this reply?", draft=_REPLY)
    demo.call("support", "heartbeat", status="idle", summary="Drafted the reply", cost_usd=0.07)
    demo.call(
        "chief-of-staff",
        "ask",
        question="On which day shall we announce the importer?",
        options=["Tuesday", "Thursday"],
        default="Thursday",
        expires_at=(system_clock() + timedelta(hours=6)).isoformat(),
    )


def _add(demo: Demo, title: str, **fields: Any) -> str:
    wanted = TaskCreate(title=title, **fields)
    with demo.runtime.database.write() as session:
        return add_task(session, as_owner(demo.owner), wanted, wanted.repeat)[0].id


def _day(demo: Demo, ahead: int) -> str:
    return f"{system_clock().astimezone(demo.runtime.settings.zone) + timedelta(days=ahead):%F}"


def _work(demo: Demo, agent_id: str, task_id: str, cost: float, result: str | None = None, **ending: str) -> None:
    demo.call(agent_id, "heartbeat", status="running", task="Work through my tasks")
    demo.call(agent_id, "task_claim", id=task_id)
    demo.wait(95)
    entry_id = result and demo.call(agent_id, "result", content=result)["id"]
    demo.call(agent_id, "task_update", id=task_id, entry_id=entry_id, **ending)
    demo.call(agent_id, "heartbeat", status="idle", summary=ending["note"].partition(".")[0], cost_usd=cost)
