"""One entry: reading it, its history, and the owner's changes."""

from functools import partial
from typing import Any

from fastapi import Response
from sqlalchemy import select

from app.citations.footing import footing_of
from app.conflicts.disputes import items_against
from app.core.arguments.fields import Version
from app.core.arguments.slugs import EVERY_PROJECT
from app.core.errors import Invalid
from app.core.storage.paging import PageQuery
from app.core.storage.session import Session
from app.entries import editing, service
from app.entries.drafts import prepare_draft
from app.entries.models import Entry, EntryVersion
from app.entries.rejections import verdict_of_false
from app.entries.schemas import EntryCreate, EntryUpdate, EntryView
from app.entries.successors import successor_of
from app.entries.versions import get_entry, get_version
from app.inbox.schemas import InboxQuery
from app.inbox.service import list_items
from app.links.models import Place
from app.links.resolving import backlinks_of, resolve
from app.runs.acting import as_owner
from app.runs.given import runs_given
from app.runs.models import ReceiptItem
from web import choices
from web.markdown import part_of, without_title
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()

_PER_PAGE = 20


@router.get("/vault/new")
def new_entry(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        return visit.render("vault/editor.html", entry=None, projects=choices.projects(session, visit.owner))


@router.post("/vault/new")
def create_entry(visit: CurrentVisit) -> Response:
    wanted = visit.from_form(EntryCreate, **_tags(visit))
    draft = prepare_draft(visit.runtime, wanted)
    filed = visit.runtime.write(editing.create_entry, visit.owner, wanted, draft)
    return visit.redirect(f"/vault/{filed.id}", "You had already filed this" if filed.duplicate else "Filed")


@router.get("/vault/{entry_id}")
def read_entry(visit: CurrentVisit, entry_id: str, version: Version | None = None) -> Response:
    with visit.runtime.database.read() as session:
        entry = get_entry(session, visit.owner, entry_id)
        shown = service.entry_detail(session, entry, version)
        corrected = _corrected_version(session, entry)
        query = visit.from_query(PageQuery, limit=5)
        return visit.render(
            "vault/entry.html",
            entry=EntryView.model_validate(entry),
            shown=shown,
            successor=successor_of(session, visit.owner, entry),
            is_held=entry.is_held,
            verdict=verdict_of_false(session, entry),
            written=get_version(session, entry, version),
            part=part_of(without_title(shown.content, shown.title), visit.offset("from")),
            items=list_items(session, InboxQuery(subject_id=entry.id, group="needs_action", limit=5)).items
            + items_against(session, entry.id, 3),
            resolve=partial(resolve, session, visit.owner, entry),
            backlinks=backlinks_of(session, visit.owner, entry),
            place=session.get(Place, entry.id),
            footing=footing_of(session, as_owner(visit.owner), entry.id, shown.version),
            corrected=corrected,
            misled=runs_given(session, entry.id, corrected, query) if corrected else None,
        )


@router.get("/vault/{entry_id}/text")
def download_entry(visit: CurrentVisit, entry_id: str, version: Version | None = None) -> Response:
    with visit.runtime.database.read() as session:
        shown = get_version(session, get_entry(session, visit.owner, entry_id), version)
    attachment = {"Content-Disposition": f'attachment; filename="{shown.entry_id}-v{shown.version}.md"'}
    return Response(shown.content, headers=attachment, media_type="text/markdown")


@router.get("/vault/{entry_id}/history")
def entry_history(visit: CurrentVisit, entry_id: str, version: Version | None = None) -> Response:
    with visit.runtime.database.read() as session:
        entry = get_entry(session, visit.owner, entry_id)
        chosen = get_version(session, entry, version or entry.latest_version)
        runs_query = PageQuery.parse({"limit": 10, "cursor": visit.query.get("runs")})
        return visit.render(
            "vault/history.html",
            entry=EntryView.model_validate(entry),
            versions=service.entry_history(session, entry, visit.from_query(PageQuery, limit=_PER_PAGE)),
            chosen=chosen,
            before=session.get(EntryVersion, (entry.id, chosen.version - 1)),
            runs=runs_given(session, entry.id, chosen.version, runs_query),
        )


@router.get("/vault/{entry_id}/edit")
def edit_entry(visit: CurrentVisit, entry_id: str) -> Response:
    with visit.runtime.database.read() as session:
        entry = service.entry_detail(session, get_entry(session, visit.owner, entry_id))
        return visit.render("vault/editor.html", entry=entry, projects=choices.projects(session, visit.owner))


@router.post("/vault/{entry_id}")
def update_entry(visit: CurrentVisit, entry_id: str) -> Response:
    with visit.runtime.database.write() as session:
        entry = get_entry(session, visit.owner, entry_id, hold=True)
        was_everywhere, change = entry.workspace_wide, _change(visit, get_version(session, entry).content)
        editing.update_entry(session, visit.owner, entry_id, change)
    if change.restore_version:
        notice = f"Restored version {change.restore_version} as version {entry.version}"
    elif entry.workspace_wide and not was_everywhere:
        notice = "Saved. Every project gets it now"
    elif was_everywhere and entry.lowered_from_workspace:
        notice = (
            f"Saved. Only knowledge is for the whole workspace, so it is in {entry.project} until you raise it again"
        )
    else:
        notice = {True: "Archived", False: "Back in the Vault", None: "Saved"}[change.archived]
    return visit.redirect(f"/vault/{entry.id}", notice)


@router.post("/vault/{entry_id}/purge")
def purge_entry(visit: CurrentVisit, entry_id: str) -> Response:
    visit.runtime.write(editing.purge_entry, visit.owner, entry_id)
    return visit.redirect("/vault", "Purged, with every version")


def _change(visit: Visit, content: str) -> EntryUpdate:
    """The editor sends every box, and a browser rewrites line endings. What the owner left alone is no change."""
    project, had = (visit.form.get(name, "").strip() or EVERY_PROJECT for name in ("project", "_project"))
    moved = "project" in visit.form and project != had
    if moved and project == EVERY_PROJECT and visit.form.get("trust", "authoritative") != "authoritative":
        raise Invalid("Only knowledge can be for the whole workspace. Name a project, or set Trust to Authoritative.")
    untouched = ["content"] if visit.form.get("content") == content.replace("\r\n", "\n") else []
    # The form shows an expiry's day only, so one that was left alone must keep its time.
    untouched += ["expires_at"] if visit.form.get("expires_at") == visit.form.get("_expires_at") else []
    return visit.from_form(EntryUpdate, without=untouched, project=project if moved else None, **_tags(visit))


def _tags(visit: Visit) -> dict[str, Any]:
    """An emptied field removes them."""
    typed = visit.form.get("tags")
    return {} if typed is None else {"tags": [tag for tag in typed.split(",") if tag.strip()]}


def _corrected_version(session: Session, entry: Entry) -> int | None:
    """The newest version that runs were given as knowledge and whose words no longer stand."""
    given = select(ReceiptItem.version).where(ReceiptItem.subject_id == entry.id)
    corrected = select(EntryVersion.version).where(EntryVersion.entry_id == entry.id, EntryVersion.version.in_(given))
    if entry.status == "active" and entry.is_knowledge:
        served = get_version(session, entry)
        corrected = corrected.where((EntryVersion.content != served.content) | (EntryVersion.title != served.title))
    return session.scalar(corrected.order_by(EntryVersion.version.desc()).limit(1))
