"""`Prepared` uses SQLAlchemy's internals, so each of its results is compared with SQLAlchemy's own."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import bindparam, func, inspect, select, text, update

from app.core.errors import Conflict
from app.core.storage.models import AnsweredRequest, FeedItem, Job, StateValue
from app.core.storage.prepared import Prepared, among, insert_now, inserting, update_now
from app.main import open_runtime

MOMENT = datetime(2031, 7, 1, 0, 30, 0, 123456, ZoneInfo("Asia/Kolkata"))
VALUES = [{"é": [1, 2.5, None, True]}, "100% :sure ?", 2**40, False, None]


@pytest.fixture
def store(settings):
    with open_runtime(settings) as runtime:
        yield runtime.database


def job(number):
    return Job(id=number, kind="test", subject_id="100% 'é' :x ?", run_at=MOMENT, attempts=0)


def request(name):
    return AnsweredRequest(id=name, fingerprint="100% 'é'", result="", created_at=MOMENT)


def test_rows_are_those_that_sqlalchemy_reads(store):
    with store.write() as session:
        session.add_all([job(2**40), job(2**40 + 1)])
        session.add_all(StateValue(name=f"test{n}", value=value) for n, value in enumerate(VALUES))
        for data in (VALUES[0], None):
            session.add(FeedItem(kind="test", text="", level="info", data=data, created_at=MOMENT))
        session.flush()
        kind = bindparam("kind")
        for statement, values in [
            (select(Job.__table__).where(Job.run_at == bindparam("at")).order_by(Job.id).limit(1), {"at": MOMENT}),
            (select(Job.id).where(Job.kind == kind, Job.subject_id != kind).order_by(Job.id), {"kind": "test"}),
            (select(func.max(Job.run_at).label("last"), (func.count() > 1).label("many")), {}),
            (select(StateValue.__table__).where(StateValue.name.like("test%")).order_by(StateValue.name), {}),
            (select(FeedItem.__table__).order_by(FeedItem.id), {}),
            (update(Job).where(Job.id == 2**40).values(attempts=bindparam("n")).returning(Job.run_at), {"n": 3}),
        ]:
            expected = [row._asdict() for row in session.connection().execute(statement, values)]
            prepared = Prepared(statement)
            # The second run uses what the first one compiled.
            for _ in range(2):
                assert expected and repr([row._asdict() for row in prepared.rows(session, **values)]) == repr(expected)


def test_an_empty_first_answer_does_not_spoil_the_next(store):
    prepared = Prepared(select(Job.run_at).where(Job.kind == "test"))
    with store.write() as session:
        assert prepared.scalar(session) is None
        session.add(job(900))
        session.flush()
        assert prepared.scalars(session) == [MOMENT]


def test_writes_store_what_the_session_stores(store):
    with store.write() as session:
        session.add(plain := request("plain"))
        session.flush()
        insert_now(session, quick := request("quick"))
        plain.created_at, plain.result = MOMENT.replace(year=2032), "new"
        update_now(session, quick, created_at=plain.created_at, result="new")
        assert session.get(AnsweredRequest, "quick") is quick and quick.result == "new" and quick not in session.dirty
        for n, value in enumerate(VALUES):
            session.add(StateValue(name=f"plain{n}", value=value))
            inserting(StateValue).rows(session, name=f"quick{n}", value=value)
    with store.read() as session:
        one, other = session.execute(text("SELECT fingerprint, result, created_at FROM answered_requests"))
        assert one == other
        stored = dict(session.execute(text("SELECT name, CAST(value AS text) FROM state")).all())
        assert all(stored[f"plain{n}"] == stored[f"quick{n}"] for n in range(len(VALUES)))


def test_objects_belong_to_the_session_and_keep_their_changes(store):
    prepared = Prepared(select(Job.__table__).where(Job.id == 900))
    with store.write() as session:
        session.add(job(900))
    with store.write() as session:
        [found] = prepared.objects(session, Job)
        assert inspect(found).persistent and session.get(Job, 900) is found and found.run_at == MOMENT
        found.attempts = 5
        assert prepared.objects(session, Job) == [found]
    with store.read() as session:
        assert session.get(Job, 900).attempts == 5


def test_a_repeated_key_is_a_conflict_and_undoes_the_transaction(store):
    with pytest.raises(Conflict), store.write() as session:
        insert_now(session, request("twice"))
        insert_now(session, request("twice"))
    with store.read() as session:
        assert session.get(AnsweredRequest, "twice") is None


def test_lists_and_constants_of_any_text_find_their_rows(store):
    odd = job(900).subject_id
    listed = Prepared(select(Job.id).where(among(Job.subject_id, "ids")))
    constant = Prepared(select(Job.id).where(Job.subject_id == odd, Job.kind == bindparam("kind")).limit(1))
    with store.write() as session:
        rows = [{"kind": "test", "subject_id": each, "run_at": MOMENT, "attempts": 0} for each in (odd, 'a"b', "c d")]
        inserting(Job).run_for_each(session, rows)
        found = [len(listed.rows(session, ids=ids)) for ids in ([], ["c"], [odd], [odd, 'a"b', "c d", odd])]
        assert found == [0, 0, 1, 3]
        assert constant.scalars(session, kind="test") == listed.scalars(session, ids=[odd])


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_connection_that_postgres_has_just_ended_is_replaced_before_it_is_used(store):
    process = Prepared(select(func.pg_backend_pid().label("id")))
    with store.write() as session:
        first = process.scalar(session)
    with store.glance() as connection:
        assert connection.scalar(select(func.pg_terminate_backend(first, 10_000)))
    with store.write() as session:
        assert process.scalar(session) != first
