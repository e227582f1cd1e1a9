"""Holding a version back for review when it has been served already."""

from app.core.principal import ORBIT
from app.core.storage.session import Session
from app.entries import versions
from app.entries.models import Entry


def hold_back(session: Session, entry: Entry, sound_version: int | None, repeats: str) -> None:
    """Leaves the entry as if it had been held when it was filed. `repeats` is the entry that the owner rejected."""
    held = versions.get_version(session, entry)
    held.proposed_trust = held.proposed_trust or held.trust
    replaced = versions.hold_entry(session, held.supersedes) if held.supersedes else None
    if sound_version is None:
        entry.status = "archived"
    else:
        # Readers have had this version's number, and only the newest can wait, so both are copied.
        sound, held.state = versions.get_version(session, entry, sound_version), "rejected"
        served = versions.copy_version(session, entry, sound, sound.changed_by, created_at=sound.created_at)
        versions.serve(entry, served)
        held = versions.copy_version(session, entry, held, held.changed_by, state="pending")
    entry.pending_review = True
    versions.retire_items(session, entry)
    versions.changed(session, ORBIT, entry, "Held for review")
    if replaced and replaced.superseded_by == entry.id:
        versions.set_status(session, ORBIT, replaced, "active")
    versions.ask_owner(session, ORBIT, entry, held, repeats, reworded=True)
