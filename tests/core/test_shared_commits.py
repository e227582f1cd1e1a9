"""On SQLite, brief writes that wait for each other share a commit. Each is still all or nothing."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

import pytest
from sqlalchemy import event, select

from app.core.errors import Conflict, Invalid, Unavailable
from app.core.storage import write_turns
from app.core.storage.models import StateValue
from app.core.storage.prepared import inserting
from app.index.keywords.mirror import Mirror
from app.index.schemas import Document
from app.index.service import analyse, put
from app.main import open_runtime
from tests.support.clock import eventually


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def runtime(settings, monkeypatch):
    monkeypatch.setattr(write_turns, "_GATHER_SECONDS", 30)
    with open_runtime(settings) as runtime:
        yield runtime


def stored(runtime):
    return runtime.read(
        lambda session: set(session.scalars(select(StateValue.name).where(StateValue.name.like("write %"))))
    )


def store(session, name):
    inserting(StateValue).rows(session, name=name, value="test")


def in_one_group(runtime, *steps):
    """Each step is a write, with the next one already waiting. Gives each one's error, and what was stored by then."""
    database, writes = runtime.database, []

    def write(number):
        try:
            with database.write(brief=True) as session:
                if number + 1 < len(steps):
                    writes.append(threads.submit(write, number + 1))
                    eventually(lambda: database._turns._ready_to_share)
                store(session, f"write {number}")
                steps[number](session)
        except Exception as error:
            return type(error), stored(runtime)
        return None, stored(runtime)

    with ThreadPoolExecutor(len(steps)) as threads:
        return [write(0), *(each.result() for each in writes)]


def succeed(session):
    pass


def refuse(session):
    raise Invalid("No")


def repeat_a_key(session):
    session.add(StateValue(name="write 1", value="test"))


def test_writes_share_one_commit_that_comes_before_any_answer_and_a_failure_undoes_only_its_own(runtime):
    commits = []
    event.listen(runtime.database.engine, "commit", commits.append)
    outcomes = in_one_group(runtime, refuse, succeed, refuse, repeat_a_key, succeed, refuse)
    assert [error for error, _ in outcomes] == [Invalid, None, Invalid, Conflict, None, Invalid]
    assert [seen for _, seen in outcomes[1:]] == [{"write 1", "write 4"}] * 5
    assert len(commits) == 1


@pytest.mark.parametrize("lost", ["at the commit", "by a later write"])
def test_when_the_transaction_is_lost_every_write_in_it_fails_and_search_keeps_none(runtime, lost):
    def index(session):
        document = Document("ent_1", "report", "Lost", None, "exploratory", "general", "scout", session.now)
        put(session, document, analyse("Lost", "Never committed"), new=True)

    def search(session):
        with runtime.component(Mirror).current(session):
            raise Invalid("No")

    def lose(session):
        driver = write_turns.driver_of(session.held_connection)
        if lost == "at the commit":
            event.listen(session.held_connection, "commit", lambda _: driver.execute("SELECT * FROM disk_failure"))
        else:
            driver.rollback()
            raise sqlite3.OperationalError("database or disk is full")

    assert in_one_group(runtime, index, search, lose) == [(Unavailable, set())] * 3
    with runtime.database.read() as session, runtime.component(Mirror).current(session) as corpus:
        assert "ent_1" not in corpus.catalog.slots
    assert in_one_group(runtime, succeed) == [(None, {"write 0"})]


def test_a_write_is_committed_though_the_next_one_gives_up_or_takes_long(runtime, monkeypatch):
    database = runtime.database
    database._turns._ready_to_share.add("a writer that never comes")

    def write(name):
        with database.write(brief=True) as session:
            store(session, name)

    with ThreadPoolExecutor(1) as threads:
        first = threads.submit(write, "write 1")
        eventually(lambda: database._turns._group and database._turns._group.has_work)
        with database.write():
            first.result(timeout=10)
    monkeypatch.setattr(write_turns, "_GATHER_SECONDS", 0.2)
    write("write 2")
    assert stored(runtime) == {"write 1", "write 2"}


@pytest.mark.parametrize(("second", "written", "commits"), [(succeed, {0, 1, 2}, 1), (refuse, {0, 2}, 2)])
def test_bookkeeping_that_has_piled_up_is_written_at_one_turn(runtime, second, written, commits):
    def work(number, session):
        store(session, f"write {number}")
        (second if number == 1 else succeed)(session)

    committed, held_up = [], Event()
    event.listen(runtime.database.engine, "commit", committed.append)
    runtime._afterthoughts.submit(held_up.wait)
    for number in range(3):
        runtime.write_later(partial(work, number))
    held_up.set()
    runtime.settle()
    assert (stored(runtime), len(committed)) == ({f"write {number}" for number in written}, commits)
