from typing import Annotated

from fastapi import Query

from app.access import service
from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.access.schemas import KeyCreate, KeyView, NewKey
from app.core.storage.paging import Page, PageQuery

router = api_router(OwnerRoute, "keys")


@router.get("/keys")
def list_keys(runtime: CurrentRuntime, query: Annotated[PageQuery, Query()]) -> Page[KeyView]:
    return runtime.read(service.list_keys, query)


@router.post("/keys", status_code=201)
def create_key(runtime: CurrentRuntime, owner: CurrentOwner, wanted: KeyCreate) -> NewKey:
    return runtime.write(service.create_key, owner, wanted)


@router.delete("/keys/{key_id}")
def revoke_key(runtime: CurrentRuntime, owner: CurrentOwner, key_id: str) -> KeyView:
    return runtime.write(service.revoke_key, owner, key_id)
