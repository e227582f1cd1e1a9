"""Which of an agent's filings wait for the owner before they take the place of an entry."""

from app.core.arguments.slugs import OWNER
from app.core.errors import Conflict
from app.core.storage.session import Session
from app.entries.models import Entry, EntryVersion
from app.entries.schemas import Filing
from app.entries.versions import get_version
from app.runs.acting import Actor


def needs_review(session: Session, actor: Actor, filing: Filing, old: Entry | None) -> bool:
    """Whether the filing, as a new version or a replacement of `old`, must wait."""
    if old is None or actor.is_owner:
        return False
    if old.protected:
        return True
    if not (_is_exploratory(filing) and old.trust == "conclusion" and old.status == "active"):
        return False
    # A conclusion is its author's word, which the author may take back until the owner has had a hand in it.
    return old.author != actor.name or get_version(session, old).changed_by == OWNER


def proposed_trust(filing: Filing, guarded: list[Entry]) -> str | None:
    """What an agent's filing becomes once approved, or None if it needs no approval."""
    if filing.trust == "authoritative" or any(each.is_knowledge for each in guarded):
        return "authoritative"
    if any(each.protected for each in guarded):
        return "conclusion"
    return "exploratory" if guarded else None


def spare_proposal(actor: Actor, filing: Filing, waiting: EntryVersion) -> None:
    """An entry has one place in the Inbox, and a guess must not take it from what another agent stands by."""
    if (
        not actor.is_owner
        and waiting.author != actor.name
        and _is_exploratory(filing)
        and waiting.trust != "exploratory"
    ):
        raise Conflict(
            f"ref: version {waiting.version} of this entry, by {waiting.author}, waits for the owner's review, and an "
            "exploratory version cannot take its place. File yours under another ref, or with none."
        )


def _is_exploratory(filing: Filing) -> bool:
    return filing.trust in (None, "exploratory")
