from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.briefing.edition import EditionSchedule, edition_schedule, schedule_edition
from app.briefing.periods import asked_for
from app.briefing.schemas import Briefing, BriefingQuery
from app.briefing.service import build_briefing

router = api_router(OwnerRoute, "briefing")


@router.get("/briefing")
def read_briefing(runtime: CurrentRuntime, query: Annotated[BriefingQuery, Query()]) -> Briefing:
    with runtime.database.read() as session:
        return build_briefing(session, asked_for(session, query), query.cursor)


@router.get("/briefing/schedule")
def read_briefing_schedule(runtime: CurrentRuntime) -> EditionSchedule:
    return runtime.read(edition_schedule)


@router.patch("/briefing/schedule")
def update_briefing_schedule(
    runtime: CurrentRuntime, owner: CurrentOwner, schedule: EditionSchedule
) -> EditionSchedule:
    """When the morning edition goes to the destinations that have the topic `briefing`."""
    runtime.write(schedule_edition, owner, schedule)
    return schedule
