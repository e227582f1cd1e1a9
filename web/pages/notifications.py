"""Settings for notifications, their delivery log, and Run now on an agent's page."""

from typing import get_args

from fastapi import Response
from sqlalchemy import select

from app.briefing.edition import EditionSchedule, edition_schedule, schedule_edition
from app.core.arguments.fields import Slug
from app.core.errors import Conflict
from app.core.storage.paging import PageQuery
from app.notifications import service
from app.notifications.models import Destination
from app.notifications.schemas import (
    DEFAULT_TOPICS,
    DeliveryQuery,
    DestinationCreate,
    DestinationUpdate,
    NewDestination,
    Topic,
)
from app.runners.schemas import RunRequested
from app.supervision.wake_listeners import run_now
from web.routing import page_router
from web.visit import CurrentVisit, Visit

PAGE = "/settings/notifications"

router = page_router()


@router.get(PAGE)
def notifications(visit: CurrentVisit) -> Response:
    return _page(visit, None)


@router.post(PAGE)
def add_destination(visit: CurrentVisit) -> Response:
    created = service.create_destination(
        visit.runtime, visit.owner, visit.from_form(DestinationCreate, topics=_topics(visit))
    )
    # A signing secret is answered with the page itself, so that it is in no address or cookie.
    return _page(visit, created) if created.signing_secret else visit.redirect(PAGE, f"Added {created.name}")


@router.post(f"{PAGE}/briefing")
def set_briefing_time(visit: CurrentVisit) -> Response:
    schedule = visit.from_form(EditionSchedule)
    visit.runtime.write(schedule_edition, visit.owner, schedule)
    return visit.back(f"The briefing goes out at {schedule.send_at:%H:%M}")


@router.post(PAGE + "/{destination_id}")
def edit_destination(visit: CurrentVisit, destination_id: str) -> Response:
    change = visit.from_form(DestinationUpdate, topics=_topics(visit))
    with visit.runtime.database.write() as session:
        return visit.back(f"Saved {service.update_destination(session, visit.owner, destination_id, change).name}")


@router.post(PAGE + "/{destination_id}/test")
def test_destination(visit: CurrentVisit, destination_id: str) -> Response:
    notice = service.send_test(visit.runtime, visit.owner, destination_id)
    if notice.last_error:
        raise Conflict(f"The test did not arrive. {notice.last_error}")
    return visit.back("The test was delivered")


@router.post(PAGE + "/{destination_id}/remove")
def remove_destination(visit: CurrentVisit, destination_id: str) -> Response:
    with visit.runtime.database.write() as session:
        return visit.back(f"Removed {service.remove_destination(session, visit.owner, destination_id).name}")


@router.post("/settings/deliveries/{notice_id}/retry")
def retry_delivery(visit: CurrentVisit, notice_id: str) -> Response:
    visit.runtime.write(service.retry_delivery, visit.owner, notice_id)
    return visit.back("Sending it again")


@router.post("/agents/{agent_id}/wake")
def wake_agent(visit: CurrentVisit, agent_id: Slug) -> Response:
    asked = visit.runtime.write(run_now, visit.owner, agent_id)
    if isinstance(asked, RunRequested) and not asked.runners:
        return visit.back(f"{agent_id} starts when its runner is online again")
    return visit.back(f"Waking {agent_id}")


def _topics(visit: Visit) -> list[str]:
    return [topic for topic in get_args(Topic) if visit.form.get(f"topic.{topic}") == "true"]


def _page(visit: Visit, created: NewDestination | None) -> Response:
    with visit.runtime.database.read() as session:
        return visit.render(
            "notifications/settings.html",
            created=created,
            destinations=service.list_destinations(session, PageQuery(cursor=visit.query.get("destinations"))),
            names=dict(session.execute(select(Destination.id, Destination.name)).all()),
            log=service.list_deliveries(session, visit.from_query(DeliveryQuery, limit=25)),
            send_at=edition_schedule(session).send_at.strftime("%H:%M"),
            defaults=DEFAULT_TOPICS,
        )
