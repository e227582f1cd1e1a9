"""Telling, of the owner's changes to entries and decisions, which are corrections."""

from dataclasses import replace

from sqlalchemy import delete, select

from app.citations.models import Correction
from app.core.principal import Owner, Principal
from app.core.storage.session import Session
from app.corrections.matching.changes import Change, changes_between, withdrawal_of
from app.corrections.recording import Wrong, corrections_of, made_here, record, take_back
from app.decisions.models import Decision, DecisionVersion
from app.entries.models import Entry, EntryVersion
from app.entries.titles import given_title
from app.entries.versions import get_version
from app.events import DecisionChanged, EntryChanged, EntryFiled, InboxReopened, InboxResolved
from app.inbox.models import InboxItem

_FILED = "corrections.filed"
_ENDED = ("closed", "superseded")


def notice_entry(session: Session, event: EntryFiled | EntryChanged) -> None:
    if not isinstance(event.by, Owner):
        return
    # An import files an entry and archives it in one step, and nothing can rest on that.
    filed: set[str | None] = session.info.setdefault(_FILED, set())
    if isinstance(event, EntryFiled) and event.version == 1:
        filed.add(event.subject_id)
    if event.subject_id in filed:
        return
    entry = session.get_one(Entry, event.subject_id)
    before, entry.served_before = entry.served_before, None
    served, wrong = get_version(session, entry), Wrong(entry.id, entry.version, entry.shown_project)
    if entry.status == "active":
        _reinstate(session, event.by, entry.id, ratified=served.content if entry.is_knowledge else None)
        if before and before[0] != entry.version:
            changes = _between(get_version(session, entry, before[0]), served)
            record(session, event.by, Wrong(entry.id, *before), "edited", changes)
    elif any(each.ended_it and each.version == entry.version for each in corrections_of(session, entry.id)):
        return
    elif successor := session.get(Entry, entry.superseded_by) if entry.superseded_by else None:
        changes = _between(served, get_version(session, successor))
        record(session, event.by, wrong, "superseded", changes, successor_id=successor.id)
    else:
        # Archiving a report is tidying up, and says nothing against others that agree with it.
        changes = [replace(each, is_sought=each.is_sought and entry.is_knowledge) for each in _withdrawal(served)]
        record(session, event.by, wrong, "withdrawn", changes)


def notice_decision(session: Session, changed: DecisionChanged) -> None:
    if not isinstance(changed.by, Owner) or changed.version == 1:
        return
    decision = session.get_one(Decision, changed.subject_id)
    before = session.get_one(DecisionVersion, (decision.id, decision.version - 1))
    kind, _, name = before.scope.partition(":")
    project = name if kind == "project" else decision.project if before.scope == decision.scope else None
    wrong = Wrong(decision.id, before.version, project, before.scope)
    if decision.status not in _ENDED:
        if before.status in _ENDED:
            _reinstate(session, changed.by, decision.id)
        record(session, changed.by, wrong, "edited", changes_between(before.text, decision.text))
    elif before.status in ("open", "proposed"):
        successors = select(Decision).filter_by(status="open", supersedes=decision.id).order_by(Decision.id.desc())
        if decision.status == "superseded" and (successor := session.scalar(successors.limit(1))):
            changes = changes_between(before.text, successor.text)
            record(session, changed.by, wrong, "superseded", changes, successor_id=successor.id)
        else:
            # A rule that never held has no followers, though something may cite it.
            changes = [replace(each, is_sought=before.status == "open") for each in withdrawal_of(before.text)]
            record(session, changed.by, wrong, "withdrawn", changes)


def notice_verdict(session: Session, resolved: InboxResolved) -> None:
    """A verdict says more than the changes that carried it out, so what it says takes their place."""
    if resolved.item_kind == "conflict" and resolved.resolution in ("keep_existing", "replace"):
        _overrule(session, resolved.by, session.get_one(InboxItem, resolved.item_id))
    elif resolved.item_kind in ("result", "ratification") and str(resolved.resolution).startswith("reject"):
        _reject(session, resolved.by, session.get_one(InboxItem, resolved.item_id))
    for correction in made_here(session):
        correction.cause_id = correction.cause_id or resolved.item_id


def notice_undo(session: Session, reopened: InboxReopened) -> None:
    caused = select(Correction).filter_by(cause_id=reopened.item_id)
    for correction in session.scalars(caused).all():
        if correction.state != "undone":
            take_back(session, reopened.by, correction)
        for reverse in made_here(session):
            reverse.since = correction.created_at


def _overrule(session: Session, by: Principal, item: InboxItem) -> None:
    assert item.detail
    loser, winner = ("new", "existing") if item.resolution == "keep_existing" else ("existing", "new")
    lost, won = item.detail[loser], item.detail[winner]
    pairs = [(lost["statement"], won["statement"]), *((each[loser], each[winner]) for each in item.detail["more"])]
    changes = [
        change
        for was, now in pairs
        for change in changes_between(was, now) or [replace(each, now=now) for each in withdrawal_of(was)]
    ]
    _forget_made(session, lost["id"])
    wrong = Wrong(lost["id"], lost["version"], lost["project"], lost["scope"], not lost["held_back"])
    if lost["held_back"]:
        wrong = replace(wrong, project=session.get_one(Entry, lost["id"]).project)
    record(session, by, wrong, "overruled", changes, successor_id=won["id"] if won["id"] != lost["id"] else None)


def _reject(session: Session, by: Principal, item: InboxItem) -> None:
    entry = session.get_one(Entry, item.subject_id)
    rejected = get_version(session, entry, item.version)
    _forget_made(session, entry.id)
    if item.version != entry.version:
        wrong = Wrong(entry.id, item.version, entry.project, was_served=False)
        record(session, by, wrong, "rejected", _between(rejected, get_version(session, entry)))
        return
    # The Inbox calls a plain rejection of a result Archive, and it is often used for tidying up.
    is_result = (item.kind, item.resolution) == ("result", "reject")
    changes = _withdrawal(rejected, needs_value=is_result)
    wrong = Wrong(entry.id, item.version, entry.shown_project)
    record(session, by, wrong, "rejected", changes, spared_author=rejected.author if is_result else None)


def _between(before: EntryVersion, after: EntryVersion) -> list[Change]:
    title = given_title(before) or ""
    if changes := changes_between(before.content, after.content, title):
        return changes
    # A new name for an entry is no correction, but a new figure in its title is.
    retitled = changes_between(title, after.title) if before.entry_id == after.entry_id else []
    return [each for each in retitled if each.new and any(map(str.isdigit, each.old))]


def _withdrawal(version: EntryVersion, *, needs_value: bool = False) -> list[Change]:
    return withdrawal_of(version.content, given_title(version) or "", needs_value=needs_value)


def _reinstate(session: Session, by: Principal, subject_id: str, ratified: str | None = None) -> None:
    """It stands again, so its ending is undone. So is the rejection of a text that the owner has now ratified."""
    for correction in corrections_of(session, subject_id):
        rejected = session.get(EntryVersion, (subject_id, correction.version)) if correction.how == "rejected" else None
        if correction.ended_it or (rejected and rejected.content == ratified):
            take_back(session, by, correction)


def _forget_made(session: Session, subject_id: str) -> None:
    made = made_here(session)
    session.execute(delete(Correction).where(Correction.id.in_([e.id for e in made if e.subject_id == subject_id])))
    made[:] = [each for each in made if each.subject_id != subject_id]
