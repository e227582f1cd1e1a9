"""An import is all or nothing, however many transactions it takes, and brings nothing back unasked."""

from itertools import count

import pytest
from sqlalchemy import select

from app.core.background.sweeps import run_sweep
from app.tables import importing, staging, store
from app.tables.models import TableRow
from tests.support.api import refusal
from tests.tables.test_transfer import asked

STORED = [{"id": n, "word": f"old{n}"} for n in range(6)]
FILE = b"id,word\n" + b"".join(b"%d,new%d\n" % (n, n) for n in range(9, 2, -1))
IMPORTED = [{"id": n, "word": f"new{n}"} for n in range(9, 2, -1)]


@pytest.fixture
def between_turns(monkeypatch):
    """Makes every import a large one, of two rows to a transaction. Takes what to do after each of those."""
    monkeypatch.setattr(store, "_BATCH", 2)
    monkeypatch.setattr(importing, "_STEPS_AT_ONCE", 0)
    monkeypatch.setattr(staging, "_TURN_SECONDS", 0)
    real = staging.in_turns

    def watch(then):
        def in_turns(runtime, table_id, mark, work):
            for piece in work:
                real(runtime, table_id, mark, [piece])
                then()

        monkeypatch.setattr(staging, "in_turns", in_turns)

    return watch


def states(orbit):
    with orbit.runtime.database.read() as session:
        return session.execute(select(*TableRow.__table__.c).order_by(TableRow.since, TableRow.position)).all()


def test_agents_go_on_during_an_import_and_see_none_of_it(orbit, table, scout, between_turns):
    table.write(STORED, key="id")
    seen = []

    def look():
        scout.table_write(table_ref="log", rows=[{"a": 1}])
        seen.append((table.rows(), table.rows(where={"id": 4}), refusal(table.write, STORED[:1]).status))

    between_turns(look)
    assert table.upload(FILE, mode="replace")["version"] == 2
    assert len(seen) > 4 and all(each == (STORED, [STORED[4]], 503) for each in seen)
    assert (table.rows(), table.rows(version=1)) == (IMPORTED, STORED)
    orbit.work()
    assert [hit["ref"] for hit in scout.search(query="new9")["hits"]] == ["leads"]


@pytest.mark.parametrize(
    ("key", "options"), [("id", {"mode": "replace"}), (None, {"mode": "append", "key": "id"}), ("no table", {})]
)
def test_an_import_that_dies_at_any_step_leaves_nothing(orbit, table, owner, between_turns, monkeypatch, key, options):
    if key != "no table":
        table.write(STORED, key=key)
    before, listed, steps = states(orbit), owner.get("/tables")["items"], []

    def die():
        assert owner.get("/tables")["items"] == listed
        steps.append(1)
        if len(steps) == last:
            raise staging.Unavailable("The process has died.")

    between_turns(die)
    for last in count(1):
        steps.clear()
        with monkeypatch.context() as patch:
            # Every other time, nobody is left to tidy up.
            if last % 2:
                patch.setattr(staging, "_take_back_all", lambda _: None)
            if owner.request("POST", "/tables/leads/import", content=FILE, params=options).is_success:
                break
        if last % 2:
            assert states(orbit) != before
            run_sweep(orbit.runtime, "take_back_broken_imports")
        assert states(orbit) == before
    assert last > 4 and table.rows(where={"id": 9}) == IMPORTED[:1]


@pytest.mark.parametrize("large", [False, True])
def test_a_write_between_the_plan_and_the_import_is_not_lost(table, between_turns, monkeypatch, large):
    table.write(STORED, key="id")
    monkeypatch.setattr(importing, "_STEPS_AT_ONCE", 0 if large else 100)
    real, late = importing._Import._plan, [{"id": 9, "word": "late"}]

    def plan(*arguments):
        real(*arguments)
        while late:
            table.write([late.pop()])

    monkeypatch.setattr(importing._Import, "_plan", plan)
    assert table.upload(FILE, mode="append")["inserted"] == 3
    assert table.rows(where={"id": 9}) == [{"id": 9, "word": "late"}]


def test_an_older_file_brings_nothing_back_unasked(leads, owner):
    older = leads.download().content + b"ed@example.com,Ed,,\n"
    leads.write([{"email": "ana@example.com", "stage": None}])
    leads.write([{"email": "bo@example.com"}], mode="delete")
    question = asked(owner, older)
    assert [(each["row"], each["column"], each["stored"]) for each in question["overwrites"]] == [
        ("bo@example.com", None, None),
        ("ana@example.com", "stage", None),
    ]
    assert "refill 1 emptied cell and bring back 1 deleted row" in question["detail"]
    assert asked(owner, older, mode="append")["total"] == 1
    assert "Left out 1 " in leads.upload(older, mode="new")["warnings"][0]
    assert leads.names() == ["Ana", "Çelik", "di", "Ed"]
    leads.upload(older, confirm=question["confirm"])
    assert (leads.names()[-1], leads.rows()[0]["stage"]) == ("Bo", "won")


def test_with_no_key_a_row_is_new_if_no_row_has_had_its_cells(table, owner):
    table.write([{"day": "14.03.2031", "cost": 2.0}, {"day": "15.03.2031", "cost": 3}, {"day": "16.03.2031"}])
    older = table.download().content + b"15.03.2031,3\n17.03.2031,4\n"
    owner.delete("/tables/leads/rows/3.1")
    assert [table.upload(older, mode="new")["inserted"] for _ in range(2)] == [2, 0]
    assert [row["day"] for row in table.rows()[2:]] == ["2031-03-15", "2031-03-17"]


def test_an_import_takes_more_rows_than_a_tool_call(table):
    assert table.upload(b"n\n" + b"".join(b"%d\n" % n for n in range(10_001)))["row_count"] == 10_001
    assert refusal(table.write, [{"n": 1}] * 10_001).status == 413
