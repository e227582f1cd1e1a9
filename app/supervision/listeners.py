"""Problems that follow from what agents do: empty runs, overspending, and recovery."""

from sqlalchemy import bindparam, literal_column, select

from app.agents.models import Agent
from app.agents.schedule import was_due_since
from app.agents.service import change_agent, this_month
from app.core.money import dollars
from app.core.principal import ORBIT
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.costs.totals import month_spend
from app.events import AgentChanged, RunClosed, RunCostReported, RunOpened
from app.inbox.problems import PROBLEM_KINDS, clear_problems, raise_problem
from app.inbox.service import NewItem
from app.runs.interactive import is_interactive
from app.runs.models import PING, Run, RunItem
from app.supervision.missed import forget_unanswered
from app.tasks.models import Claim

EMPTY_RUNS = 3

# In the statement's text, so that the partial index on it is used.
_SHIPPED = RunItem.relation == literal_column("'shipped'")
# Not EXISTS: Postgres would overlook the limit on the runs, and hash every item of every run.
_AN_ITEM = select(RunItem.id).where(RunItem.run_key == Run.id, _SHIPPED).limit(1).scalar_subquery()
_FINISHED_IT = Claim.outcome == literal_column("'done'")
_A_DONE_TASK = select(Claim.number).where(Claim.run_key == Run.id, _FINISHED_IT).limit(1).scalar_subquery()
_LAST_RUNS = Prepared(
    select(Run.id, Run.status, (_AN_ITEM.is_not(None) | _A_DONE_TASK.is_not(None)).label("filed"))
    .where(Run.agent_id == bindparam("agent"), Run.status != "running")
    .order_by(Run.started_at.desc(), Run.id.desc())
    .limit(EMPTY_RUNS)
)
# What a failed run filed is most likely its error message, which does not show that the agent usually files anything.
_ITS_RUNS_STATUS = select(Run.status).where(Run.id == RunItem.run_key).scalar_subquery()
_LAST_FILED = Prepared(
    select(RunItem.created_at)
    .where(RunItem.agent_id == bindparam("agent"), _SHIPPED, _ITS_RUNS_STATUS.is_distinct_from("failed"))
    .order_by(RunItem.created_at.desc())
    .limit(1)
)


def clear_failures_to_start(session: Session, opened: RunOpened) -> None:
    run = session.get_one(Run, opened.run_key)
    if run.reported_end is None:
        clear_problems(session, run.agent_id, ["missed_run", "failed_wake"])
    elif not was_due_since(session, session.get_one(Agent, run.agent_id), run.started_at):
        clear_problems(session, run.agent_id, ["missed_run"])


def check_for_empty_runs(session: Session, closed: RunClosed) -> None:
    agent = session.get_one(Agent, closed.agent_id)
    if not agent.alert_on_empty or agent.paused:
        return
    # A ping cannot file anything, and the owner's own session need not.
    if (ended := session.get_one(Run, closed.run_key)).surface == PING or is_interactive(ended):
        return
    runs = _LAST_RUNS.rows(session, agent=agent.id)
    if any(run.filed and run.status != "failed" for run in runs):
        clear_problems(session, agent.id, ["empty_runs"])
    elif [run.status for run in runs] == ["completed"] * EMPTY_RUNS:
        # What was filed after its run had closed, or outside any, is work too.
        last_filed = _LAST_FILED.scalar(session, agent=agent.id)
        if last_filed is None:
            # One may stand for something that has been purged, or for a run that failed after all.
            clear_problems(session, agent.id, ["empty_runs"], notify=False)
        elif last_filed < session.get_one(Run, runs[-1].id).started_at:
            title = f"{agent.id} keeps finishing without filing anything"
            raise_problem(session, NewItem("empty_runs", agent.id, title, 1, agent.id, closed.project))


def check_budget(session: Session, event: RunCostReported | AgentChanged) -> None:
    agent = session.get_one(Agent, event.agent_id)
    budget = agent.monthly_budget_usd
    if (
        budget is not None
        and not agent.paused
        and (spent := month_spend(session, Run.agent_id, [agent.id])[agent.id].cost_usd) > budget
    ):
        change_agent(session, ORBIT, agent, {"paused": True})
        agent.over_budget_in = this_month(session)
        title = f"{agent.id} is paused: it has spent {dollars(spent)} of its {dollars(budget)} this month"
        detail = {"spent_usd": spent, "budget_usd": budget}
        raise_problem(session, NewItem("over_budget", agent.id, title, 1, agent.id, agent.project, detail=detail))


def follow_settings(session: Session, changed: AgentChanged) -> None:
    """A problem that the owner has dealt with by a setting goes without a notice."""
    agent, fields = session.get_one(Agent, changed.agent_id), changed.fields
    dealt_with = {
        "over_budget": not agent.paused,
        "empty_runs": not agent.alert_on_empty,
        "missed_run": agent.schedule is None,
        "failed_wake": agent.wake_url is None,
    }
    kinds = [kind for kind in PROBLEM_KINDS if agent.archived or dealt_with.get(kind)]
    clear_problems(session, agent.id, kinds, notify=changed.by is ORBIT)
    if {"schedule", "timezone", "paused", "archived"}.intersection(fields):
        forget_unanswered(session, agent)
    if "monthly_budget_usd" in fields:
        check_budget(session, changed)
