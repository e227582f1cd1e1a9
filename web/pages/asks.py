"""Answering an ask through a notice's link, purging an ask, and an agent's resume origin."""

from fastapi import Response

from app.agents.schemas import AgentUpdate
from app.asks.links import answer_by_link, find_link
from app.asks.models import Ask
from app.asks.service import get_ask, owners_ask, purge_ask
from app.core.arguments.fields import Slug
from app.inbox.schemas import Resolve
from app.roster.service import changed_agent
from app.runs.acting import as_owner
from web.routing import OpenPageRoute, page_router
from web.visit import CurrentVisit


class AnswerRoute(OpenPageRoute):
    # Room for a draft at its limit, with every character percent-encoded.
    open_form_bytes = 1_300_000


router = page_router()
link_router = page_router(AnswerRoute)


@link_router.get("/answer/{secret}")
def show_ask(visit: CurrentVisit, secret: str) -> Response:
    """Mail scanners and chat previews open every link, so this changes nothing."""
    with visit.runtime.database.read() as session:
        ask = owners_ask(session, session.get_one(Ask, find_link(session, secret).ask_id))
    response = visit.render("asks/link.html", ask=ask)
    response.headers["X-Robots-Tag"] = "noindex"
    return response


@link_router.post("/answer/{secret}")
def answer(visit: CurrentVisit, secret: str) -> Response:
    unused = ["edits", "project", *(["draft"] if visit.form.get("resolution") == "dismiss" else [])]
    visit.runtime.write(answer_by_link, secret, visit.from_form(Resolve, without=unused))
    return visit.redirect(visit.path)


@router.post("/asks/{ask_id}/purge")
def purge(visit: CurrentVisit, ask_id: str) -> Response:
    with visit.runtime.database.write() as session:
        purge_ask(session, visit.owner, get_ask(session, as_owner(visit.owner), ask_id))
    return visit.redirect("/inbox?group=recently_actioned", "Purged, with its answer")


@router.post("/agents/{agent_id}/resume-origin")
def set_resume_origin(visit: CurrentVisit, agent_id: Slug) -> Response:
    change = AgentUpdate.parse({"resume_origin": visit.form.get("resume_origin", "").strip() or None})
    agent = visit.runtime.write(changed_agent, visit.owner, agent_id, change)
    # A signing secret is answered with the page itself, so that it is in no address or cookie.
    return visit.render("asks/secret.html", agent=agent) if agent.signing_secret else visit.back("Saved")
