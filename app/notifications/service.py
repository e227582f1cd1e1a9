"""Destinations and the delivery log. Only the owner reaches these."""

from contextlib import closing
from datetime import timedelta

from sqlalchemy import delete, select, update

from app.core.errors import Conflict, NotFound
from app.core.ids import new_id
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session
from app.events import DestinationChanged, publish
from app.notifications.apprise_process import AppriseProcess
from app.notifications.channels import new_signing_secret, shown_url
from app.notifications.jobs import OUTDATED, attempt
from app.notifications.models import Destination, Notice
from app.notifications.order import subject_of
from app.notifications.outbox import OUTBOX_TOPIC, tell, why_withheld
from app.notifications.schemas import (
    DEFAULT_TOPICS,
    DeliveryQuery,
    DestinationCreate,
    DestinationUpdate,
    DestinationView,
    NewDestination,
    NoticeView,
)
from app.projects.aliases import current_slug


def create_destination(runtime: Runtime, owner: Owner, wanted: DestinationCreate) -> NewDestination:
    # Loading Apprise to check the address takes a second, so it comes before the write lock.
    shown = shown_url(wanted.kind, wanted.url)
    with runtime.database.write() as session:
        destination = Destination(
            id=new_id("dst"),
            name=wanted.name or shown.partition(" (")[0],
            kind=wanted.kind,
            url=wanted.url,
            shown_url=shown,
            signing_secret=new_signing_secret() if wanted.kind == "webhook" else None,
            topics=list(dict.fromkeys(DEFAULT_TOPICS[wanted.kind] if wanted.topics is None else wanted.topics)),
            enabled=wanted.enabled is not False,
            answer_links=bool(wanted.answer_links),
            created_at=session.now,
        )
        session.add(destination)
        publish(session, DestinationChanged(owner, f"Added the destination {destination.name}", destination.id))
    return NewDestination.model_validate(destination)


def get_destination(session: Session, destination_id: str) -> Destination:
    destination = session.get(Destination, destination_id)
    if destination is None:
        raise NotFound(f"There is no destination with the id {destination_id[:200]!r}.")
    return destination


def list_destinations(session: Session, query: PageQuery) -> Page[DestinationView]:
    return paged(session, select(Destination), query, (Destination.id,), DestinationView.model_validate)


def update_destination(
    session: Session, owner: Owner, destination_id: str, change: DestinationUpdate
) -> DestinationView:
    destination = get_destination(session, destination_id)
    for name, value in change.changes().items():
        setattr(destination, name, value)
    if not destination.enabled:
        waiting = update(Notice).filter_by(destination_id=destination.id, state="pending")
        session.execute(waiting.values(state="withheld", last_error="The destination was switched off."))
    publish(session, DestinationChanged(owner, f"Changed the destination {destination.name}", destination.id))
    return DestinationView.model_validate(destination)


def remove_destination(session: Session, owner: Owner, destination_id: str) -> DestinationView:
    view = DestinationView.model_validate(get_destination(session, destination_id))
    session.execute(delete(Destination).filter_by(id=destination_id))
    publish(session, DestinationChanged(owner, f"Removed the destination {view.name}", view.id))
    return view


def send_test(runtime: Runtime, owner: Owner, destination_id: str) -> NoticeView:
    """Sent at once and never again, so that the owner sees the outcome."""
    with runtime.database.write() as session:
        destination = get_destination(session, destination_id)
        notice = tell(session, destination.id, "test", "This is a test from Orbit.", "/settings/notifications", {})
        notice.next_attempt_at += timedelta(minutes=1)
    with closing(AppriseProcess()) as apprise:
        attempt(runtime, notice, apprise, retry=False)
    with runtime.database.read() as session:
        return NoticeView.model_validate(_get_notice(session, notice.id))


def list_deliveries(session: Session, query: DeliveryQuery) -> Page[NoticeView]:
    statement = select(Notice).filter_by(**query.changes(without=("agent_id", "limit", "cursor")))
    if query.agent_id:
        statement = statement.filter_by(agent_id=current_slug(session, "agent", query.agent_id))
    return paged(session, statement, query, (Notice.id,), NoticeView.model_validate)


def retry_delivery(session: Session, owner: Owner, notice_id: str) -> NoticeView:
    notice = _get_notice(session, notice_id)
    if notice.state == "delivered":
        raise Conflict("This notice was delivered already.")
    notice.state, notice.next_attempt_at = "pending", session.now
    if reason := why_withheld(session, notice) or (_is_outdated(session, notice) and OUTDATED):
        raise Conflict(f"This notice cannot be sent again. {reason}")
    session.signal(OUTBOX_TOPIC)
    return NoticeView.model_validate(notice)


def _is_outdated(session: Session, notice: Notice) -> bool:
    """An alarm that arrived after its recovery would say that the problem stands."""
    if not notice.type.startswith("problem."):
        return False
    delivered = select(Notice).filter_by(destination_id=notice.destination_id, state="delivered")
    later = session.scalars(delivered.where(Notice.id > notice.id, Notice.type.like("problem.%")))
    return any(subject_of(each) == subject_of(notice) for each in later)


def _get_notice(session: Session, notice_id: str) -> Notice:
    notice = session.get(Notice, notice_id)
    if notice is None:
        raise NotFound(f"There is no delivery with the id {notice_id[:200]!r}.")
    return notice
