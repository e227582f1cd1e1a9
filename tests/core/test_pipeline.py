"""On Postgres, statements wait in a queue and are read ahead. They must act as if each had been sent by itself."""

import threading

import pytest
from sqlalchemy import bindparam, func, select, text, update

from app.core.errors import Conflict, Unavailable
from app.core.storage.models import StateValue
from app.core.storage.pipeline import PipelinedConnection
from app.core.storage.prepared import Prepared, inserting, read_ahead
from app.main import open_runtime

VALUE = Prepared(select(StateValue.value).where(StateValue.name == bindparam("name")))
LOCKED = Prepared(select(StateValue.value).where(StateValue.name == bindparam("name")).with_for_update())
SET = Prepared(update(StateValue).where(StateValue.name == bindparam("of")).values(value=bindparam("value")))
PROCESS = Prepared(select(func.pg_backend_pid().label("id")))
OUR_STATEMENTS = text("SELECT name FROM pg_prepared_statements WHERE starts_with(name, 'orbit')")
MOST_ROUND_TRIPS = {"open": 12, "event": 5, "result": 9}


@pytest.fixture
def database():
    return "postgresql"


@pytest.fixture
def store(settings):
    with open_runtime(settings) as runtime:
        yield runtime.database


def add(session, name, value=1):
    inserting(StateValue).rows(session, name=name, value=value)


def test_queued_writes_are_seen_by_what_follows_and_are_committed(store):
    # More than a socket's buffer holds, and more than the queue does.
    long = "é" * 3_000_000
    with store.write() as session:
        add(session, "prepared", long)
        assert VALUE.scalar(session, name="prepared") == long
        add(session, "plain")
        assert session.get(StateValue, "plain").value == 1
        for number in range(120):
            add(session, f"last {number}", number)
    with store.read() as session:
        assert [VALUE.scalar(session, name=f"last {number}") for number in range(120)] == list(range(120))


@pytest.mark.parametrize(
    "then",
    [lambda _: None, lambda session: VALUE.rows(session, name="x"), lambda session: session.get(StateValue, "x")],
    ids=["commit", "prepared", "plain"],
)
def test_a_queued_write_that_fails_undoes_all_and_leaves_the_connection_usable(store, then):
    with pytest.raises(Conflict), store.write() as session:
        process = PROCESS.scalar(session)
        session.after_commit.append(pytest.fail)
        for name in ("before", "twice", "twice"):
            add(session, name)
        # Postgres skips this one, and its preparing too.
        SET.rows(session, of="before", value=2)
        then(session)
    with store.write() as session:
        SET.rows(session, of="before", value=3)
        assert (PROCESS.scalar(session), VALUE.rows(session, name="before")) == (process, [])


def test_a_refusal_drops_the_queue_and_keeps_the_prepared_statements(store):
    with pytest.raises(Conflict), store.write() as session:
        VALUE.rows(session, name="refused")
        prepared = set(session.scalars(OUR_STATEMENTS))
        add(session, "refused")
        raise Conflict("No.")
    with store.write() as session:
        assert prepared and prepared <= set(session.scalars(OUR_STATEMENTS))
        assert VALUE.rows(session, name="refused") == []


def test_statements_are_prepared_again_after_a_change_of_the_schema(store):
    with store.write() as session:
        add(session, "kept")
        for _ in range(10):
            session.execute(text("SELECT 'so that psycopg has statements to drop'"))
        assert VALUE.scalar(session, name="kept") == 1
        session.execute(text("DROP TABLE IF EXISTS nothing"))
        assert VALUE.scalar(session, name="kept") == 1


def test_a_write_is_not_acknowledged_when_the_connection_ends_before_it_is_sent(store):
    with pytest.raises(Unavailable), store.write() as session:
        process = PROCESS.scalar(session)
        add(session, "lost")
        with store.glance() as connection:
            connection.scalar(select(func.pg_terminate_backend(process, 10_000)))
    with store.read() as session:
        assert VALUE.rows(session, name="lost") == []


def test_a_snapshot_holds_from_a_prepared_statement_on(store):
    with store.read(snapshot=True) as reading:
        assert VALUE.rows(reading, name="later") == []
        with store.write() as session:
            add(session, "later")
        assert VALUE.rows(reading, name="later") == []


def test_an_answer_read_ahead_is_for_the_same_values_once_and_until_a_write_or_a_lock(store):
    def change_elsewhere(value):
        with store.write() as other:
            SET.rows(other, of="a", value=value)

    with store.write() as session:
        add(session, "a", 0)
        add(session, "b", "other")
    steps = [
        (lambda _: None, True),
        (lambda session: add(session, "c"), False),
        (lambda session: LOCKED.rows(session, name="b"), False),
        (lambda session: session.lock("name"), False),
    ]
    for before, (between, is_kept) in enumerate(steps):
        with store.write() as session:
            read_ahead(session, [VALUE, PROCESS], name="a")
            PROCESS.rows(session)
            change_elsewhere(before + 1)
            between(session)
            assert VALUE.scalar(session, name="a") == (before if is_kept else before + 1)
            assert VALUE.scalar(session, name="a") == before + 1
            read_ahead(session, [VALUE], name="a")
            assert VALUE.scalar(session, name="b") == "other"
            read_ahead(session, [VALUE], name="a")
    change_elsewhere("after the commit")
    with store.read() as session:
        assert VALUE.scalar(session, name="a") == "after the commit"


def test_a_run_takes_few_round_trips(orbit, owner, scout, monkeypatch):
    owner.post("/decisions", text="A rule")
    owner.post("/entries", content="A fact", trust="authoritative")
    trips, real = [], PipelinedConnection._write

    def write(connection, queue):
        if threading.current_thread().name.startswith("orbit-write"):
            trips.append([sent.sql for sent in queue])
        return real(connection, queue)

    monkeypatch.setattr(PipelinedConnection, "_write", write)
    for number in range(2):
        counts = {}
        for name, call, arguments in [
            ("open", scout.heartbeat, {"status": "running"}),
            ("event", scout.event, {"message": "Half way"}),
            ("result", scout.result, {"content": f"Finding {number}"}),
        ]:
            trips.clear()
            call(**arguments)
            counts[name] = len(trips)
        scout.heartbeat(status="idle")
    assert {name: count for name, count in counts.items() if count > MOST_ROUND_TRIPS[name]} == {}
