"""Making and revoking ping URLs. The panel on the agent's page says whether it has one."""

from fastapi import Response

from app.agents.service import find_agent
from app.core.arguments.fields import Slug
from app.core.arguments.inputs import Input
from app.core.errors import Conflict
from app.pings.urls import IssuedUrl, PingUrlRequest, issue_url, revoke_url
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()


class NewJob(Input):
    name: Slug


@router.post("/ping-urls")
def monitor_job(visit: CurrentVisit) -> Response:
    name = visit.from_form(NewJob).name
    with visit.runtime.database.write() as session:
        if find_agent(session, name):
            raise Conflict(f"There is already an agent {name!r}. Choose another name, or make the URL on its page.")
        issued = issue_url(session, visit.owner, name, visit.from_form(PingUrlRequest, create=True))
    return _show(visit, issued)


@router.post("/agents/{agent_id}/ping-url")
def make_url(visit: CurrentVisit, agent_id: Slug) -> Response:
    return _show(visit, visit.runtime.write(issue_url, visit.owner, agent_id, PingUrlRequest.parse({})))


@router.post("/agents/{agent_id}/ping-url/revoke")
def revoke(visit: CurrentVisit, agent_id: Slug) -> Response:
    visit.runtime.write(revoke_url, visit.owner, agent_id)
    return visit.back("Revoked the ping URL")


def _show(visit: Visit, issued: IssuedUrl) -> Response:
    # As the answer itself, so that the secret is in no address or cookie.
    return visit.render("pings/issued.html", issued=issued)
