"""Renaming a project or an agent, or merging it into another."""

from pydantic import BaseModel
from sqlalchemy import func, select, update
from sqlalchemy.orm import aliased

from app.access.models import Key
from app.agents.instructions import set_instructions
from app.agents.models import Agent, InstructionsVersion
from app.agents.schedule import plan_from_now
from app.agents.service import find_agent, get_agent
from app.core.arguments.fields import Slug
from app.core.arguments.inputs import Input
from app.core.arguments.slugs import OWNER
from app.core.errors import Conflict, Invalid
from app.core.principal import Owner, Principal
from app.core.storage.session import Session
from app.events import KeyCreated, Renamed, publish
from app.inbox.models import InboxItem
from app.inbox.service import replace_items
from app.projects.aliases import Kind, current_slug, leave_alias
from app.projects.models import Project
from app.projects.service import get_project
from app.roster.rewriting import clashing_refs, drop_doubles, rewrite, stop_agents_writes
from app.runs.models import Run

_CLASHES_LISTED = 50


class Move(Input):
    to: Slug


class Moved(BaseModel):
    old: str
    to: str
    merged: bool


class RefsClash(Conflict):
    code = "refs_clash"


def move_project(session: Session, owner: Owner, slug: str, to: str) -> Moved:
    stop_agents_writes(session)
    project = get_project(session, owner, slug)
    old, new = project.slug, _destination(session, "project", project.slug, to)
    merged = session.get(Project, new) is not None
    if clashes := clashing_refs(session, old, new):
        more = f" and {len(clashes) - _CLASHES_LISTED} more" if len(clashes) > _CLASHES_LISTED else ""
        raise RefsClash(
            f"Both projects have these refs: {', '.join(clashes[:_CLASHES_LISTED])}{more}. Move or purge one of each."
        )
    if not merged:
        session.add(Project(slug=new, archived=project.archived, created_at=project.created_at))
    for key in session.scalars(select(Key).where(Key.projects.is_not(None))):
        key.projects = list(dict.fromkeys(new if each == old else each for each in key.projects or ()))
    return _finish(session, owner, "project", project, old, new, merged)


def move_agent(session: Session, owner: Owner, agent_id: str, to: str) -> Moved:
    stop_agents_writes(session)
    agent = get_agent(session, agent_id)
    old, new = agent.id, _destination(session, "agent", agent.id, to)
    if new == OWNER:
        raise Invalid("to: the agent id 'owner' is reserved. Choose another.")
    target = find_agent(session, new) if current_slug(session, "agent", new) == new else None
    if target:
        _merge(session, owner, agent, target)
    else:
        session.add(Agent(**{column.name: getattr(agent, column.name) for column in Agent.__table__.c} | {"id": new}))
    session.execute(update(InboxItem).filter_by(subject_id=old).values(subject_id=new))
    moved = _finish(session, owner, "agent", agent, old, new, target is not None)
    session.execute(update(Agent).where(Agent.id == new, Agent.reports_to == new).values(reports_to=None))
    return moved


def _destination(session: Session, kind: Kind, old: str, to: str) -> str:
    if to == old:
        raise Invalid(f"to: the {kind} is already called {to!r}.")
    current = current_slug(session, kind, to)
    # Taking an earlier name back is a rename, although that name still leads here.
    return to if current == old else current


def _merge(session: Session, by: Principal, source: Agent, target: Agent) -> None:
    """The target keeps what it has, gains what it lacked, and gets both histories."""
    for column in Agent.__table__.c:
        if column.nullable and getattr(target, column.name) is None:
            setattr(target, column.name, getattr(source, column.name))
    if source.last_run_at and target.last_run_at:
        target.last_run_at = max(source.last_run_at, target.last_run_at)
    plan_from_now(session, target)

    twin = aliased(Run)
    taken = select(twin.run_id).where(twin.agent_id == target.id)
    renamed = func.substr(Run.run_id, 1, 150) + "@" + Run.id
    session.execute(update(Run).where(Run.agent_id == source.id, Run.run_id.in_(taken)).values(run_id=renamed))

    if source.instructions_version:
        kept, last = target.instructions or source.instructions, target.instructions_version
        history = update(InstructionsVersion).filter_by(agent_id=source.id)
        session.execute(history.values(version=last + InstructionsVersion.version, agent_id=target.id))
        replace_items(session, source.id, ["instructions"])
        replace_items(session, target.id, ["instructions"])
        target.instructions, target.instructions_version = source.instructions, last + source.instructions_version
        set_instructions(session, by, target, kept, OWNER, f"Merged with {source.id}")


def _finish(
    session: Session, by: Principal, kind: Kind, row: Agent | Project, old: str, new: str, merged: bool
) -> Moved:
    drop_doubles(session, kind, old, new)
    rewrite(session, kind, old, new)
    session.delete(row)
    leave_alias(session, kind, old, new)
    text = f"Merged the {kind} {old} into {new}" if merged else f"Renamed the {kind} {old} to {new}"
    publish(session, Renamed(by, text, what=kind, old=old, new=new))
    return Moved(old=old, to=new, merged=merged)


def use_current_slugs(session: Session, created: KeyCreated) -> None:
    """A key asked for under an old slug is stored under the present one, which is what calls are checked by."""
    key = session.get_one(Key, created.subject_id)
    if key.agent_id:
        key.agent_id = current_slug(session, "agent", key.agent_id)
    if key.projects:
        key.projects = list(dict.fromkeys(current_slug(session, "project", slug) for slug in key.projects))
