"""Settings: the workspace at a glance, connecting clients, keys, and signed-in browsers."""

from collections.abc import Sequence
from importlib.metadata import version

from fastapi import Response

from app.access import service as keys
from app.access import sign_in
from app.access.schemas import KeyCreate, NewKey
from app.access.snippets import Connection, Snippet, all_snippets, skill
from app.core.arguments.warnings import collect_warnings
from app.core.background.jobs import waiting_for_index
from app.core.storage.paging import PageQuery
from app.index import service as index
from app.index.ranking.query import LiveIndex
from app.roster.new_keys import missing_projects
from web.questions import as_question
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
    agent_id, client = visit.form.get("agent_id", "").strip(), _chosen(visit, _snippets(visit, None))
    wanted = KeyCreate.parse({"name": client.title, "agent_id": agent_id or None})
    return _connect_page(visit, *_create(visit, wanted))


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
    missing = visit.runtime.read(missing_projects, wanted.projects or ())
    if missing and visit.form.get("confirm") != ",".join(wanted.projects or ()):
        return as_question(visit.render("settings/new_project.html", 409, missing=missing, wanted=wanted))
    created, cautions = _create(visit, wanted)
    return _keys_page(visit, created, [each for each in cautions if each not in missing])


@router.post("/settings/keys/{key_id}/revoke")
def revoke_key(visit: CurrentVisit, key_id: str) -> Response:
    key = visit.runtime.write(keys.revoke_key, visit.owner, key_id)
    return visit.back(f"Revoked {key.name}")


def _create(visit: Visit, wanted: KeyCreate) -> tuple[NewKey, list[str]]:
    with collect_warnings() as cautions:
        return visit.runtime.write(keys.create_key, visit.owner, wanted), cautions


def _keys_page(visit: Visit, created: NewKey | None, cautions: Sequence[str] = ()) -> Response:
    page = visit.runtime.read(keys.list_keys, visit.from_query(PageQuery))
    snippets = _snippets(visit, created) if created and created.role == "agent" else []
    return visit.render("settings/keys.html", keys=page, created=created, cautions=cautions, snippets=snippets)


def _connect_page(visit: Visit, created: NewKey | None, cautions: Sequence[str] = ()) -> Response:
    snippets = _snippets(visit, created)
    chosen = _chosen(visit, snippets)
    return visit.render("settings/connect.html", snippets=snippets, chosen=chosen, created=created, cautions=cautions)


def _snippets(visit: Visit, created: NewKey | None) -> list[Snippet]:
    key, agent_id = (created.key, created.agent_id) if created else ("YOUR_KEY", None)
    return all_snippets(Connection(visit.runtime.settings.base_url, key, agent_id=agent_id))


def _chosen(visit: Visit, snippets: list[Snippet]) -> Snippet:
    client = visit.form.get("client") or visit.query.get("client")
    return next((one for one in snippets if one.client == client), snippets[0])
