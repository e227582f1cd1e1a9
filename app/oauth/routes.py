from typing import Any

from fastapi import APIRouter, Request, Response

from app.access.rate import RateLimiter
from app.access.routing import ApiRoute, CurrentOwner, CurrentRuntime, OwnerRoute, api_router, runtime_of
from app.core.arguments.jsontext import read_body
from app.core.errors import TooLarge
from app.core.late_imports import import_late
from app.core.runtime import Runtime
from app.oauth import consent
from app.oauth.issuer import issuer, resource_metadata, server_metadata
from app.oauth.schemas import AccessRequest, Answered, Approval

# The protocol's own routes are described by its RFCs and by the discovery documents.
protocol = APIRouter(route_class=ApiRoute, include_in_schema=False)
router = api_router(OwnerRoute, "oauth")

MAX_REQUEST_BYTES = 16 * 1024
# For all callers together, on the two routes where someone with no key adds a row.
PER_MINUTE = 60


@protocol.get("/.well-known/oauth-authorization-server")
async def authorization_server(runtime: CurrentRuntime) -> dict[str, Any]:
    return server_metadata(runtime.settings)


@protocol.get("/.well-known/oauth-protected-resource")
async def protected_server(runtime: CurrentRuntime) -> dict[str, Any]:
    return resource_metadata(runtime.settings, "")


@protocol.get("/.well-known/oauth-protected-resource/mcp")
async def protected_mcp(runtime: CurrentRuntime) -> dict[str, Any]:
    return resource_metadata(runtime.settings, "/mcp")


@protocol.post("/oauth/register")
async def register(runtime: CurrentRuntime, request: Request) -> Response:
    runtime.component(RateLimiter).admit("oauth register", PER_MINUTE, "registrations")
    return await _answer("register", runtime, request)


@protocol.api_route("/oauth/authorize", methods=["GET", "POST"])
async def authorize(runtime: CurrentRuntime, request: Request) -> Response:
    runtime.component(RateLimiter).admit("oauth authorize", PER_MINUTE, "requests for access")
    return await _answer("authorize", runtime, request)


@protocol.post("/oauth/token")
async def token(runtime: CurrentRuntime, request: Request) -> Response:
    return await _answer("token", runtime, request)


@protocol.post("/oauth/revoke")
async def revoke(runtime: CurrentRuntime, request: Request) -> Response:
    return await _answer("revoke", runtime, request)


async def _answer(endpoint: str, runtime: Runtime, request: Request) -> Response:
    request = await _admitted(request)
    handlers = await import_late("app.oauth.handlers")
    response: Response = await getattr(handlers, endpoint)(runtime, request)
    return response


async def _admitted(request: Request) -> Request:
    """The request with its size bounded and its form parsed, if OAuth is on."""
    issuer(runtime_of(request).settings)
    if len(request.scope["query_string"]) > MAX_REQUEST_BYTES:
        raise TooLarge(f"The query is over the limit of {MAX_REQUEST_BYTES:,} bytes.")
    body = await read_body(request, MAX_REQUEST_BYTES)

    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    bounded = Request(request.scope, receive)
    await bounded.body()
    # Here a malformed form is refused as such. Inside the SDK's handlers it would count as Orbit's own failure.
    await bounded.form(max_files=0)
    return bounded


@router.get("/oauth/requests/{request_id}")
def get_access_request(runtime: CurrentRuntime, request_id: str) -> AccessRequest:
    return runtime.read(consent.describe, request_id)


@router.post("/oauth/requests/{request_id}/approve")
def approve_access_request(
    runtime: CurrentRuntime, owner: CurrentOwner, request_id: str, approval: Approval
) -> Answered:
    return runtime.write(consent.approve, owner, request_id, approval)


@router.post("/oauth/requests/{request_id}/deny")
def deny_access_request(runtime: CurrentRuntime, owner: CurrentOwner, request_id: str) -> Answered:
    return runtime.write(consent.deny, owner, request_id)
