"""Storing a filing as a version, which is served at once or held back for the owner's review."""

from dataclasses import dataclass
from datetime import datetime

from app.citations.citing import carry_over, cite
from app.core.ids import new_id
from app.core.storage.prepared import insert_now
from app.core.storage.session import Session
from app.entries import protection, versions
from app.entries.drafts import Draft
from app.entries.expiry import expiry_of_filing
from app.entries.models import Entry, EntryVersion
from app.entries.schemas import Filing
from app.entries.titles import first_line, given_title
from app.runs.acting import Actor


@dataclass(frozen=True)
class Place:
    """Where a filing goes. The entries' rows are locked."""

    # None for a new entry.
    entry: Entry | None
    # The version that it follows on from: its author's own that waits for review, or else the served one.
    continued: EntryVersion | None
    # Another entry that it supersedes.
    replaced: Entry | None
    workspace_wide: bool
    written_at: datetime


def add_version(
    session: Session, actor: Actor, draft: Draft, place: Place, *, is_false: bool
) -> tuple[Entry, EntryVersion]:
    """`is_false` says that the owner has rejected the same words as false."""
    filing, entry, continued, replaced = draft.filing, place.entry, place.continued, place.replaced
    is_new = entry is None
    guarded = [old for old in (entry, replaced) if old and protection.needs_review(session, actor, filing, old)]
    held_back = entry in guarded or (is_false and not is_new)
    proposed_trust = None if actor.is_owner else protection.proposed_trust(filing, guarded)
    proposed_trust = proposed_trust or ((filing.trust or "exploratory") if is_false else None)
    trust = filing.trust or (entry.trust if entry and actor.is_owner else "exploratory")
    fields = description(filing, continued) | {
        "state": "pending" if held_back else "accepted",
        "trust": "conclusion" if proposed_trust and trust == "authoritative" else trust,
        "author": actor.name,
        "run_key": actor.run_key,
        "proposed_trust": proposed_trust,
        "supersedes": replaced.id if replaced else None,
        "expires_at": expiry_of_filing(session, filing.expires_at, continued, replaces=bool(replaced)),
        "content": filing.content,
        "created_at": place.written_at,
    }
    entry = entry or _new_entry(actor, draft, place.written_at)
    entry.note_path = draft.note_path or entry.note_path
    version = versions.next_version(session, entry, actor.name, **fields)
    entry.pending_review, entry.revision = proposed_trust is not None, entry.revision + 1
    if not held_back:
        versions.activate(entry, version)
        # A new entry has no earlier version to serve meanwhile.
        entry.status = "archived" if is_false else entry.status
        entry.workspace_wide = place.workspace_wide or entry.workspace_wide
        versions.serve(entry, version)
    _store(session, entry, version, is_new)
    if continued and filing.sources is None:
        carry_over(session, entry.id, continued.version, version.version)
    cite(session, actor, entry.id, version.version, filing.sources)
    if not held_back:
        versions.reindex(session, entry, draft.analysed if draft.title == entry.title else None, new=is_new)
    if replaced and not (guarded or is_false):
        versions.supersede(session, actor.by, replaced, entry.id)
    return entry, version


def description(filing: Filing, before: EntryVersion | None) -> dict[str, object]:
    """What a new version leaves out stays as it was. Reasoning is about one text, so it stays only with that text."""
    title = filing.title or (given_title(before) if before else None)
    same_text = before is not None and before.content == filing.content
    return {
        "title": title or first_line(filing.content),
        "title_given": bool(title),
        "kind": filing.kind or (before.kind if before else "report"),
        "tags": filing.tags if filing.tags is not None else before.tags if before else [],
        "reasoning": filing.reasoning or (before.reasoning if before and same_text else None),
    }


def _new_entry(actor: Actor, draft: Draft, created_at: datetime) -> Entry:
    ref = draft.filing.ref
    return Entry(
        id=new_id("ent"),
        ref=ref,
        project=actor.project,
        workspace_wide=False,
        lowered_from_workspace=False,
        latest_version=0,
        revision=0,
        fingerprint=None if ref else draft.fingerprint,
        filed_by=actor.name,
        created_at=created_at,
    )


def _store(session: Session, entry: Entry, version: EntryVersion, is_new: bool) -> None:
    if is_new:
        insert_now(session, entry)
    else:
        versions.retire_items(session, entry)
    insert_now(session, version)
