"""Finding agents, deciding whether a key may act as one, and changing them."""

from typing import Any

from sqlalchemy import bindparam, select

from app.access.models import IS_AN_AGENTS_OWN, Key
from app.agents.models import Agent
from app.agents.reach import within_reach
from app.agents.schedule import plan_from_now
from app.core.arguments.slugs import EVERYONE, OWNER
from app.core.arguments.warnings import did_you_mean, warn
from app.core.errors import Forbidden, Invalid, NotFound
from app.core.principal import ORBIT, AgentPrincipal, Principal
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import AgentChanged, AgentCreated, publish
from app.projects.aliases import current_slug
from app.projects.service import ensure_project

_BY_ID = select(Agent).where(Agent.id == bindparam("id"))
_FIND, _HOLD = Prepared(_BY_ID), Prepared(_BY_ID.with_for_update())
_BOUND_KEY = Prepared(select(Key.id).where(Key.agent_id == bindparam("id"), IS_AN_AGENTS_OWN).limit(1))
_PLAN_DEPENDS_ON = {"schedule", "timezone", "paused", "archived"}


class AgentPaused(Forbidden):
    code = "agent_paused"


def agent_paused(agent: Agent, rule: str) -> AgentPaused:
    cause = "Its monthly budget" if agent.over_budget_in else "The owner"
    return AgentPaused(f"{cause} has paused {agent.id}, so nothing was done. {rule}")


def this_month(session: Session) -> str:
    return f"{session.now.astimezone(session.settings.zone):%Y-%m}"


def resume_in_a_new_month(session: Session, agent: Agent) -> None:
    if agent.over_budget_in and agent.over_budget_in < this_month(session):
        change_agent(session, ORBIT, agent, {"paused": False})


def find_agent(session: Session, agent_id: str, *, hold: bool = False) -> Agent | None:
    """By its id or an old one. `hold` locks its row, which is how an agent's writes take turns."""
    statement = _HOLD if hold else _FIND
    found = statement.objects(session, Agent, id=agent_id) or statement.objects(
        session, Agent, id=current_slug(session, "agent", agent_id)
    )
    return found[0] if found else None


def get_agent(session: Session, agent_id: str, *, hold: bool = False) -> Agent:
    agent = find_agent(session, agent_id, hold=hold)
    if agent is None:
        raise NotFound(f"There is no agent {agent_id!r}.{similar_agent(session, agent_id)}")
    return agent


def similar_agent(session: Session, agent_id: str) -> str:
    return did_you_mean(agent_id, session.scalars(select(Agent.id).where(~Agent.archived)))


def identify(session: Session, by: AgentPrincipal, named: str | None, *, hold: bool) -> tuple[str, Agent | None]:
    """The id that a call acts under, and its agent if that exists yet."""
    wanted = named or by.agent_id
    if wanted is None:
        raise Invalid("agent_id is required, since this key is not bound to an agent. Send the same one on every call.")
    if wanted == OWNER:
        raise Invalid("agent_id 'owner' is reserved: a tool call is always an agent's act. Choose another.")
    agent = find_agent(session, wanted, hold=hold)
    agent_id = agent.id if agent else wanted
    if by.agent_id:
        if agent_id != by.agent_id:
            raise Forbidden(f"This key is bound to the agent {by.agent_id!r}. Send that agent_id, or none.")
    elif by.role != "owner" and _BOUND_KEY.scalar(session, id=agent_id):
        raise Forbidden(f"The agent {wanted!r} has a key of its own. Use that key, or another agent_id.")
    elif agent and not within_reach(session, by, [agent.id], agent.project):
        raise Forbidden(
            f"The agent {wanted!r} is not in this key's projects. Send another agent_id, or ask the owner for a key "
            "that is bound to this agent."
        )
    return agent_id, agent


def hold_or_create(session: Session, by: AgentPrincipal, named: str | None) -> tuple[AgentPrincipal, Agent]:
    """The principal, which now names its agent, and that agent with its row locked."""
    agent_id, agent = identify(session, by, named, hold=True)
    if agent:
        # A job that is due at midnight on the first would be ahead of the sweep.
        resume_in_a_new_month(session, agent)
        return by.named(agent_id), agent
    # Agents' names can give away what other projects are about.
    hint = "" if by.limited or by.agent_id else similar_agent(session, agent_id)
    new = session.upsert(Agent).values(id=agent_id, created_at=session.now).on_conflict_do_nothing()
    if session.scalar(new.returning(Agent.id)):
        publish(session, AgentCreated(by.named(agent_id), f"{agent_id} made its first call", agent_id=agent_id))
        if hint:
            warn(f"Created the agent {agent_id!r}.{hint}")
    return by.named(agent_id), get_agent(session, agent_id, hold=True)


def change_agent(session: Session, by: Principal, agent: Agent, values: dict[str, Any]) -> None:
    """Set these columns of a held agent, and publish those that really changed."""
    if values.get("project"):
        values["project"] = ensure_project(session, by, values["project"])
    if values.get("reports_to"):
        values["reports_to"] = _manager(session, agent, values["reports_to"])
    changed = sorted(name for name, value in values.items() if getattr(agent, name) != value)
    if changed and isinstance(by, AgentPrincipal) and agent.paused:
        raise agent_paused(agent, "It cannot change its profile or schedule until it is resumed.")
    if "paused" in values:
        # Also when it is paused already: the pause is then the owner's, and does not end with the month.
        agent.over_budget_in = ""
    for name in changed:
        setattr(agent, name, values[name])
    if _PLAN_DEPENDS_ON.intersection(changed):
        plan_from_now(session, agent)
    if changed:
        event = AgentChanged(by, _summary(agent, changed), agent_id=agent.id, fields=changed)
        publish(session, event)


def _summary(agent: Agent, changed: list[str]) -> str:
    if "paused" in changed:
        return f"{agent.id} is {'paused' if agent.paused else 'resumed'}"
    if "stage" in changed:
        return f"{agent.id} is {agent.stage}"
    return f"Changed for {agent.id}: {', '.join(changed).replace('_', ' ')}"


def _manager(session: Session, agent: Agent, named: str) -> str | None:
    """Everyone reports to the owner in the end, so that is stored as no manager."""
    manager = above = current_slug(session, "agent", named)
    seen: set[str] = set()
    while above and above not in seen:
        if above == agent.id:
            raise Invalid(f"reports_to: {named!r} is this agent or reports to it. Name another agent, or owner.")
        seen.add(above)
        above = session.scalar(select(Agent.reports_to).where(Agent.id == above)) or ""
    return None if manager == OWNER else manager


def scopes_of(agent_id: str, agent: Agent | None, project: str | None, surface: str | None) -> list[str]:
    """Every scope that an agent is in while it works in this project, on this surface."""
    named = {
        "agent": agent_id,
        "project": project,
        "department": agent and agent.department,
        "surface": surface or (agent and agent.surface),
    }
    return [EVERYONE, *(f"{kind}:{name}" for kind, name in named.items() if name)]
