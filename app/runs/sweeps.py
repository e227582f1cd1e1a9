from sqlalchemy import select

from app.agents.service import get_agent
from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.runs.lifecycle import mark_incomplete
from app.runs.models import Run


@sweep(seconds=2)
def mark_silent_runs(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        overdue = select(Run.id, Run.agent_id).where(Run.status == "running", Run.deadline_at <= session.now)
        silent = session.execute(overdue.order_by(Run.deadline_at)).all()
    for run_key, agent_id in silent:
        with runtime.database.write() as session:
            agent = get_agent(session, agent_id, hold=True)
            run = session.get_one(Run, run_key)
            if run.status == "running" and run.deadline_at <= session.now:
                mark_incomplete(session, agent, run)
