from fastapi import Response

from app.core.feed.reading import newest_position, number_new_rows
from app.projects.aliases import current_slug
from web import choices
from web.feed import ActivityQuery, list_entries
from web.routing import page_router
from web.visit import CurrentVisit

router = page_router()


@router.get("/activity")
def activity(visit: CurrentVisit) -> Response:
    query = visit.from_query(ActivityQuery)
    if query.agent_id and (current := visit.runtime.read(current_slug, "agent", query.agent_id)) != query.agent_id:
        return visit.redirect(visit.url(agent_id=current))
    number_new_rows(visit.runtime)
    with visit.runtime.database.read() as session:
        visit.position = newest_position(session)
        page = list_entries(session, query, visit.position)
        agents = choices.agents(session)
    return visit.render("activity/page.html", page=page, agents=agents)
