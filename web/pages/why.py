from fastapi import Response

from app.why.schemas import Question
from app.why.service import explain
from web import choices
from web.routing import page_router
from web.visit import CurrentVisit

router = page_router()


@router.get("/why")
def why(visit: CurrentVisit) -> Response:
    topic = visit.query.get("topic", "").strip()
    answer = explain(visit.runtime, visit.owner, visit.from_query(Question)) if topic else None
    projects = visit.runtime.read(choices.projects, visit.owner)
    return visit.render("why/page.html", topic=topic, answer=answer, projects=projects)
