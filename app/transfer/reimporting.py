"""Importing what an export wrote. Each thing comes back as what it was, and one that is still here is not copied."""

import re
from collections.abc import Iterable
from datetime import UTC
from typing import Annotated, Any, Literal

import yaml
from pydantic import AfterValidator, AwareDatetime, BaseModel, ValidationError
from sqlalchemy import exists, select

from app.citations.citing import cite
from app.citations.schemas import ID, Sources
from app.citations.subjects import find_subject
from app.core.arguments.fields import Name, Ref, Remark, Scope, Slug, Trust, Version
from app.core.arguments.inputs import describe_problems
from app.core.arguments.slugs import slugify, split_scope
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, Invalid
from app.core.ids import new_id
from app.core.principal import Owner, Principal
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.decisions.changes import revise
from app.decisions.models import Decision, DecisionVersion
from app.decisions.schemas import DecisionCreate
from app.entries import versions
from app.entries.drafts import Draft
from app.entries.editing import update_entry
from app.entries.filing import file_entry
from app.entries.models import Entry, EntryVersion
from app.entries.schemas import EntryUpdate, Filing
from app.files import blobs
from app.files.filing import add_file
from app.files.models import File, FileVersion
from app.files.naming import ref_for
from app.files.schemas import FileUpdate, Placement
from app.files.service import update_file
from app.files.store import Spool
from app.inbox.service import NewItem, open_item
from app.projects.service import ensure_project
from app.runs.acting import as_owner, owner_in
from app.transfer import layout, origins
from app.transfer.models import Imported
from app.transfer.schemas import ImportCreate, ImportOutcome

Place = re.Match[str] | None
Moment = Annotated[AwareDatetime, AfterValidator(lambda moment: moment.astimezone(UTC))]


class _Exported(BaseModel):
    id: Name
    version: Version
    author: Slug
    created: Moment
    # Release 1.0.0 did not write this, so the folder has to tell.
    project: Slug | None = None
    sources: Sources = []


class _Entry(_Exported):
    title: str
    tags: list[str] = []
    ref: Ref | None = None
    kind: str
    trust: Trust
    status: Literal["active", "archived", "superseded"]
    updated: Moment
    workspace_wide: bool = False
    superseded_by: Name | None = None
    expires: Moment | None = None
    reasoning: str | None = None


class _Decision(_Exported):
    scope: Scope
    source: Literal["owner", "agent"]
    status: Literal["proposed", "open", "expired", "done", "closed", "superseded"]
    expires: Moment | None = None
    rationale: Remark | None = None


def project_of(place: Place) -> str | None:
    if not place or place["project"] == layout.WORKSPACE:
        return None
    try:
        return slugify(place["project"])
    except ValueError as error:
        raise Invalid(f"The name of its project's folder {error}.") from None


def import_note(
    runtime: Runtime, owner: Owner, wanted: ImportCreate, place: Place, front: str, text: str, sha256: str
) -> ImportOutcome:
    try:
        properties = yaml.load(front, yaml.BaseLoader)
        if not isinstance(properties, dict):
            raise yaml.YAMLError
        was = (_Entry if str(properties.get("id")).startswith("ent_") else _Decision).model_validate(properties)
    except (yaml.YAMLError, RecursionError, ValidationError) as error:
        cause = describe_problems(error.errors()) if isinstance(error, ValidationError) else "It is not valid YAML."
        raise Conflict(f"An export wrote this note, but its front matter can no longer be read. {cause}") from None
    if isinstance(was, _Decision):
        kind, name = split_scope(was.scope)
        was.project = name if kind == "project" else was.project or project_of(place)
        checked = DecisionCreate.parse({"text": text})
        return runtime.write(_decision, owner, wanted, was, checked.text, sha256)
    assert isinstance(was, _Entry)
    fields = was.model_dump(include={"title", "tags", "ref", "kind", "reasoning"})
    draft = Draft.of(Filing.parse(fields | {"content": text, "trust": wanted.trust or was.trust}))
    with runtime.database.write() as session:
        return _entry(
            session,
            owner,
            wanted,
            was,
            owner_in(session, owner, wanted.project or was.project or project_of(place)).project,
            draft,
            sha256,
        )


def _entry(
    session: Session, owner: Owner, wanted: ImportCreate, was: _Entry, project: str, draft: Draft, sha256: str
) -> ImportOutcome:
    filing = draft.filing
    entry, imported_sha256 = origins.find(session, Entry, was.id, project)
    if entry:
        if imported_sha256 == sha256:
            return ImportOutcome(status="unchanged", id=entry.id)
        origins.remember(session, wanted, was.id, project, entry.id, sha256)
        return _update_entry(session, owner, entry, was, filing, behind=was.updated < entry.updated_at)
    original = session.get(Entry, was.id, with_for_update=True)
    if original and wanted.project in (None, original.project):
        return _update_entry(session, owner, original, was, filing, behind=was.version != original.version)
    # With no ref, it could be taken for a repeat of another entry, whose status it would then set.
    filing.ref = origins.free_ref(session, Entry, project, filing.ref or was.id)
    everywhere = was.workspace_wide and not wanted.project
    filed = file_entry(
        session, owner_in(session, owner, project), draft, workspace_wide=everywhere, written_at=was.updated
    )
    entry = versions.get_entry(session, owner, filed.id)
    entry.author = versions.get_version(session, entry).author = was.author
    entry.expires_at = versions.get_version(session, entry).expires_at = was.expires
    entry.created_at, entry.ref = was.created, entry.ref if was.ref else None
    _cite(session, owner, entry.id, was)
    _end(session, owner, entry, was)
    versions.reindex(session, entry, draft.analysed)
    origins.remember(session, wanted, was.id, project, entry.id, sha256)
    return origins.outcome(entry.id, entry.version, None)


def _update_entry(
    session: Session, owner: Owner, entry: Entry, was: _Entry, filing: Filing, *, behind: bool
) -> ImportOutcome:
    """An edit made in the folder is taken, unless Orbit has moved on since the export. Nothing is ever revived."""
    version = entry.version
    if entry.status != "active":
        return ImportOutcome(status="archived", id=entry.id)
    if behind:
        if not _had_text(session.scalars(select(EntryVersion.content).filter_by(entry_id=entry.id)), filing.content):
            raise _diverged(entry.id)
        return ImportOutcome(status="unchanged", id=entry.id)
    edits: dict[str, Any] = {"title": filing.title, "tags": filing.tags}
    if not _had_text([versions.get_version(session, entry).content], filing.content):
        edits["content"] = filing.content
    if entry.id != was.id:
        edits["trust"] = filing.trust
    update_entry(session, owner, entry.id, EntryUpdate(**edits))
    if entry.id != was.id:
        _end(session, owner, entry, was)
    changed = entry.version != version or entry.status != "active"
    return ImportOutcome(status="updated" if changed else "unchanged", id=entry.id, version=entry.version)


def _cite(session: Session, owner: Owner, item_id: str, was: _Exported) -> None:
    """An item has a new id here, and one that has not been imported yet has none."""
    sources = []
    for source in was.sources or ():
        copy = session.scalar(select(Imported.subject_id).where(origins.came_from(source)).limit(1))
        if not re.fullmatch(ID, source) or find_subject(session, as_owner(owner), source := copy or source):
            sources.append(source)
        else:
            warn(f"Its source {source} is not in this Orbit, and was left out. A backup keeps every source.")
    cite(session, as_owner(owner), item_id, 1, sources or None)


def _end(session: Session, by: Principal, entry: Entry, was: _Entry) -> None:
    if was.status == "active":
        return
    successor, _ = origins.find(session, Entry, was.superseded_by or "", entry.project)
    if was.status == "superseded" and successor:
        versions.supersede(session, by, entry, successor.id)
    else:
        versions.set_status(session, by, entry, "archived")


def _decision(
    session: Session, owner: Owner, wanted: ImportCreate, was: _Decision, text: str, sha256: str
) -> ImportOutcome:
    session.lock(f"import:{was.id}")
    status = "open" if was.status == "expired" else was.status
    copy = select(Decision).join(Imported, Imported.subject_id == Decision.id)
    earlier = session.get(Decision, was.id) or session.scalar(copy.where(origins.came_from(was.id)))
    if earlier:
        if not _had_text(session.scalars(select(DecisionVersion.text).filter_by(decision_id=earlier.id)), text):
            raise _diverged(earlier.id)
        if earlier.id != was.id and earlier.status in ("open", "proposed") and status not in ("open", "proposed"):
            revise(session, as_owner(owner), earlier, {"status": status})
            return origins.outcome(earlier.id, earlier.version, earlier)
        return ImportOutcome(status="unchanged", id=earlier.id)
    # `--project` moves a project's decisions, and leaves those of the workspace as they are.
    project = was.project and ensure_project(session, owner, wanted.project or was.project)
    decision = Decision(
        id=new_id("dec"),
        version=0,
        text=text,
        scope=f"project:{project}" if was.scope.startswith("project:") else was.scope,
        status="",
        project=project,
        expires_at=was.expires,
        created_at=was.created,
        updated_at=session.now,
        **was.model_dump(include={"rationale", "source", "author"}),
    )
    session.add(decision)
    # Its first version is made with its status, so that one that had ended is never open.
    revise(session, as_owner(owner), decision, {"status": status})
    _cite(session, owner, decision.id, was)
    if status == "proposed":
        open_item(
            session, owner, NewItem("decision", decision.id, text, 1, was.author, project, True, {"scope": was.scope})
        )
    origins.remember(session, wanted, was.id, "", decision.id, sha256)
    return origins.outcome(decision.id, 1, None)


def import_file(
    runtime: Runtime, owner: Owner, wanted: ImportCreate, place: re.Match[str], spool: Spool
) -> ImportOutcome:
    """Whatever its ending: what an agent stored as a file must not come back as the owner's note."""
    placement = Placement.parse({"ref": ref_for(place["name"]), "name": place["name"]})
    origin = f"{wanted.folder}/{place['project']}/{place['kind']}/{place['name']}"
    with blobs.kept(runtime, spool) as content, runtime.database.write() as session:
        actor = owner_in(session, owner, wanted.project or project_of(place))
        earlier, imported_sha256 = origins.find(session, File, origin, actor.project)
        same = earlier if imported_sha256 == content.sha256 else None
        same = same if earlier else _original(session, wanted, actor.project, content)
        if same or (earlier and earlier.archived_at):
            blobs.give_up(session, content)
            return ImportOutcome(status="unchanged" if same else "archived", id=(same or earlier).id)
        placement.ref = earlier.ref if earlier else origins.free_ref(session, File, actor.project, placement.ref)
        stored = add_file(session, actor, placement, content, written_at=session.moment(wanted.modified_at))
        if place["archived"]:
            update_file(session, owner, stored.id, FileUpdate(archived=True))
        origins.remember(session, wanted, origin, actor.project, stored.id, content.sha256)
        return origins.outcome(stored.id, stored.version, earlier)


def _original(session: Session, wanted: ImportCreate, project: str, content: blobs.Kept) -> File | None:
    """An exported file has no id, so it is known by its bytes. Twins within this export are each kept."""
    twin = exists().where(Imported.subject_id == File.id, Imported.folder == wanted.folder)
    had_them = exists().where(FileVersion.file_id == File.id, FileVersion.sha256 == content.sha256)
    return session.scalar(select(File).where(File.project == project, had_them, ~twin).limit(1))


def _had_text(stored: Iterable[str], text: str) -> bool:
    """An export, an editor or git may have changed the line endings."""
    return any(each.rstrip().splitlines() == text.rstrip().splitlines() for each in stored)


def _diverged(subject_id: str) -> Conflict:
    return Conflict(f"Its text differs from every version of {subject_id}, which was left as it is. Edit it in Orbit.")
