"""Limits in dollars cannot stop an agent that reports only tokens while its model has no price."""

from functools import partial

from sqlalchemy import select

from app.agents.models import Agent
from app.agents.service import get_agent
from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.costs.models import Price
from app.costs.pricing import find_price
from app.inbox.models import InboxItem
from app.inbox.problems import clear_problems, raise_problem
from app.inbox.service import NewItem
from app.projects.models import Project
from app.runners.models import Launch, Posting
from app.runners.schemas import PostingInput
from app.runs.models import Run

ADVICE = "Set one in the dashboard, under Settings → Costs."
# Any other kind may yet report its cost, so it is only warned of.
_REPORTS_ONLY_TOKENS = "codex"
_PROBLEM = "missing_price"


def unheld_limits(session: Session, posting: Posting | PostingInput, agent: Agent | None, project: str) -> str | None:
    """A sentence for the owner. The model is the one in runner.toml, or else the last run's."""
    if not (limits := _limits(session, posting, agent, project)):
        return None
    model, only_tokens = posting.model, posting.kind == _REPORTS_ONLY_TOKENS
    if model is None and agent and (last := _last_with_tokens(session, agent, posting.kind)):
        model = last.model or agent.model
        lacks_price = last.cost_usd is None or (last.priced_as is not None and not _has_price(session, model))
    elif model:
        lacks_price = only_tokens and not _has_price(session, model)
    else:
        # Which model it will use is not known yet, so any price may be the right one. If not, `must_stop` ends it.
        lacks_price = only_tokens and session.scalar(select(Price.model).limit(1)) is None
    if not lacks_price:
        return None
    who, until = agent.id if agent else posting.name, f"until {model or 'its model'} has a price"
    if only_tokens:
        return f"{who} is not started {until}, because {limits} could not stop it."
    return f"{who} reports only tokens, so {limits} cannot stop it {until}."


def why_not_started(session: Session, posting: Posting, agent: Agent) -> str | None:
    return unheld_limits(session, posting, agent, posting.project) if posting.kind == _REPORTS_ONLY_TOKENS else None


def must_stop(session: Session, posting: Posting, agent: Agent, run: Run) -> str | None:
    """Why, if the run turns out to use a model with no price, or the price or the limit has changed under it."""
    is_unpriced = posting.kind == _REPORTS_ONLY_TOKENS and run.tokens and run.cost_usd is None
    if is_unpriced and (limits := _limits(session, posting, agent, run.project)):
        return f"Stopped because {run.model or 'its model'} has no price, without which {limits} cannot hold it"
    return None


def _limits(session: Session, posting: Posting | PostingInput, agent: Agent | None, project: str) -> str:
    limits = {
        "max_usd": posting.max_usd,
        "its monthly budget": agent and agent.monthly_budget_usd,
        f"the budget of {project}": session.scalar(select(Project.monthly_budget_usd).filter_by(slug=project)),
    }
    return " and ".join(name for name, usd in limits.items() if usd is not None)


def _has_price(session: Session, model: str | None) -> bool:
    return find_price(model, partial(session.get, Price)) is not None


def _last_with_tokens(session: Session, agent: Agent, kind: str) -> Run | None:
    runs = select(Run).join(Launch, Launch.run_key == Run.id).where(Run.agent_id == agent.id, Run.tokens > 0)
    runs = runs.where(Run.surface == kind) if kind == _REPORTS_ONLY_TOKENS else runs
    return session.scalar(runs.order_by(Run.started_at.desc(), Run.id.desc()).limit(1))


@sweep(seconds=10)
def report_missing_prices(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        posted = select(Posting, Agent).join(Agent, Agent.id == Posting.agent_id).where(~Agent.paused, ~Agent.archived)
        causes = {
            agent.id: NewItem(_PROBLEM, agent.id, cause, 1, agent.id, posting.project)
            for posting, agent in session.execute(posted.where(Posting.kind == _REPORTS_ONLY_TOKENS)).all()
            if (cause := why_not_started(session, posting, agent))
        }
        standing = select(InboxItem.agent_id).where(InboxItem.standing_since.is_not(None), InboxItem.kind == _PROBLEM)
        told = set(map(str, session.scalars(standing)))
    for agent_id in told ^ causes.keys():
        with runtime.database.write() as session:
            get_agent(session, agent_id, hold=True)
            if agent_id in causes:
                raise_problem(session, causes[agent_id])
            else:
                clear_problems(session, agent_id, [_PROBLEM])
