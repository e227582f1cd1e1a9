"""Filing an entry: a new one, a new version of a ref, or a repeat of the latest."""

from datetime import datetime

from sqlalchemy import bindparam, select

from app.citations.citing import cite
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, check_version
from app.core.storage.prepared import Prepared, insert_now
from app.core.storage.session import Session
from app.entries import displacing, protection, repeats, versions
from app.entries.drafts import Draft, patched_draft
from app.entries.expiry import read_expiry
from app.entries.models import Entry, EntryVersion
from app.entries.rejections import earlier_rejection
from app.entries.schemas import Filed, Filing
from app.entries.storing import Place, add_version, description
from app.entries.versions import get_version, newest_version
from app.events import EntryFiled, publish
from app.inbox.rejections import Rejected
from app.runs.acting import Actor
from app.runs.items import record_shipped
from app.runs.schemas import Item

_BY_REF = Prepared(
    select(Entry).where(Entry.ref == bindparam("ref"), Entry.project == bindparam("project")).with_for_update()
)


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
    # The session keeps what is held here, so that none of the steps below reads these versions again.
    served, newest = (get_version(session, entry), newest_version(session, entry)) if entry else (None, None)
    if filing.is_patch:
        draft, written_at = patched_draft(session, actor, entry, filing), written_at or session.now
        filing = draft.filing
    elif entry and newest and actor.late_from and actor.late_from < max(entry.updated_at, newest.created_at):
        return _file_as_history(session, actor, entry, draft)
    repeated = None if filing.ref else repeats.repeated_entry(session, actor, draft, workspace_wide, written_at)
    rejected = _tell_of_rejection(session, actor, filing)
    if (same := entry or repeated) and repeats.stays_retired(session, actor, filing, same):
        warn(f"This text is already filed, and is {same.status}. It stays so, and search does not find it.")
        return _shipped(session, actor, same, same.version, same.trust, duplicate=True)
    if repeated:
        if not repeats.adds_to(session, filing, repeated):
            repeats.cite_again(session, actor, repeated, filing)
            return _shipped(session, actor, repeated, repeated.version, repeated.trust, duplicate=True)
        # What it adds makes a new version, so that the earlier reasoning or expiry is kept as well.
        session.refresh(entry := repeated, with_for_update=True)
        served, newest = get_version(session, entry), newest_version(session, entry)
    replaced = _replaced(session, actor, filing, entry)
    if not repeated:
        compared = entry if filing.ref else replaced
        check_version(filing.expected_version, compared.latest_version if compared else 0, "the entry")
    waiting = newest if entry and entry.pending_review else None
    if waiting:
        protection.spare_proposal(actor, filing, waiting)
    continued = waiting if waiting and waiting.author == actor.name else served
    place = Place(entry, continued, replaced, workspace_wide, written_at or actor.late_from or session.now)
    entry, version = add_version(session, actor, draft, place, is_false=bool(rejected and rejected.as_false))
    review = review and (actor.agent is None or actor.agent.review_results)
    _announce(session, actor, entry, version, review or entry.pending_review, rejected)
    filed = _shipped(
        session, actor, entry, version.version, version.trust, title=version.title, duplicate=bool(repeated)
    )
    if waiting:
        displacing.follow_proposal(session, actor, filing, entry, waiting)
    return filed


def _tell_of_rejection(session: Session, actor: Actor, filing: Filing) -> Rejected | None:
    rejected = None if actor.is_owner else earlier_rejection(session, actor.project, filing.content)
    if rejected and rejected.as_false:
        rejected.tell_the_agent("it is not served unless they approve it")
    elif rejected and filing.trust == "authoritative":
        rejected.tell_the_agent("it is no knowledge yet")
    return rejected


def _file_as_history(session: Session, actor: Actor, entry: Entry, draft: Draft) -> Filed:
    """A late report that is older than the entry's text gets a version, and readers keep the newer one."""
    filing = draft.filing
    check_version(filing.expected_version, entry.latest_version, "the entry")
    if entry.protected or entry.pending_review or filing.supersedes or filing.trust == "authoritative":
        warn("This report is older than the text under its ref, so it was filed as an entry of its own.")
        return file_entry(session, actor, Draft.of(filing.model_copy(update={"ref": None, "expected_version": None})))
    fields = description(filing, get_version(session, entry)) | {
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
    session.flush()
    return next(iter(_BY_REF.objects(session, Entry, ref=ref, project=actor.project)), None)


def _replaced(session: Session, actor: Actor, filing: Filing, entry: Entry | None) -> Entry | None:
    if filing.supersedes is None or (entry and entry.id == filing.supersedes):
        return None
    old = versions.get_entry(session, actor.by, filing.supersedes, hold=True)
    if old.status != "superseded":
        return old
    if entry and old.superseded_by == entry.id:
        return None
    raise Conflict(f"supersedes: that entry was already replaced by {old.superseded_by}. Supersede that one instead.")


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
