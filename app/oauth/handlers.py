"""The protocol's endpoints, which the MCP SDK's handlers answer. Each takes a request whose form has been read."""

from urllib.parse import parse_qs, urlsplit

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.settings import ClientRegistrationOptions

from app.core.runtime import Runtime
from app.oauth import documents
from app.oauth.issuer import issuer
from app.oauth.provider import HashedSecretAuthenticator, Provider


async def register(runtime: Runtime, request: Request) -> Response:
    return await RegistrationHandler(Provider(runtime), ClientRegistrationOptions()).handle(request)


async def authorize(runtime: Runtime, request: Request) -> Response:
    sent = request.query_params if request.method == "GET" else await request.form()
    try:
        await documents.learn_client(runtime, str(sent.get("client_id", "")))
    except documents.UnusableDocument as error:
        return JSONResponse({"error": error.code, "error_description": error.detail}, error.status)
    response = await AuthorizationHandler(Provider(runtime)).handle(request)
    # RFC 9207 asks for the issuer in errors too, which the SDK's handler leaves out.
    if "error" in parse_qs(urlsplit(location := response.headers.get("location", "")).query):
        response.headers["location"] = construct_redirect_uri(location, iss=issuer(runtime.settings))
    return response


async def token(runtime: Runtime, request: Request) -> Response:
    provider = Provider(runtime)
    response: Response = await TokenHandler(provider, HashedSecretAuthenticator(provider)).handle(request)
    return response


async def revoke(runtime: Runtime, request: Request) -> Response:
    provider = Provider(runtime)
    return await RevocationHandler(provider, HashedSecretAuthenticator(provider)).handle(request)
