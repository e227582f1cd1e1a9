from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.storage.paging import Page
from app.inbox import batches, resolving
from app.inbox.schemas import InboxQuery, ItemView, Resolve, ResolvedMany, ResolveMany
from app.inbox.service import get_item, item_view, list_items

router = api_router(OwnerRoute, "inbox")


@router.get("/inbox")
def list_inbox(runtime: CurrentRuntime, query: Annotated[InboxQuery, Query()]) -> Page[ItemView]:
    return runtime.read(list_items, query)


@router.post("/inbox/resolve")
def resolve_items(runtime: CurrentRuntime, owner: CurrentOwner, how: ResolveMany) -> ResolvedMany:
    return batches.resolve_many(runtime, owner, how)


@router.get("/inbox/{item_id}")
def read_item(runtime: CurrentRuntime, item_id: str) -> ItemView:
    with runtime.database.read() as session:
        return item_view(session, get_item(session, item_id))


@router.post("/inbox/{item_id}/resolve")
def resolve_item(runtime: CurrentRuntime, owner: CurrentOwner, item_id: str, how: Resolve) -> ItemView:
    return runtime.write(resolving.resolve_item, owner, item_id, how)


@router.post("/inbox/{item_id}/undo")
def undo_item(runtime: CurrentRuntime, owner: CurrentOwner, item_id: str) -> ItemView:
    return runtime.write(resolving.undo_item, owner, item_id)
