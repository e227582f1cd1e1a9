"""The storage behind the MCP SDK's OAuth handlers, which do the protocol's checks, PKCE among them."""

import base64
import hmac
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar
from urllib.parse import unquote

from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull as ClientInfo
from mcp.shared.auth import OAuthToken
from starlette.requests import Request

from app.access.service import hash_secret
from app.core.runtime import Runtime
from app.oauth import clients, consent, grants
from app.oauth.issuer import is_this_orbit

T = TypeVar("T")


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    """The SDK's errors are frozen and cannot pass through a `with` block, so they are raised outside transactions."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def get_client(self, client_id: str) -> clients.Client | None:
        return await self._in_transaction(clients.find, client_id)

    async def register_client(self, client_info: ClientInfo) -> None:
        if refused := [str(uri) for uri in client_info.redirect_uris or () if not clients.is_safe_redirect(uri)]:
            raise RegistrationError("invalid_redirect_uri", f"{refused[0]} {clients.REDIRECT_RULE}.")
        await self._in_transaction(clients.register, client_info, writes=True)

    async def authorize(self, client: ClientInfo, params: AuthorizationParams) -> str:
        settings = self._runtime.settings
        if params.resource and not is_this_orbit(settings, params.resource):
            raise AuthorizeError("invalid_target", f"This server gives tokens only for {settings.base_url}/mcp.")
        request_id = await self._in_transaction(consent.ask, client.client_id, params, writes=True)
        return f"{settings.base_url}/oauth/consent/{request_id}"

    async def load_authorization_code(self, client: ClientInfo, authorization_code: str) -> AuthorizationCode | None:
        return await self._in_transaction(grants.find_code, authorization_code)

    async def exchange_authorization_code(
        self, client: ClientInfo, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        if tokens := await self._in_transaction(grants.redeem_code, authorization_code, writes=True):
            return tokens
        raise TokenError("invalid_grant", "The code was used already.")

    async def load_refresh_token(self, client: ClientInfo, refresh_token: str) -> RefreshToken | None:
        return await self._in_transaction(grants.find_refresh_token, refresh_token)

    async def exchange_refresh_token(
        self, client: ClientInfo, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        if tokens := await self._in_transaction(grants.refresh, refresh_token.token, writes=True):
            return tokens
        raise TokenError("invalid_grant", "The refresh token was replaced or has expired.")

    async def load_access_token(self, token: str) -> AccessToken | None:
        return await self._in_transaction(grants.find_access_token, token)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await self._in_transaction(grants.revoke, token.token, writes=True)

    async def _in_transaction(self, service: Callable[..., T], *arguments: Any, writes: bool = False) -> T:
        run = self._runtime.write if writes else self._runtime.read
        return await self._runtime.in_thread(partial(run, service, *arguments), writes=writes)


class HashedSecretAuthenticator(ClientAuthenticator):
    """The SDK's own would need each client's secret stored in the clear."""

    provider: Provider

    async def authenticate_request(self, request: Request) -> ClientInfo:
        form = await request.form()
        client_id, secret = str(form.get("client_id", "")), str(form.get("client_secret", ""))
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic":
            try:
                client_id, secret = map(unquote, base64.b64decode(credentials).decode().split(":", 1))
            except ValueError:
                raise AuthenticationError("The Basic credentials are not base64 of client_id:client_secret.") from None
        client = await self.provider.get_client(client_id)
        if client is None:
            raise AuthenticationError("The client_id is missing or unknown. Register again.")
        if client.secret_hash and not hmac.compare_digest(client.secret_hash, hash_secret(secret)):
            raise AuthenticationError("The client_secret is missing or wrong.")
        return client
