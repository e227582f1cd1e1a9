from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.storage.paging import Page, PageQuery
from app.notifications import service
from app.notifications.schemas import (
    DeliveryQuery,
    DestinationCreate,
    DestinationUpdate,
    DestinationView,
    NewDestination,
    NoticeView,
)

router = api_router(OwnerRoute, "notifications")


@router.get("/destinations")
def list_destinations(runtime: CurrentRuntime, query: Annotated[PageQuery, Query()]) -> Page[DestinationView]:
    return runtime.read(service.list_destinations, query)


@router.post("/destinations", status_code=201)
def create_destination(runtime: CurrentRuntime, owner: CurrentOwner, wanted: DestinationCreate) -> NewDestination:
    return service.create_destination(runtime, owner, wanted)


@router.patch("/destinations/{destination_id}")
def update_destination(
    runtime: CurrentRuntime, owner: CurrentOwner, destination_id: str, change: DestinationUpdate
) -> DestinationView:
    return runtime.write(service.update_destination, owner, destination_id, change)


@router.delete("/destinations/{destination_id}")
def remove_destination(runtime: CurrentRuntime, owner: CurrentOwner, destination_id: str) -> DestinationView:
    return runtime.write(service.remove_destination, owner, destination_id)


@router.post("/destinations/{destination_id}/test")
def test_destination(runtime: CurrentRuntime, owner: CurrentOwner, destination_id: str) -> NoticeView:
    """Sends a notice now, and answers with how that went."""
    return service.send_test(runtime, owner, destination_id)


@router.get("/deliveries")
def list_deliveries(runtime: CurrentRuntime, query: Annotated[DeliveryQuery, Query()]) -> Page[NoticeView]:
    return runtime.read(service.list_deliveries, query)


@router.post("/deliveries/{notice_id}/retry")
def retry_delivery(runtime: CurrentRuntime, owner: CurrentOwner, notice_id: str) -> NoticeView:
    return runtime.write(service.retry_delivery, owner, notice_id)
