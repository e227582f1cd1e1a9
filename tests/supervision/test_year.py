"""A year of schedules, against times worked out here from the wall clock and without cronsim."""

import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import select

from app.access.key_files import ensure_key_files
from app.access.service import authenticate
from app.core.background.sweeps import run_sweep
from app.core.tools.invoke import call_tool
from app.features import TOOLS
from app.inbox.models import InboxItem
from app.inbox.problems import standing_problems
from app.main import open_runtime

YEAR = [date(2030, 1, 1) + timedelta(days=number) for number in range(365)]
GRACE = timedelta(seconds=600)


def on_the_wall(day, wall, zone):
    """As in crontab: a time that spring skips runs right after the change, and one that autumn repeats runs once."""
    local = datetime.combine(day, wall, zone)
    while local.astimezone(UTC).astimezone(zone).time() != local.time():
        local += timedelta(minutes=1)
    return local.astimezone(UTC)


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize(
    ("zone", "cron", "wall", "weekdays"),
    [
        ("Europe/Berlin", "30 2 * * *", time(2, 30), range(7)),
        ("America/New_York", "30 1 * * *", time(1, 30), range(7)),
        ("America/New_York", "0 7 * * 1-5", time(7), range(5)),
        ("America/Santiago", "@daily", time(0), range(7)),
    ],
)
def test_no_false_alarm_and_no_missed_one(settings, clock, zone, cron, wall, weekdays):
    due_times = [on_the_wall(day, wall, ZoneInfo(zone)) for day in YEAR if day.weekday() in weekdays]
    chance = random.Random(cron)
    clock.now = due_times[0] - timedelta(hours=1)
    with open_runtime(settings, clock) as runtime:
        ensure_key_files(runtime)
        with runtime.database.read() as session:
            caller = authenticate(session, (settings.home / "agent.key").read_text())

        def call(tool, **arguments):
            call_tool(runtime, TOOLS[tool], caller, {"agent_id": "job"} | arguments)

        def alarms_at(moment):
            clock.now = moment
            run_sweep(runtime, "flag_missed_runs")
            with runtime.database.read() as session:
                return sum(session.scalars(select(InboxItem.count))), bool(standing_problems(session, "job"))

        call("ready", schedule=cron, timezone=zone)
        skipped = 0
        for due in due_times:
            runs = chance.random() > 0.1
            start = due + timedelta(seconds=chance.randint(-120, 590))
            assert alarms_at(start if runs else due + GRACE - timedelta(seconds=1))[0] == skipped, due
            if runs:
                call("heartbeat", status="running", deliver="none")
                call("heartbeat", status="idle")
            skipped += not runs
            assert alarms_at(due + GRACE + timedelta(seconds=1)) == (skipped, not runs), due
        assert skipped > 10
