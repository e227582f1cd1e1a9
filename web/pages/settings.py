"""Settings: the workspace at a glance, connecting clients, keys, and signed-in browsers."""

from importlib.metadata import version

from fastapi import Response

from app.access import service as keys
from app.access import sign_in
from app.access.schemas import KeyCreate, NewKey
from app.access.snippets import Connection, all_snippets, skill
from app.core.background.jobs import waiting_for_index
from app.core.storage.paging import PageQuery
from app.index import service as index
from app.index.ranking.query import LiveIndex
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()


@router.get("/settings")
def workspace(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        pending = waiting_for_index(session)
        sign_ins = sign_in.list_sign_ins(session, visit.from_query(PageQuery))
        indexed = index.status(session, visit.runtime.component(LiveIndex))
    return visit.render(
        "settings/workspace.html", index=indexed, version=version("orbit"), pending=pending, sign_ins=sign_ins
    )


@router.post("/settings/sign-ins/{sign_in_id}/revoke")
def revoke_sign_in(visit: CurrentVisit, sign_in_id: str) -> Response:
    ended = visit.runtime.write(sign_in.revoke_sign_in, visit.owner, sign_in_id)
    return visit.back(f"Signed out {ended.device}")


@router.get("/settings/connect")
def connect(visit: CurrentVisit) -> Response:
    return _connect_page(visit, None)


@router.post("/settings/connect")
def connect_with_new_key(visit: CurrentVisit) -> Response:
    wanted = KeyCreate.parse({"name": visit.form.get("name")})
    created = visit.runtime.write(keys.create_key, visit.owner, wanted)
    return _connect_page(visit, created)


@router.get("/settings/SKILL.md")
def download_skill() -> Response:
    attachment = {"Content-Disposition": 'attachment; filename="SKILL.md"'}
    return Response(skill(), headers=attachment, media_type="text/markdown")


@router.get("/settings/keys")
def list_keys(visit: CurrentVisit) -> Response:
    return _keys_page(visit, None)


@router.post("/settings/keys")
def create_key(visit: CurrentVisit) -> Response:
    """Answers with the page itself, so that the secret is in no address or cookie."""
    projects = [name for name in visit.form.get("projects", "").split(",") if name.strip()]
    wanted = visit.from_form(KeyCreate, projects=projects or None)
    created = visit.runtime.write(keys.create_key, visit.owner, wanted)
    return _keys_page(visit, created)


@router.post("/settings/keys/{key_id}/revoke")
def revoke_key(visit: CurrentVisit, key_id: str) -> Response:
    key = visit.runtime.write(keys.revoke_key, visit.owner, key_id)
    return visit.back(f"Revoked {key.name}")


def _keys_page(visit: Visit, created: NewKey | None) -> Response:
    page = visit.runtime.read(keys.list_keys, visit.from_query(PageQuery))
    return visit.render("settings/keys.html", keys=page, created=created)


def _connect_page(visit: Visit, created: NewKey | None) -> Response:
    snippets = all_snippets(Connection(visit.runtime.settings.base_url, created.key if created else "YOUR_KEY"))
    chosen = next((one for one in snippets if one.client == visit.query.get("client")), snippets[0])
    return visit.render("settings/connect.html", snippets=snippets, chosen=chosen, created=created)
