"""Filing an entry: a new one, a new version of a ref, or a repeat of the latest."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from sqlalchemy import bindparam, select

from app.citations.citing import carry_over, checked_sources, cite
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, Invalid, check_version
from app.core.ids import new_id
from app.core.runtime import Runtime
from app.core.storage.prepared import insert_now
from app.core.storage.session import Session
from app.entries import protection, versions
from app.entries.expiry import expiry_of_filing, read_expiry
from app.entries.models import Entry, EntryVersion
from app.entries.rejections import earlier_rejection
from app.entries.repeats import repeated_entry
from app.entries.schemas import Filed, Filing
from app.entries.titles import first_line, given_title
from app.events import EntryFiled, publish
from app.inbox.rejections import Rejected
from app.index import service as index
from app.runs.acting import Actor
from app.runs.items import record_shipped
from app.runs.schemas import Item

# A text up to this long can be analysed again, under the title that it keeps, while the write lock is held.
_QUICKLY_ANALYSED_CHARS = 20_000
_BY_REF = select(Entry).where(Entry.ref == bindparam("ref"), Entry.project == bindparam("project")).with_for_update()


@dataclass(frozen=True)
class Draft:
    """A filing with the slow work done, which happens before the write lock is taken."""

    filing: Filing
    # The title that the text was analysed under.
    title: str
    analysed: index.Analysed
    fingerprint: str
    note_path: str | None = None

    @classmethod
    def of(cls, filing: Filing, likely_title: str | None = None) -> Self:
        title = filing.title or first_line(filing.content)
        fingerprint = _fingerprint(filing, filing.supersedes)
        title = likely_title or title
        return cls(filing, title, index.analyse(title, filing.content), fingerprint)


def _fingerprint(filing: Filing, supersedes: str | None) -> str:
    title = filing.title or first_line(filing.content)
    said = (title, filing.trust or "exploratory", filing.kind or "report", filing.tags or [], supersedes)
    return hashlib.blake2b(f"{said!r}{filing.content}".encode(), digest_size=16).hexdigest()


def prepare_draft(runtime: Runtime, filing: Filing) -> Draft:
    """Call it outside any transaction. For a long new version without a title, it looks up the one it will keep."""
    if filing.title or not filing.ref or len(filing.content) <= _QUICKLY_ANALYSED_CHARS:
        return Draft.of(filing)
    with runtime.database.read() as session:
        entry = session.scalar(select(Entry).filter_by(ref=filing.ref).order_by(Entry.updated_at.desc()).limit(1))
        likely_title = given_title(versions.get_version(session, entry)) if entry else None
    return Draft.of(filing, likely_title)


def file_entry(
    session: Session,
    actor: Actor,
    draft: Draft,
    *,
    workspace_wide: bool = False,
    written_at: datetime | None = None,
    review: bool = True,
) -> Filed:
    """`review=False` keeps an agent's plain result out of the Inbox."""
    filing = draft.filing
    entry = _by_ref(session, actor, filing.ref) if filing.ref else None
    if filing.is_patch:
        draft, written_at = _patched(session, actor, entry, filing), written_at or session.now
        filing = draft.filing
    elif entry and _is_overtaken(session, actor, entry):
        return _file_as_history(session, actor, entry, draft)
    repeated = None if filing.ref else _repeated(session, actor, draft, workspace_wide, written_at)
    rejected = None if actor.is_owner else earlier_rejection(session, actor.project, filing.content)
    is_false = bool(rejected and rejected.as_false)
    if rejected and (is_false or filing.trust == "authoritative"):
        rejected.tell_the_agent("it is not served unless they approve it" if is_false else "it is no knowledge yet")
    if (same := entry or repeated) and _stays_retired(session, actor, filing, same):
        warn(f"This text is already filed, and is {same.status}. It stays so, and search does not find it.")
        return _shipped(session, actor, same, same.version, same.trust, duplicate=True)
    if repeated:
        if not _adds_to(session, filing, repeated):
            _cite_again(session, actor, repeated, filing)
            return _shipped(session, actor, repeated, repeated.version, repeated.trust, duplicate=True)
        # What it adds makes a new version, so that the earlier reasoning or expiry is kept as well.
        session.refresh(entry := repeated, with_for_update=True)
    replaced = _replaced(session, actor, filing, entry)
    compared = entry if filing.ref else replaced
    if not repeated:
        check_version(filing.expected_version, compared.latest_version if compared else 0, "the entry")

    is_new, written_at = entry is None, written_at or actor.late_from
    if entry and entry.pending_review:
        protection.spare_proposal(actor, filing, _newest(session, entry))
    guarded = [old for old in (entry, replaced) if old and protection.needs_review(session, actor, filing, old)]
    held_back = entry in guarded or (is_false and not is_new)
    proposed_trust = None if actor.is_owner else protection.proposed_trust(filing, guarded)
    proposed_trust = proposed_trust or ((filing.trust or "exploratory") if is_false else None)
    trust = filing.trust or (entry.trust if entry and actor.is_owner else "exploratory")
    continued = _continued(session, actor, entry) if entry else None
    fields = _description(filing, continued) | {
        "state": "pending" if held_back else "accepted",
        "trust": "conclusion" if proposed_trust and trust == "authoritative" else trust,
        "author": actor.name,
        "run_key": actor.run_key,
        "proposed_trust": proposed_trust,
        "supersedes": replaced.id if replaced else None,
        "expires_at": expiry_of_filing(session, filing.expires_at, continued, replaces=bool(replaced)),
        "content": filing.content,
        "created_at": written_at or session.now,
    }
    entry = entry or _new_entry(actor, draft, written_at or session.now)
    entry.note_path = draft.note_path or entry.note_path
    version = versions.next_version(session, entry, actor.name, **fields)
    entry.pending_review, entry.revision = proposed_trust is not None, entry.revision + 1
    if not held_back:
        versions.activate(entry, version)
        # A new entry has no earlier version to serve meanwhile.
        entry.status = "archived" if is_false else entry.status
        entry.workspace_wide = workspace_wide or entry.workspace_wide
        versions.serve(entry, version)
    _store(session, entry, version, is_new)
    if continued and filing.sources is None:
        carry_over(session, entry.id, continued.version, version.version)
    cite(session, actor, entry.id, version.version, filing.sources)
    if not held_back:
        versions.reindex(session, entry, draft.analysed if draft.title == entry.title else None, new=is_new)
    if replaced and not (guarded or is_false):
        versions.supersede(session, actor.by, replaced, entry.id)
    review = review and (actor.agent is None or actor.agent.review_results)
    _announce(session, actor, entry, version, review or entry.pending_review, rejected)
    return _shipped(
        session, actor, entry, version.version, version.trust, title=version.title, duplicate=bool(repeated)
    )


def _cite_again(session: Session, actor: Actor, entry: Entry, filing: Filing) -> None:
    """A repeat may bring the sources that the first filing lacked, unless the owner has since made the entry theirs."""
    if filing.sources and (actor.is_owner or not entry.protected):
        cite(session, actor, entry.id, entry.version, filing.sources)
    elif filing.sources:
        checked_sources(session, actor, filing.sources)


def _patched(session: Session, actor: Actor, entry: Entry | None, filing: Filing) -> Draft:
    """The whole new text, made while the ref is locked. An agent builds on a version that waits for review."""
    check_version(filing.expected_version, entry.latest_version if entry else 0, "the entry")
    waiting = entry and entry.pending_review and not actor.is_owner
    base = versions.get_version(session, entry, entry.latest_version if waiting else None) if entry else None
    if not (content := filing.patched(base.content if base else None, filing.content)).strip():
        raise Invalid("find: that would leave the entry with no text. Nothing was changed.")
    # Its author's change of one line does not take a conclusion back.
    keeps_trust = base and base.author == actor.name and not actor.is_owner and not filing.trust
    whole = {
        "content": content,
        "mode": None,
        "find": None,
        "trust": base.trust if base and keeps_trust else filing.trust,
    }
    return Draft.of(filing.model_copy(update=whole), given_title(base) if base and not filing.title else None)


def _is_overtaken(session: Session, actor: Actor, entry: Entry) -> bool:
    return bool(actor.late_from and actor.late_from < max(entry.updated_at, _newest(session, entry).created_at))


def _file_as_history(session: Session, actor: Actor, entry: Entry, draft: Draft) -> Filed:
    """A late report that is older than the entry's text gets a version, and readers keep the newer one."""
    filing = draft.filing
    check_version(filing.expected_version, entry.latest_version, "the entry")
    if entry.protected or entry.pending_review or filing.supersedes or filing.trust == "authoritative":
        warn("This report is older than the text under its ref, so it was filed as an entry of its own.")
        return file_entry(session, actor, Draft.of(filing.model_copy(update={"ref": None, "expected_version": None})))
    fields = _description(filing, versions.get_version(session, entry)) | {
        "trust": filing.trust or "exploratory",
        "author": actor.name,
        "run_key": actor.run_key,
        "expires_at": read_expiry(session, filing.expires_at),
        "content": filing.content,
        "created_at": actor.late_from,
    }
    insert_now(session, version := versions.next_version(session, entry, actor.name, **fields))
    cite(session, actor, entry.id, version.version, filing.sources)
    entry.revision += 1
    return _shipped(session, actor, entry, version.version, version.trust, title=version.title)


def _by_ref(session: Session, actor: Actor, ref: str) -> Entry | None:
    session.lock(f"entry:{actor.project}:{ref}")
    return session.scalar(_BY_REF, {"ref": ref, "project": actor.project})


def _repeated(
    session: Session, actor: Actor, draft: Draft, workspace_wide: bool, written_at: datetime | None
) -> Entry | None:
    entry = repeated_entry(session, actor, draft.fingerprint, written_at)
    if entry is None and draft.filing.supersedes:
        # An agent that was told of a similar entry files its text again, now with `supersedes`. That makes no copy.
        entry = repeated_entry(session, actor, _fingerprint(draft.filing, None), written_at)
        if entry and (entry.status != "active" or entry.id == draft.filing.supersedes):
            return None
    if entry is None:
        return None
    # The fingerprint is that of the first version, which may have been edited since.
    if entry.version > 1 and versions.get_version(session, entry).content != draft.filing.content:
        return None
    if actor.is_owner and entry.workspace_wide != workspace_wide:
        return None
    # What the owner has made of an agent's or an imported entry stands. Their own filing says how they want it now.
    filing = draft.filing
    wanted = ("active", filing.trust or "exploratory", draft.title, filing.tags or [])
    differs = (entry.status, entry.trust, entry.title, entry.tags) != wanted
    return None if actor.is_owner and differs and not written_at else entry


def _adds_to(session: Session, filing: Filing, repeated: Entry) -> bool:
    """Whether the same text comes with something new. Saying it again after it has expired is new too."""
    if not (filing.reasoning or filing.supersedes or filing.expires_at or repeated.expires_at):
        return False
    newest = _newest(session, repeated)
    if filing.reasoning not in (None, "", newest.reasoning):
        return True
    if filing.supersedes not in (None, repeated.id, newest.supersedes):
        return _replaced_by(session, filing.supersedes) != repeated.id
    if filing.expires_at:
        return read_expiry(session, filing.expires_at) != newest.expires_at
    return repeated.status_at(session.now) == "expired"


def _replaced_by(session: Session, entry_id: str | None) -> str | None:
    return session.scalar(select(Entry.superseded_by).filter_by(id=entry_id))


def _stays_retired(session: Session, actor: Actor, filing: Filing, entry: Entry) -> bool:
    """An agent does not undo the archiving or replacing of an entry by saying the same again."""
    if actor.is_owner or entry.status == "active" or (filing.supersedes and filing.supersedes == entry.superseded_by):
        return False
    return versions.get_version(session, entry).content == filing.content


def _newest(session: Session, entry: Entry) -> EntryVersion:
    return versions.get_version(session, entry, entry.latest_version)


def _continued(session: Session, actor: Actor, entry: Entry) -> EntryVersion:
    """The version that a new one follows on from: its author's own that waits for review, or else the served one."""
    if entry.pending_review and (waiting := _newest(session, entry)).author == actor.name:
        return waiting
    return versions.get_version(session, entry)


def _description(filing: Filing, before: EntryVersion | None) -> dict[str, object]:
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


def _replaced(session: Session, actor: Actor, filing: Filing, entry: Entry | None) -> Entry | None:
    if filing.supersedes is None or (entry and entry.id == filing.supersedes):
        return None
    old = versions.get_entry(session, actor.by, filing.supersedes, hold=True)
    if old.status != "superseded":
        return old
    if entry and old.superseded_by == entry.id:
        return None
    raise Conflict(f"supersedes: that entry was already replaced by {old.superseded_by}. Supersede that one instead.")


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


def _announce(
    session: Session, actor: Actor, entry: Entry, version: EntryVersion, review: bool, rejected: Rejected | None
) -> None:
    title = excerpt(version.title, MAX_TITLE_CHARS)
    filed = EntryFiled(
        actor.by,
        title,
        entry.id,
        actor.agent_id,
        entry.project,
        actor.run_key,
        version=version.version,
        trust=version.trust,
        pending_review=entry.pending_review,
    )
    publish(session, filed)
    if review and not actor.is_owner:
        versions.ask_owner(session, actor.by, entry, version, rejected.subject_id if rejected else None)


def _shipped(
    session: Session, actor: Actor, entry: Entry, version: int, trust: str, *, title: str = "", duplicate: bool = False
) -> Filed:
    shared = {"id": entry.id, "version": version, "duplicate": duplicate}
    shown = excerpt(title or entry.title, MAX_TITLE_CHARS)
    item = Item(kind="entry", title=shown, ref=entry.ref, project=entry.project, **shared)
    record_shipped(session, actor, item)
    return Filed(trust=trust, pending_review=entry.pending_review, project=entry.shown_project, **shared)
