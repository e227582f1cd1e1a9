"""A small drain. `python -m benchmarks.faults.task_drain` does 1,000 tasks with 50 agents."""

import pytest

from benchmarks.faults.task_drain import drain


@pytest.mark.timeout(1200)
@pytest.mark.usefixtures("database_url")
def test_agents_drain_dependent_tasks_through_a_kill_9(database, monkeypatch):
    monkeypatch.setenv("ORBIT_EMBEDDING_MODEL", "none")
    record = drain(database, agents=6, tasks=40, kills=1, timeout_seconds=5)
    assert (record.problems, len(record.finishes)) == ([], 40)
