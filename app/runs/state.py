"""An agent's state: a small object for each project, in which its runs keep their place."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import bindparam, delete, select, update

from app.agents.service import get_agent
from app.core.arguments.jsontext import compact
from app.core.arguments.warnings import warn
from app.core.errors import TooLarge
from app.core.principal import Owner
from app.core.storage.paging import Page
from app.core.storage.prepared import Prepared, inserting
from app.core.storage.session import Session
from app.events import AgentChanged, publish
from app.projects.aliases import Kind, current_slug
from app.projects.service import get_project
from app.runs.models import AgentState, Run
from app.runs.schemas import StateView

MAX_STATE_CHARS = 8_000
State = dict[str, Any]

_ROW = (AgentState.agent_id == bindparam("agent"), AgentState.project == bindparam("in_project"))
KEPT_STATE = Prepared(select(AgentState.state, AgentState.updated_at).where(*_ROW))
_REPLACE = Prepared(
    update(AgentState).where(*_ROW).values(state=bindparam("state"), updated_at=bindparam("updated_at"))
)


def state_of(session: Session, run: Run) -> State:
    return KEPT_STATE.scalar(session, agent=run.agent_id, in_project=run.project) or {}


def save_state(session: Session, run: Run, changes: State) -> None:
    """Merge by top-level key. The caller holds the agent's row, so two runs cannot lose each other's keys."""
    row = next(iter(KEPT_STATE.rows(session, agent=run.agent_id, in_project=run.project)), None)
    ended_at = run.ended_at if run.closed else run.reported_end
    if row and ended_at and row.updated_at > ended_at:
        # A repeated close or a late report would send the agent back to a place that it has left.
        warn("state was not saved, because it has been changed since this run ended.")
        return
    merged = {key: value for key, value in ((row.state if row else {}) | changes).items() if value is not None}
    if (size := len(compact(merged))) > MAX_STATE_CHARS:
        raise TooLarge(
            f"state would be {size:,} characters long as JSON, and the limit is {MAX_STATE_CHARS:,}. Nothing was done. "
            "Remove a key by sending it as null, and keep long lists in a table."
        )
    values = {"state": merged, "updated_at": ended_at or session.now}
    if row:
        _REPLACE.rows(session, agent=run.agent_id, in_project=run.project, **values)
    else:
        inserting(AgentState).rows(session, agent_id=run.agent_id, project=run.project, **values)


def list_states(session: Session, agent_id: str, project: str | None = None) -> Page[StateView]:
    rows = select(AgentState).filter_by(agent_id=get_agent(session, agent_id).id).order_by(AgentState.project)
    if project:
        rows = rows.filter_by(project=current_slug(session, "project", project))
    return Page(items=[StateView.model_validate(row) for row in session.scalars(rows) if row.state])


def clear_state(session: Session, owner: Owner, agent_id: str, project: str | None) -> Page[StateView]:
    """In one project, or in all. Returns what was erased."""
    agent = get_agent(session, agent_id, hold=True)
    cleared = list_states(session, agent.id, project and get_project(session, owner, project).slug).items
    for each in cleared:
        session.execute(delete(AgentState).filter_by(agent_id=agent.id, project=each.project))
        text = f"Cleared the state of {agent.id} in {each.project}"
        publish(session, AgentChanged(owner, text, agent_id=agent.id, project=each.project, fields=["state"]))
        session.has_erased = True
    return Page(items=cleared)


def merge_states(session: Session, kind: Kind, old: str, new: str) -> None:
    """Before two agents or projects become one. The target keeps its keys, and gains the others that fit."""
    for source, target in _pairs(session, kind, old, new):
        target.state, target.updated_at = _joined(source, target), max(source.updated_at, target.updated_at)


def notes_on_merging_states(session: Session, kind: Kind, old: str, new: str) -> Iterator[str]:
    for source, target in _pairs(session, kind, old, new):
        joined = _joined(source, target)
        if lost := [key[:60] for key, value in source.state.items() if joined.get(key) != value]:
            yield (
                f"The state of {target.agent_id} in {target.project} wins. That of {source.agent_id} in "
                f"{source.project} loses: {', '.join(lost[:20])}{' and more' if len(lost) > 20 else ''}."
            )


def _pairs(session: Session, kind: Kind, old: str, new: str) -> Iterator[tuple[AgentState, AgentState]]:
    column = AgentState.agent_id if kind == "agent" else AgentState.project
    for source in session.scalars(select(AgentState).where(column == old).order_by(*AgentState.__table__.primary_key)):
        if target := session.get(AgentState, (new, source.project) if kind == "agent" else (source.agent_id, new)):
            yield source, target


def _joined(source: AgentState, target: AgentState) -> State:
    joined = target.state
    for key, value in source.state.items():
        if key not in joined and len(compact(larger := joined | {key: value})) <= MAX_STATE_CHARS:
            joined = larger
    return joined
