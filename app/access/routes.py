from typing import Annotated

from fastapi import Query

from app.access import service, sign_in
from app.access.routing import AgentRoute, CurrentKey, CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.access.schemas import KeyCreate, KeyView, NewKey
from app.access.sign_in import OneTimeLink, SignInView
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


own_key_router = api_router(AgentRoute, "keys")


@own_key_router.get("/key")
def read_own_key(runtime: CurrentRuntime, by: CurrentKey) -> KeyView:
    """The key that this call is made with: its role, agent and limits."""
    return runtime.read(service.own_key, by)


sign_in_router = api_router(OwnerRoute, "sign-ins")


@sign_in_router.post("/sign-in-links", status_code=201)
def create_sign_in_link(runtime: CurrentRuntime, owner: CurrentOwner) -> OneTimeLink:
    """A link that signs one browser in to the dashboard, within 15 minutes."""
    return runtime.write(sign_in.create_link, owner)


@sign_in_router.get("/sign-ins")
def list_sign_ins(runtime: CurrentRuntime, query: Annotated[PageQuery, Query()]) -> Page[SignInView]:
    return runtime.read(sign_in.list_sign_ins, query)


@sign_in_router.delete("/sign-ins/{sign_in_id}")
def revoke_sign_in(runtime: CurrentRuntime, owner: CurrentOwner, sign_in_id: str) -> SignInView:
    return runtime.write(sign_in.revoke_sign_in, owner, sign_in_id)
