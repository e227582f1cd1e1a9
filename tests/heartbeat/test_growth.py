"""SQLite plans without statistics, so a new index can turn a look-up into a scan. Its steps are counted, not timed."""

import pytest
from sqlalchemy import event

from app.core.principal import Owner
from app.entries.drafts import Draft
from app.entries.filing import file_entry
from app.entries.schemas import Filing
from app.runs.acting import owner_in


@pytest.fixture
def database():
    return "sqlite"


def test_a_run_takes_no_more_database_steps_in_a_workspace_with_a_past(orbit, owner, scout):
    steps = []

    @event.listens_for(orbit.runtime.database.engine, "checkout")
    def count(connection, *_):
        connection.set_progress_handler(lambda: steps.append(None), 1)

    def steps_of_a_run(number):
        before = len(steps)
        scout.start()
        scout.event(message="Half way")
        scout.result(content=f"Finding {number}")
        scout.heartbeat(status="idle")
        return len(steps) - before

    owner.post("/entries", content="Prices are in euros", trust="authoritative")
    owner.post("/decisions", text="Be brief")
    steps_of_a_run(0)
    at_first = steps_of_a_run(1)
    with orbit.runtime.database.write() as session:
        for number in range(500):
            file_entry(session, owner_in(session, Owner("key")), Draft.of(Filing(content=f"Old report {number}")))
    for number in range(2, 50):
        steps_of_a_run(number)
    assert 0 < steps_of_a_run(50) <= 1.05 * at_first
