"""A laptop that is open from 9 to 6, with agents that are dead or healthy."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from app.access.key_files import ensure_key_files
from app.access.service import authenticate
from app.background import Presence
from app.core.background.sweeps import run_sweep
from app.core.storage.models import FeedItem
from app.core.tools.invoke import call_tool
from app.features import TOOLS
from app.main import open_runtime

MONDAY = datetime(2030, 3, 4, tzinfo=UTC)


def at(day, hour, minute=0):
    return MONDAY + timedelta(days=day, hours=hour, minutes=minute)


class Laptop:
    def __init__(self, runtime, clock):
        self.runtime, self.clock, self.presence = runtime, clock, Presence(runtime)
        ensure_key_files(runtime)
        with runtime.database.read() as session:
            self.caller = authenticate(session, (runtime.settings.home / "owner.key").read_text())

    def call(self, agent_id, tool, **arguments):
        call_tool(self.runtime, TOOLS[tool], self.caller, {"agent_id": agent_id} | arguments)

    def add(self, agent_id, schedule, **settings):
        self.call(agent_id, "ready", schedule=schedule, timezone="UTC", **settings)

    def start(self, agent_id):
        self.call(agent_id, "heartbeat", status="running", deliver="none")

    def run(self, agent_id):
        self.start(agent_id), self.call(agent_id, "heartbeat", status="idle")

    def stay_open(self, since, until, each_step=lambda _now: None, step=1):
        while since <= until:
            self.clock.now = since
            self.presence.mark()
            each_step(since)
            run_sweep(self.runtime, "flag_missed_runs"), run_sweep(self.runtime, "mark_silent_runs")
            since += timedelta(minutes=step)

    def alarms(self):
        """Each alarm's agent, with its time to the minute."""
        with self.runtime.database.read() as session:
            raised = session.scalars(select(FeedItem).filter_by(kind="problem.raised").order_by(FeedItem.id))
            return sorted((each.agent_id, each.created_at.replace(second=0, microsecond=0)) for each in raised)


@pytest.fixture
def laptop(settings, clock, monkeypatch):
    # A step of the simulation must not pass for an absence.
    monkeypatch.setattr("app.background._ABSENCE", timedelta(minutes=21))
    clock.now = at(0, 9)
    with open_runtime(settings, clock) as runtime:
        yield Laptop(runtime, clock)


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("restarts", [False, True])
def test_in_a_week_each_dead_agent_is_reported_once_and_no_healthy_one(laptop, restarts):
    def on_waking(now):
        return (now.hour, now.minute) == (9, 5)

    forms = {
        # The schedule, when a healthy agent runs, and when the dead one is reported.
        "daily": ("@daily", on_waking, at(2, 9, 10)),
        "seven": ("0 7 * * *", on_waking, at(2, 9, 10)),
        "weekdays": ("0 7 * * 1-5", lambda now: on_waking(now) and now.weekday() < 5, at(2, 9, 10)),
        "twelve-hours": ("every 12h", on_waking, at(2, 9, 10)),
        "one-day": ("every 1d", on_waking, at(1, 9, 10)),
        "noon": ("0 12 * * *", lambda now: (now.hour, now.minute) == (12, 0), at(0, 12, 10)),
        "hourly": ("@hourly", lambda now: now.minute == 0 and now.hour > 9, at(0, 10, 10)),
        "two-hours": ("every 2h", lambda now: now.minute == 0 and now.hour in (11, 13, 15, 17), at(0, 11, 10)),
    }
    for name, (schedule, _, _) in forms.items():
        laptop.add(f"dead-{name}", schedule), laptop.add(name, schedule)

    def run_the_healthy(now):
        for name, (_, runs_at, _) in forms.items():
            if runs_at(now):
                laptop.run(name)

    for day in (0, 1, 2, 3, 4, 7):
        if restarts:
            laptop.presence = Presence(laptop.runtime)
        laptop.stay_open(at(day, 9), at(day, 9, 15), run_the_healthy, step=5)
        laptop.stay_open(at(day, 9, 20), at(day, 18), run_the_healthy, step=20)
    alarms = laptop.alarms()
    assert [name for name, _ in alarms] == sorted(f"dead-{name}" for name in forms)
    for name, raised_at in alarms:
        assert timedelta(0) <= raised_at - forms[name.removeprefix("dead-")][2] <= timedelta(minutes=10), name


def test_a_dead_weekly_agent_is_reported_in_the_second_week(laptop):
    laptop.add("job", "@weekly")
    for day in range(16):
        laptop.stay_open(at(day, 9), at(day, 9, 12), step=12)
    assert [(name, when.date()) for name, when in laptop.alarms()] == [("job", at(13, 9).date())]


def test_a_miss_from_before_the_sleep_keeps_the_rest_of_its_grace(laptop):
    laptop.add("dead", "55 17 * * *"), laptop.add("late", "55 17 * * *")
    laptop.stay_open(at(0, 17, 50), at(0, 18))
    laptop.stay_open(at(1, 9), at(1, 9, 4))
    assert laptop.alarms() == []
    laptop.run("late"), laptop.stay_open(at(1, 9, 5), at(1, 9, 6))
    assert [name for name, _ in laptop.alarms()] == ["dead"]


def test_a_grace_longer_than_each_waking_still_runs_out(laptop):
    laptop.add("job", "5 9 * * *", grace_seconds=1800)
    for day in range(3):
        laptop.stay_open(at(day, 9), at(day, 9, 15))
    assert [name for name, _ in laptop.alarms()] == ["job"]


def test_short_wakes_in_the_night_do_not_count_against_an_hourly_job(laptop):
    laptop.add("job", "@hourly")
    for hour in (9, 20, 23, 33):
        laptop.stay_open(at(0, hour, 10), at(0, hour, 25))
    assert laptop.alarms() == []


def test_a_dead_run_times_out_although_the_laptop_sleeps_before_each_time_out(laptop):
    laptop.add("job", None, timeout_seconds=3600), laptop.start("job")
    for day in range(2):
        laptop.stay_open(at(day, 9), at(day, 9, 25))
    assert laptop.alarms() == []
    laptop.stay_open(at(2, 9), at(2, 9, 25))
    assert [name for name, _ in laptop.alarms()] == ["job"]


def test_a_run_that_was_silent_before_the_sleep_is_not_forgiven(laptop, clock):
    laptop.add("job", None, timeout_seconds=60), laptop.start("job")
    clock.advance(minutes=2), laptop.presence.mark()
    laptop.stay_open(at(1, 9), at(1, 9))
    assert laptop.alarms() == [("job", at(1, 9))]
