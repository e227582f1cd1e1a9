from datetime import timedelta

from sqlalchemy import delete, select

from app.agents.models import Agent
from app.agents.service import get_agent, resume_in_a_new_month, this_month
from app.core.background.sweeps import sweep
from app.core.feed.reading import PRUNED_THROUGH, newest_position, position_column
from app.core.runtime import Runtime
from app.core.storage.models import FeedItem
from app.core.storage.state import set_state
from app.supervision.missed import flag_missed, flag_unanswered, missed_time
from app.supervision.models import Unanswered

_PRUNE_BATCH = 5_000


@sweep(seconds=2)
def flag_missed_runs(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        due = session.scalars(select(Agent).where(Agent.due_at <= session.now))
        late = {agent.id for agent in due if missed_time(agent, session.now)}
        late.update(session.scalars(select(Unanswered.agent_id).where(Unanswered.report_at < session.now)))
    for agent_id in sorted(late):
        with runtime.database.write() as session:
            agent = get_agent(session, agent_id, hold=True)
            flag_unanswered(session, agent)
            flag_missed(session, agent, session.now)


@sweep(seconds=20)
def renew_budgets(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        due = select(Agent.id).where(Agent.over_budget_in.not_in(["", this_month(session)]))
        agent_ids = session.scalars(due).all()
    for agent_id in agent_ids:
        with runtime.database.write() as session:
            resume_in_a_new_month(session, get_agent(session, agent_id, hold=True))


@sweep(seconds=3600)
def prune_old_events(runtime: Runtime) -> None:
    """From the oldest on and in batches, so that writers get their turn and a stream has one place where it begins."""
    kept = timedelta(days=runtime.settings.event_retention_days)
    while kept and not runtime.stopping.is_set():
        with runtime.database.write() as session:
            position = position_column(session)
            # The newest row stays, since the next position follows from it.
            oldest = select(position, FeedItem.created_at).where(position < newest_position(session))
            through = None
            for place, created_at in session.execute(oldest.order_by(position).limit(_PRUNE_BATCH)):
                if created_at > session.now - kept:
                    break
                through = place
            if through is None:
                return
            session.execute(delete(FeedItem).where(position <= through))
            set_state(session, PRUNED_THROUGH, through)
