"""What a worker does for any adapter: sessions, usage, and output that is broken or endless."""

import sys
from dataclasses import asdict

import pytest

from orbit_coding.usage import Usage
from orbit_runner import link, process
from orbit_runner.adapter import Adapter, CannotResume, Outcome
from orbit_runner.journal import Journal
from orbit_runner.kinds import KINDS
from orbit_runner.settings import AgentSettings
from orbit_runner.worker import Worker
from tests.runner.machines import StandIn

OUTPUT = r"""print('{"n": 1}\nnot JSON\n' + 'x' * 300_000 + '\n[]\n{"n": 2}', end='')"""


@pytest.fixture
def database():
    return "sqlite"


def test_a_resumed_session_is_charged_the_difference_and_a_lost_one_starts_afresh(orbit, owner, tmp_path, monkeypatch):
    given, totals = [], iter([1.0, 1.5, None, 0.2])

    class Scripted(Adapter):
        def mistakes(self, agent):
            return {}

        def run(self, work):
            given.append((work.session_id, "Try again" in work.prompt))
            if (total := next(totals)) is None:
                raise CannotResume
            work.note_session(work.session_id or f"session-{len(given)}")
            work.note_usage(Usage(cost_usd=total))
            numbers = [each["n"] for each in work.start([sys.executable, "-c", OUTPUT]).messages()]
            for step in range(30):
                work.event(f"Step {step}")
            return Outcome("finished", answer=str(numbers))

    monkeypatch.setitem(KINDS, "scripted", Scripted())
    monkeypatch.setattr(process, "MAX_LINE_BYTES", 100_000)
    monkeypatch.setattr(link, "MOST_EVENTS", 3)
    # This worker shares the test's process, whose other children are not its to end.
    monkeypatch.setattr(process, "end_family", lambda *_, **__: None)
    runner, task = StandIn(orbit), owner.post("/tasks", title="Fix it", assignee="coder", review=True)
    costs = []
    for _ in range(3):
        start = runner.start() | {"settings": asdict(AgentSettings("coder", "scripted", str(tmp_path)))}
        journal = Journal.begin(orbit.home, start | {"scratch": str(tmp_path)})
        Worker(journal, orbit.url).run()
        runner.end(start, **{name: value for name, value in journal.report.items() if name != "files"})
        costs.append((run := owner.get(f"/runs/{start['run_id']}"))["cost_usd"])
        assert owner.get(f"/tasks/{task['id']}")["outcome"] == "[1, 2]"
        owner.patch(f"/tasks/{task['id']}", status="open", note="Try again")

    assert given == [(None, False), ("session-1", True), ("session-1", True), (None, True)]
    assert (costs, owner.get(f"/tasks/{task['id']}/work")["session_id"]) == ([1.0, 0.5, 0.2], "session-4")
    events = " ".join(each["message"] for each in run["events"])
    assert all(
        words in events for words in ("starts afresh", "not JSON", "over 100,000", "10 events were left", "Step 29")
    )
