from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentRuntime, OwnerRoute, api_router
from app.briefing.periods import asked_for
from app.briefing.schemas import Briefing, BriefingQuery
from app.briefing.service import build_briefing

router = api_router(OwnerRoute, "briefing")


@router.get("/briefing")
def read_briefing(runtime: CurrentRuntime, query: Annotated[BriefingQuery, Query()]) -> Briefing:
    with runtime.database.read() as session:
        return build_briefing(session, asked_for(session, query), query.cursor)
