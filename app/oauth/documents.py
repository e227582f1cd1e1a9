"""Client ID Metadata Documents: a client whose id is the address of a document that describes it."""

import re
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Annotated, Any
from urllib.parse import unquote

import httpx2
from pydantic import AnyUrl, BaseModel, Field, ValidationError

from app.core.errors import OrbitError
from app.core.runtime import Runtime
from app.oauth import clients
from app.oauth.public_fetch import NotFetched, fetch_public

_LONGEST_ID = 1000
_HOST_AND_PORT = re.compile(r"([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?")
_LONGEST_KEPT = timedelta(days=1)


class UnusableDocument(OrbitError):
    code = "invalid_client"


class _Document(BaseModel):
    client_id: str
    client_name: Annotated[str, Field(min_length=1)]
    redirect_uris: Annotated[list[AnyUrl], Field(min_length=1)]
    token_endpoint_auth_method: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None
    client_secret: Any = None


async def learn_client(runtime: Runtime, client_id: str) -> None:
    """Store the client that this id names, if it is an address. Tokens need no fetch, so they outlast an outage."""
    if not (client_id.startswith("https://") and runtime.settings.oauth_client_documents):
        return
    url = _checked_url(client_id)
    if await runtime.in_thread(partial(runtime.read, clients.is_fresh, client_id)):
        return
    try:
        body, headers = await fetch_public(url)
    except NotFetched as error:
        raise UnusableDocument(
            f"The client's document could not be fetched: {error}. If Orbit cannot reach it, its owner can set "
            "ORBIT_OAUTH_CLIENT_DOCUMENTS=false, and clients then register themselves."
        ) from None
    remember = partial(runtime.write, clients.remember, _described(client_id, body), _lifetime(headers))
    await runtime.in_thread(remember, writes=True)


def _checked_url(client_id: str) -> httpx2.URL:
    authority, _, path = client_id.removeprefix("https://").partition("?")[0].partition("/")
    is_plain = len(client_id) <= _LONGEST_ID and re.fullmatch(r"[!-~]+", client_id) and "#" not in client_id
    has_dots = {".", ".."}.intersection(unquote(path).split("/"))
    if is_plain and path and _HOST_AND_PORT.fullmatch(authority) and not has_dots:
        with suppress(httpx2.InvalidURL, ValueError):
            if (url := httpx2.URL(client_id)).host and (url.port or 0) < 2**16:
                return url
    raise UnusableDocument("The client_id must be an HTTPS address with a path, and no user, fragment or dot segment.")


def _described(client_id: str, body: bytes) -> clients.Client:
    try:
        document = _Document.model_validate_json(body)
    except ValidationError:
        raise UnusableDocument(
            "The client's document must be JSON with client_id, client_name and redirect_uris."
        ) from None
    if document.client_id != client_id:
        raise UnusableDocument("The client_id in the client's document is not the document's own address.")
    methods = [document.token_endpoint_auth_method or "none", *(document.token_endpoint_auth_methods_supported or ())]
    if "none" not in methods or document.client_secret:
        raise UnusableDocument("The client's document must allow the authentication method none, and hold no secret.")
    if not (redirects := [uri for uri in document.redirect_uris if clients.is_safe_redirect(uri)]):
        raise UnusableDocument(f"A redirect address in the client's document {clients.REDIRECT_RULE}.")
    return clients.Client(
        client_id=client_id,
        client_name=document.client_name,
        redirect_uris=redirects,
        token_endpoint_auth_method="none",
    )


def _lifetime(headers: httpx2.Headers) -> timedelta:
    rules = headers.get("cache-control", "").lower()
    stated = re.search(r"\bmax-age=(\d{1,10})", rules)
    if not stated or "no-store" in rules or "no-cache" in rules:
        return timedelta()
    return min(timedelta(seconds=int(stated[1])), _LONGEST_KEPT)
