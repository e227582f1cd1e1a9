"""The run loop's speed, guarded by what it asks of the database. A new statement here is paid for in every run."""

from operator import le

import pytest
from sqlalchemy import event

from app.core.storage.prepared import Prepared

# Prepared statements, with the one that looks up the key, and those that go through SQLAlchemy.
MOST_STATEMENTS = {"open": (29, 0), "event": (7, 0), "result": (17, 0), "new version": (22, 3), "close": (17, 0)}


@pytest.fixture
def database():
    return "sqlite"


def test_a_run_takes_few_statements_and_none_is_planned_again(orbit, owner, scout, monkeypatch):
    for number in range(45):
        owner.post("/decisions", text=f"Rule {number}")
    for number in range(5):
        owner.post("/entries", content=f"Fact {number}", trust="authoritative")
    owner.post("/tasks", title="Check prices")
    engine, real = orbit.runtime.database.engine, Prepared.rows
    prepared, unprepared, planned = [], [], []

    def rows(statement, on, /, **values):
        prepared.append(statement)
        return real(statement, on, **values)

    monkeypatch.setattr(Prepared, "rows", rows)
    event.listen(engine, "before_cursor_execute", lambda *arguments: unprepared.append(arguments[2]))
    with engine.connect() as connection:
        # SQLite asks the authorizer only while it plans a statement.
        connection.connection.set_authorizer(lambda _action, table, *_: planned.append(table) or 0)

    for number in range(3):
        counts = {}
        planned.clear()
        for name, call, arguments in [
            ("open", scout.heartbeat, {"status": "running"}),
            ("event", scout.event, {"message": "Half way"}),
            ("result", scout.result, {"content": f"Finding {number}"}),
            ("new version", scout.result, {"content": f"Status {number}", "ref": "status"}),
            ("close", scout.heartbeat, {"status": "idle", "state": {"page": number}}),
        ]:
            prepared.clear()
            unprepared.clear()
            call(**arguments)
            counts[name] = (len(prepared), len(unprepared))
    for name, most in MOST_STATEMENTS.items():
        assert all(map(le, counts[name], most)), (name, counts[name])
    assert set(planned) == {"COMMIT"}
