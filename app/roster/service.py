from collections.abc import Container

from sqlalchemy import select

from app.agents.instructions import set_instructions
from app.agents.models import Agent
from app.agents.schedule import next_run_at
from app.agents.schemas import AgentQuery, AgentUpdate, AgentView, ChangedAgent, Profile, Status
from app.agents.service import change_agent, get_agent
from app.core.arguments.slugs import OWNER
from app.core.errors import check_version
from app.core.principal import Owner
from app.core.storage.paging import Page, paged
from app.core.storage.session import Session
from app.costs.totals import month_spend
from app.macs.service import offline_macs
from app.notifications.channels import new_signing_secret
from app.runs.models import Run
from app.runs.service import agents_on_shift

_CLEARABLE = (
    *Profile.model_fields,
    "role",
    "schedule",
    "timezone",
    "monthly_budget_usd",
    "wake_url",
    "resume_origin",
    "model",
    "uses_model",
    "keep_days",
)


def status_of(agent: Agent, on_shift: set[str], offline: Container[str] = ()) -> Status:
    if agent.paused:
        return "paused"
    if agent.id in offline:
        return "offline"
    return "on_shift" if agent.id in on_shift else agent.stage  # type: ignore[return-value]


def agent_views(session: Session, agents: list[Agent]) -> list[AgentView]:
    on_shift, costs = agents_on_shift(session), month_spend(session, Run.agent_id, [agent.id for agent in agents])
    offline = offline_macs(session)
    views = [AgentView.model_validate(agent) for agent in agents]
    for agent, view in zip(agents, views, strict=True):
        view.status, view.next_run_at = status_of(agent, on_shift, offline), next_run_at(session, agent)
        view.month_cost_usd, view.month_runs_without_cost = costs[agent.id]
    return views


def agent_view(session: Session, agent: Agent) -> AgentView:
    return agent_views(session, [agent])[0]


def list_agents(session: Session, query: AgentQuery) -> Page[AgentView]:
    statement = select(Agent).filter_by(**query.model_dump(include={"archived", "department"}, exclude_none=True))
    page = paged(session, statement, query, (Agent.id,), lambda agent: agent, descending=False)
    return Page(items=agent_views(session, page.items), next_cursor=page.next_cursor)


def update_agent(session: Session, owner: Owner, agent_id: str, change: AgentUpdate) -> Agent:
    agent = get_agent(session, agent_id, hold=True)
    check_version(change.expected_version, agent.instructions_version, "the agent's instructions")
    if change.instructions is not None:
        set_instructions(session, owner, agent, change.instructions, OWNER, change.reason)
    columns = change.changes(clearable=_CLEARABLE, without=("instructions", "reason", "expected_version"))
    if columns.get("resume_origin", agent.resume_origin) != agent.resume_origin:
        agent.resume_secret = new_signing_secret() if change.resume_origin else None
    change_agent(session, owner, agent, columns)
    return agent


def changed_agent(session: Session, owner: Owner, agent_id: str, change: AgentUpdate) -> ChangedAgent:
    secret = get_agent(session, agent_id, hold=True).resume_secret
    agent = update_agent(session, owner, agent_id, change)
    issued = agent.resume_secret if agent.resume_secret != secret else None
    return ChangedAgent(**dict(agent_view(session, agent)), signing_secret=issued)
