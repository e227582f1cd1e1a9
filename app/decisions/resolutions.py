"""The owner's verdict on an agent's decision, and taking it back."""

from app.core.errors import Conflict
from app.core.principal import Owner
from app.core.storage.session import Session
from app.decisions.changes import WORDING, get_decision, hold_decision, revise, update_decision
from app.decisions.models import DecisionVersion
from app.decisions.schemas import DecisionUpdate
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.inbox.service import short_title
from app.runs.acting import as_owner


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> Snapshot:
    decision = get_decision(session, as_owner(owner), item.subject_id)
    touched = [
        decision,
        *([get_decision(session, as_owner(owner), decision.supersedes, hold=True)] if decision.supersedes else []),
    ]
    before = {each.id: each.version for each in touched}
    change = (how.edits or {}) | {"status": "open"} if how.resolution == "approve" else {"status": "closed"}
    update_decision(session, owner, decision.id, DecisionUpdate.parse(change))
    item.title = short_title(decision.text)
    changed = [each for each in touched if each is decision or each.version != before[each.id]]
    return {each.id: [before[each.id], each.version] for each in changed}


def _undo(session: Session, owner: Owner, item: InboxItem, snapshot: Snapshot) -> None:
    for decision_id, (before, after) in snapshot.items():
        decision = get_decision(session, as_owner(owner), decision_id, hold=True)
        if decision.version != after:
            raise Conflict("The decision has changed since, so this cannot be undone. Edit it instead.")
        earlier = session.get_one(DecisionVersion, (decision_id, before))
        revise(session, as_owner(owner), decision, {name: getattr(earlier, name) for name in WORDING})
    decision = get_decision(session, as_owner(owner), item.subject_id)
    item.version, item.title = decision.version, short_title(decision.text)


DECISION_ITEMS = InboxKind("decision", ("approve", "reject"), _resolve, _undo, hold_decision)
