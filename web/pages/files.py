"""Files in the Vault: the list, and a file with its preview, versions and share links."""

from functools import partial

from fastapi import Response

from app.citations.footing import footing_of
from app.core.storage.paging import PageQuery
from app.core.storage.session import Session
from app.files import links, moving, purging, service
from app.files.blobs import erase_now
from app.files.models import FileVersion
from app.files.naming import ref_for
from app.files.receiving import store_picked
from app.files.schemas import FileQuery, FileUpdate, OfVersion, Placement, ShareCreate
from app.files.sending import send_version
from app.projects.service import project_slugs
from app.runs.acting import as_owner
from orbit_formats.sizes import byte_size
from web.file_previews import preview_of
from web.routing import page_router
from web.visit import CurrentVisit

router = page_router()

_VERSIONS_SHOWN = 20
_SHARES = PageQuery(limit=500)


@router.get("/files")
def list_files(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        files, projects = service.list_files(session, visit.from_query(FileQuery)), project_slugs(session, visit.owner)
    return visit.render("files/list.html", files=files, projects=projects, byte_size=byte_size)


@router.post("/files")
async def upload_file(visit: CurrentVisit) -> Response:
    name, ref = visit.query.get("filename", ""), visit.query.get("ref", "").strip()
    wanted = visit.from_query(Placement, ref=ref or ref_for(name), name=name)
    stored = await store_picked(visit.runtime, visit.owner, visit.upload, wanted, by_name=not ref)
    said = "Nothing new: this is already version" if stored.duplicate else "Uploaded as version"
    return visit.redirect(f"/files/{stored.id}", f"{said} {stored.version} of {stored.name}.")


@router.get("/files/{file_id}")
def file_page(visit: CurrentVisit, file_id: str) -> Response:
    with visit.runtime.database.read(snapshot=True) as session:
        file = service.get_file(session, visit.owner, file_id)
        shown = service.get_version(session, file, visit.from_query(OfVersion).version)
        text, entries = shown.text, service.entries_with(session, file)
        versions = service.list_versions(session, file, visit.from_query(PageQuery, limit=_VERSIONS_SHOWN))
        shares = links.list_shares(session, file, _SHARES).items
        projects = project_slugs(session, visit.owner)
        footing = footing_of(session, as_owner(visit.owner), file.id, shown.version)
    return visit.render(
        "files/page.html",
        footing=footing,
        file=file,
        shown=shown,
        preview=preview_of(shown, text, visit.offset("from")),
        versions=versions,
        shares=[share for share in shares if share.status == "active"],
        entries=entries,
        projects=projects,
        byte_size=byte_size,
    )


@router.get("/files/{file_id}/content")
def file_content(visit: CurrentVisit, file_id: str, inline: bool = False) -> Response:
    def find(session: Session) -> FileVersion:
        return service.get_version(
            session, service.get_file(session, visit.owner, file_id), visit.from_query(OfVersion).version
        )

    return send_version(visit.runtime, visit.request, find, inline=inline)


@router.post("/files/{file_id}")
def change_file(visit: CurrentVisit, file_id: str) -> Response:
    change = visit.from_form(FileUpdate)
    file = visit.runtime.write(moving.change_file, visit.owner, file_id, change)
    if change.archived is None and change.restore_version is None:
        said = f"Saved as {file.name}, with the ref {file.ref} in {file.project}."
    else:
        said = "Archived." if change.archived else f"Restored. Agents get version {file.version}."
    return visit.redirect(f"/files/{file.id}", said)


@router.post("/files/{file_id}/purge")
def purge_file(visit: CurrentVisit, file_id: str) -> Response:
    visit.runtime.write(purging.purge_file, visit.owner, partial(erase_now, visit.runtime), file_id)
    return visit.redirect("/files", "Purged every version of the file.")


@router.post("/files/{file_id}/shares")
def share_file(visit: CurrentVisit, file_id: str) -> Response:
    share = visit.runtime.write(links.create_share, visit.owner, file_id, visit.from_form(ShareCreate))
    return visit.back(f"Made a link to version {share.version}. Copy it under Share links.")


@router.post("/files/{file_id}/shares/{share_id}/revoke")
def revoke_share(visit: CurrentVisit, file_id: str, share_id: str) -> Response:
    visit.runtime.write(links.revoke_share, visit.owner, file_id, share_id)
    return visit.back("Revoked the link.")
