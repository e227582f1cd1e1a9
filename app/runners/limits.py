"""Limits in dollars that cannot stop an agent, because its model has no price."""

from functools import partial

from sqlalchemy import select

from app.agents.models import Agent
from app.core.storage.session import Session
from app.costs.models import Price
from app.costs.pricing import find_price
from app.projects.models import Project
from app.runners.models import Launch, Posting
from app.runners.schemas import PostingInput
from app.runs.models import Run

_REPORTS_ONLY_TOKENS = "codex"


def unheld_limits(
    session: Session, posting: Posting | PostingInput, agent: Agent | None, project: str, model: str | None = None
) -> str | None:
    """A sentence for the owner. `model` is the one in runner.toml. Without it, the last run's counts."""
    limits = {
        "max_usd": posting.max_usd,
        "its monthly budget": agent and agent.monthly_budget_usd,
        f"the budget of {project}": session.scalar(select(Project.monthly_budget_usd).filter_by(slug=project)),
    }
    if not (named := " and ".join(name for name, usd in limits.items() if usd is not None)):
        return None
    if model is None and agent and (last := _last_with_tokens(session, agent)):
        model = last.model or agent.model
        lacks_price = last.cost_usd is None
    elif posting.kind != _REPORTS_ONLY_TOKENS:
        lacks_price = False
    elif model:
        lacks_price = find_price(model, partial(session.get, Price)) is None
    else:
        # Which model it will use is not known yet, so any price may be the right one.
        lacks_price = session.scalar(select(Price.model).limit(1)) is None
    if not lacks_price:
        return None
    who = agent.id if agent else posting.name
    return f"{who} reports only tokens, so {named} cannot stop it until {model or 'its model'} has a price."


def _last_with_tokens(session: Session, agent: Agent) -> Run | None:
    runs = select(Run).join(Launch, Launch.run_key == Run.id).where(Run.agent_id == agent.id, Run.tokens > 0)
    return session.scalar(runs.order_by(Run.started_at.desc(), Run.id.desc()).limit(1))
