"""Making one agent of two. The target keeps what it has, gains what it lacked, and gets both histories."""

from sqlalchemy import case, func, select, update
from sqlalchemy.orm import aliased

from app.access.models import Key
from app.agents.instructions import set_instructions
from app.agents.models import Agent, InstructionsVersion
from app.agents.schedule import plan_from_now
from app.core.arguments.slugs import OWNER
from app.core.principal import Owner
from app.core.storage.session import Session
from app.inbox.models import InboxItem
from app.inbox.service import mark_resolved, open_group, open_items, short_title
from app.runs.models import Run


def merge_agents(session: Session, owner: Owner, source: Agent, target: Agent) -> None:
    # A merge must not delete what either would have kept.
    keep_days = source.keep_days and target.keep_days and max(source.keep_days, target.keep_days)
    for column in Agent.__table__.c:
        if column.nullable and getattr(target, column.name) is None:
            setattr(target, column.name, getattr(source, column.name))
    target.keep_days = keep_days
    if source.last_run_at and target.last_run_at:
        target.last_run_at = max(source.last_run_at, target.last_run_at)
    plan_from_now(session, target)
    _keep_runs_apart(session, source, target)
    if source.instructions_version:
        _join_instructions(session, owner, source, target)


def _keep_runs_apart(session: Session, source: Agent, target: Agent) -> None:
    """`named_run` finds `RUN@OLD` for a caller that sends the old agent id, or uses one of its keys."""
    twin, renamed = aliased(Run), Run.run_id + f"@{source.id}"
    theirs = select(twin.run_id).where(twin.agent_id == target.id)
    taken = select(twin.run_id).where(twin.agent_id.in_([source.id, target.id]))
    free = case((renamed.in_(taken), func.substr(Run.run_id, 1, 150) + "@" + Run.id), else_=renamed)
    session.execute(update(Run).where(Run.agent_id == source.id, Run.run_id.in_(theirs)).values(run_id=free))
    session.execute(update(Run).filter_by(agent_id=source.id, opened_as=None).values(opened_as=source.id))
    session.execute(update(Key).filter_by(agent_id=source.id).values(merged_from=source.id))


def _join_instructions(session: Session, owner: Owner, source: Agent, target: Agent) -> None:
    """The source's versions are numbered on from the target's, and whatever names one of them follows."""
    last = target.instructions_version
    history = update(InstructionsVersion).filter_by(agent_id=source.id)
    session.execute(history.values(version=last + InstructionsVersion.version, agent_id=target.id))
    given = update(Run).where(Run.agent_id == source.id, Run.instructions_version > 0)
    session.execute(given.values(instructions_version=last + Run.instructions_version))
    for item in session.scalars(select(InboxItem).filter_by(kind="instructions", subject_id=source.id)):
        previous = (item.detail or {}).get("previous_version", 0)
        item.version += last
        item.detail = (item.detail or {}) | {"previous_version": previous and last + previous}
        item.undo = item.undo and item.undo | {"version": last + item.undo["version"]}

    kept, dropped = (target, source) if target.instructions else (source, target)
    for item in open_items(session, dropped.id, "instructions"):
        # Reverting it would overwrite the instructions that are in force.
        item.title = short_title(f"{item.title}, which the merge has replaced with those of {kept.id}")
        mark_resolved(session, owner, item, "dismiss", None)
    unreviewed, text = open_items(session, kept.id, "instructions"), kept.instructions
    target.instructions, target.instructions_version = source.instructions, last + source.instructions_version
    set_instructions(session, owner, target, text, OWNER, f"Merged with {source.id}")
    for item in unreviewed:
        # The new version took it off the Inbox, but has the very text that still waits for a review.
        session.refresh(item)
        item.state, item.group, item.version = "open", open_group(item.needs_action), target.instructions_version
