"""A briefing as plain text or Markdown, for a terminal or a notice."""

import re
from collections.abc import Callable
from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from app.briefing.schemas import Briefing, DayTally, TaskLine, TaskList
from app.core.arguments.fields import excerpt
from app.core.money import spend

_LONGEST_TEXT = 2_000
# Enough that agents' words cannot become a link, an image, a tag or a mention where Markdown is rendered.
_MARKDOWN_MARKS = re.compile(r"([\\`*_\[\]<>|~&@])")


def headline(briefing: Briefing) -> str:
    totals = briefing.totals
    needs = {0: "Nothing needs you", 1: "1 thing needs you"}.get(
        totals.needs_you, f"{totals.needs_you:,} things need you"
    )
    broken = totals.failed + totals.incomplete
    problems = f", {broken:,} {'run' if broken == 1 else 'runs'} went wrong" if broken else ""
    counts = [(tasks.count, state) for state, tasks in briefing.tasks if tasks.count]
    states = [
        f"{count:,} {'' if place else 'task ' if count == 1 else 'tasks '}{state}"
        for place, (count, state) in enumerate(counts)
    ]
    return ", ".join([f"{needs}, {totals.shipped:,} shipped{problems}", *states])


def as_text(briefing: Briefing, *, markdown: bool = False, base_url: str | None = None) -> str:
    """With `base_url`, it ends with the dashboard's address, and in Markdown what needs the owner links there."""
    zone, totals = ZoneInfo(briefing.timezone), briefing.totals

    def safe(text: str) -> str:
        line = excerpt(" ".join(text.split()), _LONGEST_TEXT)
        return _MARKDOWN_MARKS.sub(r"\\\1", line) if markdown else line

    def at(moment: datetime) -> str:
        local = moment.astimezone(zone)
        return f"{local:%a} {local.day} {local:%b %H:%M}"

    def linked(text: str, path: str) -> str:
        return f"[{safe(text)}]({base_url}{path})" if markdown and base_url else safe(text)

    needs = [f"- {_kind(item.kind)}: {linked(item.title, f'/inbox/{item.id}')}" for item in briefing.needs_you]
    runs = [
        f"- {safe(run.agent_id)}, {at(run.started_at)}, {run.status}: {safe(run.summary or run.task or 'no summary')}"
        for run in briefing.runs
    ]
    decisions = [
        f"- {safe(each.text)} ({safe(each.author)}, {safe(each.scope)}, {each.status})" for each in briefing.decisions
    ]

    def tasks(listed: TaskList, remark: Callable[[TaskLine], str]) -> list[str]:
        lines = [f"- {linked(task.title, f'/tasks/{task.id}')}{safe(remark(task))}" for task in listed.items]
        return _with_rest(lines, listed.count)

    def when_due(task: TaskLine) -> str:
        # A bare date is stored as its day's last minute.
        due = at(task.due).removesuffix(" 23:59") if task.due else ""
        return f": {'overdue since ' * task.overdue}{due}, for {task.assignee.removeprefix('agent:')}"

    sections = {
        "Needs you": _with_rest(needs, totals.needs_you),
        "Stuck": tasks(briefing.tasks.stuck, lambda task: f": {task.stuck_because}"),
        "Due": tasks(briefing.tasks.due, when_due),
        "Got done": tasks(briefing.tasks.done, _outcome),
        "Day by day": [_day(day) for day in briefing.days if day.runs or day.shipped or day.tasks_done],
        "Shipped": _shipped(briefing, safe),
        "Failed and incomplete runs": _with_rest(runs, totals.failed + totals.incomplete),
        "New decisions": _with_rest(decisions, totals.decisions),
        "Spend": [
            f"- {safe(agent.agent_id)}: {spend(agent.cost_usd, agent.runs_without_cost)}"
            for agent in briefing.agents
            if agent.cost_usd or agent.runs_without_cost
        ],
        "Up next": [f"- {at(run.next_run_at)}: {safe(run.agent_id)}" for run in briefing.upcoming],
    }
    if len(sections["Spend"]) > 1:
        sections["Spend"].append(f"- In all: {spend(totals.cost_usd, totals.runs_without_cost)}")
    blocks = [f"{headline(briefing)}. From {at(briefing.since)} to {at(briefing.until)}, {safe(briefing.timezone)}."]
    blocks += [
        "\n".join([f"## {name}\n" if markdown else name.upper(), *lines]) for name, lines in sections.items() if lines
    ]
    return "\n\n".join([*blocks, base_url] if base_url else blocks)


def _outcome(task: TaskLine) -> str:
    return f": done by {task.claimed_by or 'you'}{'. ' * bool(task.lead)}{task.lead}"


def _day(day: DayTally) -> str:
    counts = f"{day.tasks_done:,} done, {day.shipped:,} shipped, {day.runs:,} {'run' if day.runs == 1 else 'runs'}"
    return f"- {day.date:%a} {day.date.day} {day.date:%b}: {counts}, {spend(day.cost_usd, day.runs_without_cost)}"


def _kind(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


def _with_rest(lines: list[str], total: int, indent: str = "") -> list[str]:
    return [*lines, f"{indent}- and {total - len(lines):,} more"] if total > len(lines) else lines


def _shipped(briefing: Briefing, safe: Callable[[str], str]) -> list[str]:
    shown = {agent_id: list(items) for agent_id, items in groupby(briefing.shipped, lambda item: item.agent_id)}
    lines = []
    for agent in briefing.agents:
        if agent.shipped:
            items = shown.get(agent.agent_id, [])
            titles = [f"  - {safe(item.title)}{': ' * bool(item.lead)}{safe(item.lead)}" for item in items]
            lines += [f"- {safe(agent.agent_id)}", *_with_rest(titles, agent.shipped, "  ")]
    return lines
