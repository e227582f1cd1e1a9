from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.briefing.edition_sweeps import EditionSchedule, edition_schedule, schedule_edition

router = api_router(OwnerRoute, "briefing")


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
