"""The org chart, an agent's pages, and messages to agents."""

import json
from typing import Any

from fastapi import Response
from sqlalchemy import select

from app.agents.instructions import instructions_at, instructions_history
from app.agents.schemas import AgentQuery, AgentUpdate, AgentView
from app.agents.service import get_agent
from app.core.errors import Stale
from app.core.storage.paging import PageQuery
from app.core.storage.session import Session
from app.inbox.models import InboxItem
from app.inbox.problems import standing_problems
from app.inbox.service import item_view
from app.messages.schemas import MessageCreate, MessageQuery
from app.messages.sending import send_message
from app.messages.service import list_messages
from app.roster.service import agent_view, list_agents, update_agent
from app.runners.views import list_runners
from app.runs.acting import as_owner
from app.runs.schemas import RunQuery
from app.runs.service import list_runs
from web import choices, org_chart, slots, timeline
from web.formats import counted
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()

_AGENTS_PER_PAGE = 100
_PER_PAGE = 10


@router.get("/agents")
def chart(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        page = list_agents(session, visit.from_query(AgentQuery, limit=_AGENTS_PER_PAGE))
        standing = select(InboxItem.agent_id, InboxItem.kind).where(InboxItem.standing_since.is_not(None))
        problems = dict(session.execute(standing).all())
        scopes, runners = choices.scopes(session, visit.owner), list_runners(session).items
    departments = org_chart.departments(page.items)
    return visit.render(
        "agents/chart.html", page=page, departments=departments, problems=problems, scopes=scopes, runners=runners
    )


@router.get("/agents/{agent_id}")
def overview(visit: CurrentVisit, agent_id: str) -> Response:
    with visit.runtime.database.read() as session:
        agent = _view(session, agent_id)
        return visit.render(
            "agents/overview.html",
            agent=agent,
            week=timeline.week_of(session, agent.id),
            runs=list_runs(session, RunQuery(agent_id=agent.id, limit=5)).items,
            messages=list_messages(session, visit.from_query(MessageQuery, agent_id=agent.id, limit=_PER_PAGE)),
            problems=[
                item_view(session, item) for item in standing_problems(session, agent.id) if item.state == "open"
            ],
            panels=[(template, load(session, agent.id)) for template, load in slots.AGENT_PANELS],
        )


@router.get("/agents/{agent_id}/instructions")
def instructions(visit: CurrentVisit, agent_id: str) -> Response:
    with visit.runtime.database.read() as session:
        agent = _view(session, agent_id)
        history = instructions_history(session, agent.id, visit.from_query(PageQuery, limit=_PER_PAGE))
        before_oldest = instructions_at(session, agent.id, history.items[-1].version - 1) if history.items else ""
    return visit.render("agents/instructions.html", agent=agent, history=history, before_oldest=before_oldest)


@router.get("/agents/{agent_id}/settings")
def settings(visit: CurrentVisit, agent_id: str) -> Response:
    with visit.runtime.database.read() as session:
        agent = _view(session, agent_id)
        known = choices.scopes(session, visit.owner)
    return visit.render("agents/settings.html", agent=agent, known=known, was=_as_form(agent))


@router.post("/agents/{agent_id}")
def change_agent(visit: CurrentVisit, agent_id: str) -> Response:
    with visit.runtime.database.write() as session:
        untouched = _untouched(visit, agent_view(session, get_agent(session, agent_id, hold=True)))
        change = visit.from_form(AgentUpdate, without=untouched)
        agent = update_agent(session, visit.owner, agent_id, change)
    return visit.back({True: f"Paused {agent.id}", False: f"Resumed {agent.id}", None: "Saved"}[change.paused])


@router.post("/messages")
def send(visit: CurrentVisit) -> Response:
    wanted = visit.from_form(MessageCreate)
    sent = visit.runtime.write(send_message, as_owner(visit.owner), wanted)
    return visit.back(f"Left for {counted(sent.recipients, 'agent')}")


def _view(session: Session, agent_id: str) -> AgentView:
    return agent_view(session, get_agent(session, agent_id))


def _as_form(agent: AgentView) -> dict[str, str]:
    """The settings as their fields hold them."""
    values = agent.model_dump(
        include=set(AgentUpdate.model_fields) - {"instructions", "paused", "archived", "resume_origin"}
    )
    return {name: value if isinstance(value, str) else _number_or_flag(value) for name, value in values.items()}


def _number_or_flag(value: Any) -> str:
    return "" if value is None else json.dumps(value).removesuffix(".0")


def _untouched(visit: Visit, agent: AgentView) -> list[str]:
    """A profile has no version, so the form says what each field was: only what the owner changed is written."""
    untouched = []
    for name, current in _as_form(agent).items():
        was = visit.form.get(f"_was.{name}")
        if was == visit.form.get(name):
            untouched.append(name)
        elif was not in (None, current):
            raise Stale(f"{name} has changed since.")
    return untouched
