from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.agents.instructions import instructions_history
from app.agents.schemas import AgentQuery, AgentUpdate, AgentView, ChangedAgent, InstructionsView
from app.agents.service import get_agent
from app.core.arguments.fields import Slug
from app.core.storage.paging import Page, PageQuery
from app.costs.budgets import list_project_spend, with_spend
from app.costs.schemas import ProjectSpend
from app.projects import service as projects
from app.projects.schemas import ProjectQuery, ProjectUpdate, ProjectView
from app.roster import moving, service
from app.roster.moving import Move, Moved, ProjectMove

agent_router = api_router(OwnerRoute, "agents")
project_router = api_router(OwnerRoute, "projects")


@agent_router.get("/agents")
def list_agents(runtime: CurrentRuntime, query: Annotated[AgentQuery, Query()]) -> Page[AgentView]:
    return runtime.read(service.list_agents, query)


@agent_router.get("/agents/{agent_id}")
def read_agent(runtime: CurrentRuntime, agent_id: Slug) -> AgentView:
    with runtime.database.read() as session:
        return service.agent_view(session, get_agent(session, agent_id))


@agent_router.patch("/agents/{agent_id}")
def update_agent(runtime: CurrentRuntime, owner: CurrentOwner, agent_id: Slug, change: AgentUpdate) -> ChangedAgent:
    return runtime.write(service.changed_agent, owner, agent_id, change)


@agent_router.get("/agents/{agent_id}/instructions")
def list_instructions(
    runtime: CurrentRuntime, agent_id: Slug, query: Annotated[PageQuery, Query()]
) -> Page[InstructionsView]:
    with runtime.database.read() as session:
        return instructions_history(session, get_agent(session, agent_id).id, query)


@agent_router.post("/agents/{agent_id}/move")
def move_agent(runtime: CurrentRuntime, owner: CurrentOwner, agent_id: Slug, move: Move) -> Moved:
    """Renames the agent, or merges it if `to` exists. The old id keeps working."""
    return runtime.write(moving.move_agent, owner, agent_id, move)


@project_router.get("/projects")
def list_projects(runtime: CurrentRuntime, query: Annotated[ProjectQuery, Query()]) -> Page[ProjectSpend]:
    return runtime.read(list_project_spend, query)


@project_router.get("/projects/{slug}")
def read_project(runtime: CurrentRuntime, owner: CurrentOwner, slug: Slug) -> ProjectSpend:
    with runtime.database.read() as session:
        return with_spend(session, [ProjectView.model_validate(projects.get_project(session, owner, slug))])[0]


@project_router.patch("/projects/{slug}")
def update_project(runtime: CurrentRuntime, owner: CurrentOwner, slug: Slug, change: ProjectUpdate) -> ProjectSpend:
    with runtime.database.write() as session:
        return with_spend(session, [projects.update_project(session, owner, slug, change)])[0]


@project_router.post("/projects/{slug}/move")
def move_project(runtime: CurrentRuntime, owner: CurrentOwner, slug: Slug, move: ProjectMove) -> Moved:
    """Renames the project, or merges it if `to` exists. The old slug keeps working."""
    return runtime.write(moving.move_project, owner, slug, move)
