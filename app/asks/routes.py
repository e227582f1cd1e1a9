from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.asks import service
from app.asks.schemas import AskQuery, OwnersAsk, Removed
from app.core.errors import Invalid
from app.core.storage.paging import Page
from app.runs.acting import as_owner

router = api_router(OwnerRoute, "asks")


@router.get("/asks")
def list_asks(runtime: CurrentRuntime, query: Annotated[AskQuery, Query()]) -> Page[OwnersAsk]:
    return runtime.read(service.list_asks, query)


@router.get("/asks/{ask_id}")
def read_ask(runtime: CurrentRuntime, owner: CurrentOwner, ask_id: str) -> OwnersAsk:
    with runtime.database.read() as session:
        return service.owners_ask(session, service.get_ask(session, as_owner(owner), ask_id))


@router.delete("/asks/{ask_id}")
def purge_ask(runtime: CurrentRuntime, owner: CurrentOwner, ask_id: str, purge: bool = False) -> Removed:
    """With `purge`, erases an ask that has ended, with its answer and notices."""
    if not purge:
        raise Invalid("An ask is answered or dismissed in the Inbox. To erase one that has ended, send purge=true.")
    with runtime.database.write() as session:
        service.purge_ask(session, owner, service.get_ask(session, as_owner(owner), ask_id))
    return Removed(id=ask_id, status="purged")
