"""The routes that carry a file's bytes for agents, and for whoever holds a link."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from app.access.routing import AgentRoute, ApiRoute, CurrentKey, CurrentRuntime, api_router
from app.core.storage.session import Session
from app.files import links, service, uploads
from app.files.models import FileVersion
from app.files.receiving import keep, received
from app.files.routes import BYTES, FILE_AS_BODY
from app.files.schemas import OfVersion, Received
from app.files.sending import send_version

with_key = api_router(AgentRoute, "files")
with_link = api_router(ApiRoute, "files")
shared = APIRouter(route_class=ApiRoute, tags=["files"])

Endpoint = Callable[..., Response]


def _download(router: APIRouter, path: str) -> Callable[[Endpoint], Endpoint]:
    def register(endpoint: Endpoint) -> Endpoint:
        router.head(path, include_in_schema=False)(endpoint)
        return router.get(path, response_class=Response, responses={200: {"content": BYTES}})(endpoint)

    return register


@_download(with_key, "/files/{file_id}/content")
def download_file(
    runtime: CurrentRuntime,
    by: CurrentKey,
    request: Request,
    file_id: str,
    wanted: Annotated[OfVersion, Query()],
) -> Response:
    def find(session: Session) -> FileVersion:
        return service.get_version(session, service.get_file(session, by, file_id), wanted.version)

    return send_version(runtime, request, find)


@_download(with_link, "/downloads/{token}")
def download_by_link(runtime: CurrentRuntime, request: Request, token: str) -> Response:
    """The `download_url` of `orbit_get`."""
    return send_version(runtime, request, partial(links.open_download, token=token))


@_download(shared, "/share/{token}")
def download_shared(runtime: CurrentRuntime, request: Request, token: str) -> Response:
    return send_version(runtime, request, partial(links.open_share, token=token), inline=True)


@with_link.put("/uploads/{secret}", openapi_extra=FILE_AS_BODY)
async def upload_by_link(runtime: CurrentRuntime, request: Request, secret: str) -> Received:
    """The `upload_url` of `orbit_file_init`."""
    upload = await runtime.in_thread(partial(runtime.read, uploads.open_link, secret))
    async with received(runtime, request, upload.size) as spool:
        return await keep(runtime, spool, partial(uploads.receive, upload_id=upload.id))
