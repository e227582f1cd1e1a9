"""With statistics, Postgres may read a whole table to answer about one row. Its reads are counted, not timed."""

import pytest
from sqlalchemy import text

from app.agents.models import Agent
from app.core.principal import ORBIT
from app.runs.lifecycle import close_run, open_run
from benchmarks import busy_month

RUNS = 600
ROWS_READ = text("SELECT relname, seq_tup_read + coalesce(idx_tup_fetch, 0) FROM pg_stat_xact_user_tables")


@pytest.fixture
def database():
    return "postgresql"


def test_a_run_reads_few_rows_of_the_runs_before_it(orbit):
    busy_month.fill(orbit.runtime, RUNS)
    with orbit.runtime.database.write() as session:
        before = dict(session.execute(ROWS_READ).all())
        agent = session.get_one(Agent, "agent-1")
        run = open_run(session, ORBIT, agent, agent.project, None, "Look", "cron")
        close_run(session, ORBIT, agent, run, failed=False)
        session.flush()
        read = {table: rows - before[table] for table, rows in session.execute(ROWS_READ)}
    assert read["run_items"] > 0
    assert {table: rows for table, rows in read.items() if rows > RUNS / 2} == {}
