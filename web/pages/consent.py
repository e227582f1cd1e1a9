"""The page where the owner answers an OAuth client's request for access."""

from contextlib import suppress

from fastapi import Response

from app.core.arguments.slugs import slugify
from app.core.errors import Invalid
from app.macs.service import check_grant
from app.oauth import consent
from app.oauth.schemas import Approval
from app.projects.service import project_slugs
from web.routing import POLICY, page_router
from web.visit import CurrentVisit

router = page_router()

# Browsers hold a form's redirects to `form-action` too, and the answer goes to the client's own address.
_POLICY = POLICY.replace("form-action 'self'; ", "")


@router.get("/oauth/consent/{request_id}")
def ask(visit: CurrentVisit, request_id: str) -> Response:
    with visit.runtime.database.read() as session:
        request, projects = consent.describe(session, request_id), project_slugs(session, visit.owner)
    agent_id = "chat"
    with suppress(ValueError):
        agent_id = slugify(request.client_name)
    response = visit.render("oauth/consent.html", request=request, projects=projects, agent_id=agent_id)
    response.headers["Content-Security-Policy"] = _POLICY
    return response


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
        return visit.redirect(consent.approve(session, visit.owner, request_id, approval).redirect_url)


@router.post("/oauth/consent/{request_id}/deny")
def deny(visit: CurrentVisit, request_id: str) -> Response:
    with visit.runtime.database.write() as session:
        return visit.redirect(consent.deny(session, visit.owner, request_id).redirect_url)
