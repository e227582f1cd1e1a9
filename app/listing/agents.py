"""The agents that work can be handed to, by id."""

from sqlalchemy import select

from app.agents.models import Agent
from app.agents.reach import within_reach
from app.core.storage.paging import paged
from app.core.storage.session import Session
from app.listing.schemas import Colleague, Listed, ListInput
from app.macs.service import offline_macs
from app.roster.service import status_of
from app.runs.acting import Actor
from app.runs.membership import agents_in
from app.runs.models import Run
from app.runs.service import has_status


def list_agents(session: Session, actor: Actor, args: ListInput) -> Listed:
    by, offline = actor.by, offline_macs(session)
    # A limited key does not learn that an agent is at work in another project.
    on_shift = set(session.scalars(select(Run.agent_id).where(has_status(session, "running"), by.visible(Run.project))))

    def view(agent: Agent) -> Colleague:
        return Colleague(
            agent_id=agent.id,
            name=agent.name,
            role=agent.role,
            department=agent.department,
            project=agent.project if by.sees(agent.project) else None,
            status=status_of(agent, on_shift, offline),
        )

    candidates = select(Agent).where(~Agent.archived)
    if args.project:
        candidates = candidates.where(Agent.id.in_(agents_in(session, by, f"project:{args.project}")))
    if args.agent:
        candidates = candidates.filter_by(id=args.agent)
    wanted = [
        agent.id
        for agent in session.scalars(candidates).all()
        if args.status in (None, status_of(agent, on_shift, offline))
        and within_reach(session, by, [agent.id], agent.project)
    ]
    page = paged(session, select(Agent).where(Agent.id.in_(wanted)), args, (Agent.id,), view, descending=False)
    return Listed(items=[*page.items], next_cursor=page.next_cursor)
