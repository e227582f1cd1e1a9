"""What becomes of a proposal that waits for review when someone else files a newer version of its entry."""

from sqlalchemy import select

from app.core.storage.session import Session
from app.entries import versions
from app.entries.models import Entry, EntryVersion
from app.entries.schemas import Filing
from app.events import ProposalDisplaced, tell_listeners
from app.inbox.models import InboxItem
from app.inbox.service import open_group
from app.runs.acting import Actor


def follow_proposal(session: Session, actor: Actor, filing: Filing, entry: Entry, waiting: EntryVersion) -> None:
    """Call it once the filing is stored, which has taken the proposal off the Inbox."""
    if waiting.author == actor.name:
        return
    asked = select(InboxItem).filter_by(subject_id=entry.id, kind="ratification", version=waiting.version)
    if (item := session.scalar(asked.order_by(InboxItem.id.desc()).limit(1))) is None:
        return
    # A note that is saved in an editor, or imported, was written with no sight of the proposal.
    is_unseen = actor.is_owner and filing.expected_version is None and waiting.state == "pending"
    if is_unseen and filing.content.strip() != waiting.content.strip():
        _keep_waiting(session, entry, waiting, item)
    else:
        tell_listeners(session, ProposalDisplaced(actor.by, item.title, entry.id, item_id=item.id))


def _keep_waiting(session: Session, entry: Entry, waiting: EntryVersion, item: InboxItem) -> None:
    """Only the newest version can wait, so it is copied. The item is the same, so that no save notifies again."""
    kept = {"state": "pending", "created_at": waiting.created_at}
    item.version = versions.copy_version(session, entry, waiting, waiting.changed_by, **kept).version
    item.state, item.group, item.resolved_at = "open", open_group(True), None
    item.detail = (item.detail or {}) | {"previous_version": entry.version, "overtaken": True}
    entry.pending_review = True
