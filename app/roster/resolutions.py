"""Keeping or reverting an agent's change to its own instructions."""

from functools import partial

from app.agents.instructions import instructions_at, set_instructions
from app.agents.schemas import InstructionsEdit
from app.agents.service import find_agent, get_agent
from app.core.arguments.slugs import OWNER
from app.core.errors import Conflict
from app.core.principal import Owner
from app.core.storage.session import Session
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> Snapshot:
    agent = get_agent(session, item.subject_id)
    if how.resolution == "reject":
        earlier = instructions_at(session, agent.id, (item.detail or {})["previous_version"])
        set_instructions(session, owner, agent, earlier, OWNER, "Reverted")
    elif (edited := InstructionsEdit.parse(how.edits or {}).instructions) is not None:
        set_instructions(session, owner, agent, edited, OWNER, "Edited on approval")
    return {"version": agent.instructions_version}


def _undo(session: Session, owner: Owner, item: InboxItem, snapshot: Snapshot) -> None:
    agent = get_agent(session, item.subject_id)
    if agent.instructions_version != snapshot["version"]:
        raise Conflict("The instructions have changed since, so this cannot be undone. Edit them instead.")
    set_instructions(session, owner, agent, instructions_at(session, agent.id, item.version), OWNER, "Undone")
    item.version = agent.instructions_version


INSTRUCTIONS_ITEMS = InboxKind("instructions", ("approve", "reject"), _resolve, _undo, partial(find_agent, hold=True))
