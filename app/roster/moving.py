"""Renaming a project or an agent, or merging it into another."""

import hashlib

from pydantic import BaseModel, Field, computed_field
from sqlalchemy import select, update

from app.access.models import Key
from app.agents.models import Agent
from app.agents.service import get_agent
from app.core.arguments.fields import Name, Slug
from app.core.arguments.inputs import Input
from app.core.arguments.slugs import OWNER
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, Invalid
from app.core.money import dollars
from app.core.principal import Owner
from app.core.storage.session import Session
from app.events import Renamed, publish
from app.inbox.models import InboxItem
from app.projects.aliases import Kind, current_slug, leave_alias
from app.projects.models import Project
from app.projects.service import get_project
from app.roster.access_changes import AccessChange, of_agent_move, of_project_move
from app.roster.clashes import Clash, find_clashes, rename_clash
from app.roster.merging import merge_agents
from app.roster.rewriting import drop_doubles, rewrite, stop_agents_writes
from app.runs.state import merge_states, notes_on_merging_states

_LISTED = 50
_PLURALS = {"entry": "entries", "table": "tables", "file": "files"}


class Move(Input):
    never_empty = ("confirm", "preview")

    to: Slug
    preview: bool = Field(False, description="Change nothing, and say what would happen.")
    confirm: Name | None = Field(None, description="From the preview. A merge that changes access needs it.")


class ProjectMove(Move):
    rename_clashes: bool = Field(False, description="Give each of the preview's clashes its new_ref.")


class Moved(BaseModel):
    old: str
    to: str
    merged: bool
    done: bool = False
    access: list[AccessChange]
    clashes: list[Clash] = []
    notes: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def confirm(self) -> str:
        """Names this very outcome, so that consent to it holds for no other."""
        outcome = (self.old, self.to, self.merged, self.access, self.clashes, self.notes)
        return hashlib.blake2b(repr(outcome).encode(), digest_size=8).hexdigest()


class RefsClash(Conflict):
    code = "refs_clash"


class NotConfirmed(Conflict):
    code = "not_confirmed"


def plan_project_move(session: Session, owner: Owner, slug: str, to: str) -> Moved:
    project = get_project(session, owner, slug)
    old, new = project.slug, _destination(session, "project", project.slug, to)
    target = session.get(Project, new)
    access = list(of_project_move(session, old, new, target is not None))
    plan = Moved(old=old, to=new, merged=target is not None, access=access)
    if target:
        plan.clashes = list(find_clashes(session, old, new))
        if target.archived and not project.archived:
            plan.notes.append(f"{new} is archived, so default searches will leave out what was in {old}.")
        if budgets := [each.monthly_budget_usd for each in (target, project) if each.monthly_budget_usd is not None]:
            plan.notes.append(f"What both have spent will count against one monthly budget of {dollars(budgets[0])}.")
        plan.notes += notes_on_merging_states(session, "project", old, new)
    return plan


def plan_agent_move(session: Session, _owner: Owner, agent_id: str, to: str) -> Moved:
    agent = get_agent(session, agent_id)
    old, new = agent.id, _destination(session, "agent", agent.id, to)
    if new == OWNER:
        raise Invalid("to: the agent id 'owner' is reserved. Choose another.")
    target = session.get(Agent, new)
    plan = Moved(old=old, to=new, merged=target is not None, access=list(of_agent_move(session, agent, new, target)))
    if target and target.instructions and agent.instructions not in ("", target.instructions):
        plan.notes.append(f"{new} keeps its instructions. Those of {old} stay only in the history.")
    if target and target.resume_origin and agent.resume_origin:
        plan.notes.append(f"{new} keeps its resume origin and signing secret. Those of {old} stop working.")
    if target and target.paused != agent.paused:
        state = "paused" if target.paused else "not paused"
        plan.notes.append(f"{new} is {state}, and that will hold for whatever runs as {old}.")
    plan.notes += notes_on_merging_states(session, "agent", old, new)
    return plan


def move_project(session: Session, owner: Owner, slug: str, move: ProjectMove) -> Moved:
    if move.preview:
        return plan_project_move(session, owner, slug, move.to)
    _hold_everything(session)
    plan = plan_project_move(session, owner, slug, move.to)
    if plan.clashes and not move.rename_clashes:
        refs = _listed([f"{_PLURALS[clash.kind]}: {clash.ref}" for clash in plan.clashes], ", ")
        raise RefsClash(f"Both projects have these refs: {refs}. Send rename_clashes to rename those of {plan.old}.")
    _check_consent(plan, move)
    for clash in plan.clashes:
        rename_clash(session, owner, clash)
    project = session.get_one(Project, plan.old)
    if not plan.merged:
        columns = {column.name: getattr(project, column.name) for column in Project.__table__.c}
        session.add(Project(**columns | {"slug": plan.to}))
    elif (target := session.get_one(Project, plan.to)).monthly_budget_usd is None:
        target.monthly_budget_usd = project.monthly_budget_usd
    for key in session.scalars(select(Key).where(Key.projects.is_not(None))):
        key.projects = list(dict.fromkeys(plan.to if each == plan.old else each for each in key.projects or ()))
    return _finish(session, owner, "project", project, plan)


def move_agent(session: Session, owner: Owner, agent_id: str, move: Move) -> Moved:
    if move.preview:
        return plan_agent_move(session, owner, agent_id, move.to)
    _hold_everything(session)
    plan = plan_agent_move(session, owner, agent_id, move.to)
    _check_consent(plan, move)
    agent, new = session.get_one(Agent, plan.old), plan.to
    if plan.merged:
        merge_agents(session, owner, agent, session.get_one(Agent, new))
    else:
        session.add(Agent(**{column.name: getattr(agent, column.name) for column in Agent.__table__.c} | {"id": new}))
    session.execute(update(InboxItem).filter_by(subject_id=plan.old).values(subject_id=new))
    moved = _finish(session, owner, "agent", agent, plan)
    session.execute(update(Agent).where(Agent.id == new, Agent.reports_to == new).values(reports_to=None))
    return moved


def _hold_everything(session: Session) -> None:
    session.lock("keys")
    stop_agents_writes(session)


def _destination(session: Session, kind: Kind, old: str, to: str) -> str:
    if to == old:
        raise Invalid(f"to: the {kind} is already called {to!r}.")
    current = current_slug(session, kind, to)
    # Taking an earlier name back is a rename, although that name still leads here.
    return to if current == old else current


def _check_consent(plan: Moved, move: Move) -> None:
    """A rename changes access only for a key that the owner made for the new name, so it is told and not refused."""
    changes = [change.text for change in plan.access]
    if move.confirm != plan.confirm and (move.confirm or (plan.merged and changes)):
        what = f"merges {plan.old} into" if plan.merged else f"renames {plan.old} to"
        outdated = "That is not what confirm was given for." if move.confirm else ""
        said = _listed([f"This {what} {plan.to}.", *filter(None, [outdated]), *changes], " ")
        raise NotConfirmed(f'{said} Nothing was done. To go ahead, send "confirm": "{plan.confirm}".')
    if not move.confirm:
        for change in changes:
            warn(change)


def _listed(texts: list[str], separator: str) -> str:
    return separator.join(texts[:_LISTED]) + (f" and {len(texts) - _LISTED} more" if len(texts) > _LISTED else "")


def _finish(session: Session, owner: Owner, kind: Kind, row: Agent | Project, plan: Moved) -> Moved:
    old, new = plan.old, plan.to
    merge_states(session, kind, old, new)
    drop_doubles(session, kind, old, new)
    rewrite(session, kind, old, new)
    session.delete(row)
    leave_alias(session, kind, old, new)
    text = f"Merged the {kind} {old} into {new}" if plan.merged else f"Renamed the {kind} {old} to {new}"
    publish(session, Renamed(owner, text, what=kind, old=old, new=new))
    return plan.model_copy(update={"done": True})
