"""The page where the owner answers an OAuth client's request for access."""

from fastapi import Response

from app.agents.binding import takeover_of
from app.core.errors import Invalid
from app.core.storage.session import Session
from app.macs.service import check_grant
from app.oauth import consent
from app.oauth.schemas import Approval
from app.projects.service import project_slugs
from web.questions import as_question
from web.routing import POLICY, page_router
from web.visit import CurrentVisit, Visit

router = page_router()

# Browsers hold a form's redirects to `form-action` too, and the answer goes to the client's own address.
_POLICY = POLICY.replace("form-action 'self'; ", "")


@router.get("/oauth/consent/{request_id}")
def ask(visit: CurrentVisit, request_id: str) -> Response:
    with visit.runtime.database.read() as session:
        return _page(visit, session, request_id)


def _page(visit: Visit, session: Session, request_id: str, **asked: str) -> Response:
    request, projects = consent.describe(session, request_id), project_slugs(session, visit.owner)
    response = visit.render(
        "oauth/consent.html", 409 if asked else 200, request=request, projects=projects, asked=asked
    )
    response.headers["Content-Security-Policy"] = _POLICY
    return as_question(response) if asked else response


@router.post("/oauth/consent/{request_id}/approve")
def approve(visit: CurrentVisit, request_id: str) -> Response:
    typed = [name for name in visit.form.get("other_projects", "").split(",") if name.strip()]
    projects = [*visit.form.getlist("project"), *typed]
    if not projects and visit.form.get("reach") != "all":
        raise Invalid("Choose at least one project, or allow all projects.")
    mac_grant = visit.form.get("mac_grant") if visit.form.get("mac_access") == "true" else None
    limited = projects if visit.form.get("reach") != "all" else None
    approval = visit.from_form(Approval, projects=limited, mac_grant=mac_grant)
    with visit.runtime.database.write() as session:
        if approval.mac_grant:
            check_grant(session, approval.mac_grant)
        takeover = takeover_of(session, approval.agent_id)
        if takeover and visit.form.get("confirm") != approval.agent_id:
            return _page(visit, session, request_id, text=takeover, agent_id=approval.agent_id)
        return visit.redirect(consent.approve(session, visit.owner, request_id, approval).redirect_url)


@router.post("/oauth/consent/{request_id}/deny")
def deny(visit: CurrentVisit, request_id: str) -> Response:
    with visit.runtime.database.write() as session:
        return visit.redirect(consent.deny(session, visit.owner, request_id).redirect_url)
