from typing import Annotated

from fastapi import Query

from app.access import sign_in
from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.access.sign_in import OneTimeLink, SignInView
from app.core.storage.paging import Page, PageQuery

router = api_router(OwnerRoute, "sign-ins")


@router.post("/sign-in-links", status_code=201)
def create_sign_in_link(runtime: CurrentRuntime, owner: CurrentOwner) -> OneTimeLink:
    """A link that signs one browser in to the dashboard, within 15 minutes."""
    return runtime.write(sign_in.create_link, owner)


@router.get("/sign-ins")
def list_sign_ins(runtime: CurrentRuntime, query: Annotated[PageQuery, Query()]) -> Page[SignInView]:
    return runtime.read(sign_in.list_sign_ins, query)


@router.delete("/sign-ins/{sign_in_id}")
def revoke_sign_in(runtime: CurrentRuntime, owner: CurrentOwner, sign_in_id: str) -> SignInView:
    return runtime.write(sign_in.revoke_sign_in, owner, sign_in_id)
