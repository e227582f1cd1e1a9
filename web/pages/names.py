"""Settings for projects and agents: renaming, merging and archiving."""

from fastapi import Response
from sqlalchemy import select

from app.agents.models import Agent
from app.agents.schemas import AgentUpdate
from app.core.storage.paging import PageQuery, paged
from app.projects.schemas import ProjectQuery, ProjectUpdate
from app.projects.service import list_projects, update_project
from app.roster.moving import Move, Moved, ProjectMove, move_agent, move_project, plan_agent_move, plan_project_move
from app.roster.service import update_agent
from web import choices
from web.questions import as_question
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()


@router.get("/settings/projects")
def projects(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        page = list_projects(session, visit.from_query(ProjectQuery))
        known = choices.projects(session, visit.owner)
    rows = [(project.slug, project) for project in page.items]
    return visit.render("settings/names.html", kind="project", rows=rows, next_cursor=page.next_cursor, known=known)


@router.get("/settings/agents")
def agents(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        query = visit.from_query(PageQuery)
        page = paged(session, select(Agent), query, (Agent.id,), lambda agent: (agent.id, agent), descending=False)
        rows, known = page.items, choices.agents(session)
        return visit.render("settings/names.html", kind="agent", rows=rows, next_cursor=page.next_cursor, known=known)


@router.post("/settings/projects/{slug}/move")
def rename_project(visit: CurrentVisit, slug: str) -> Response:
    move = visit.from_form(ProjectMove, rename_clashes=True)
    plan = visit.runtime.read(plan_project_move, visit.owner, slug, move.to)
    if move.confirm != plan.confirm:
        return _ask(visit, "project", plan)
    return visit.back(_said(visit.runtime.write(move_project, visit.owner, slug, move)))


@router.post("/settings/agents/{agent_id}/move")
def rename_agent(visit: CurrentVisit, agent_id: str) -> Response:
    move = visit.from_form(Move)
    plan = visit.runtime.read(plan_agent_move, visit.owner, agent_id, move.to)
    if move.confirm != plan.confirm:
        return _ask(visit, "agent", plan)
    return visit.back(_said(visit.runtime.write(move_agent, visit.owner, agent_id, move)))


@router.post("/settings/projects/{slug}/archive")
def archive_project(visit: CurrentVisit, slug: str) -> Response:
    change = visit.from_form(ProjectUpdate)
    project = visit.runtime.write(update_project, visit.owner, slug, change)
    return visit.back(f"{'Archived' if project.archived else 'Restored'} {project.slug}")


@router.post("/settings/agents/{agent_id}/archive")
def archive_agent(visit: CurrentVisit, agent_id: str) -> Response:
    change = AgentUpdate.parse({"archived": visit.form.get("archived")})
    agent = visit.runtime.write(update_agent, visit.owner, agent_id, change)
    return visit.back(f"{'Archived' if agent.archived else 'Restored'} {agent.id}")


def _ask(visit: Visit, kind: str, plan: Moved) -> Response:
    return as_question(visit.render("settings/move.html", 409, kind=kind, plan=plan))


def _said(moved: Moved) -> str:
    return f"Merged {moved.old} into {moved.to}" if moved.merged else f"Renamed {moved.old} to {moved.to}"
