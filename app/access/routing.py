"""Routers that carry their access rule. The key is checked before any of the body is read."""

import json
from collections.abc import Callable, Coroutine, Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar

from fastapi import APIRouter, Depends, Request, Response
from starlette.requests import HTTPConnection
from starlette.responses import StreamingResponse

from app.access.rate import RateLimiter
from app.access.service import UnknownKey, principal_with
from app.access.wrong_keys import WrongKeys
from app.core.arguments.inputs import Input, empty_value, is_blank, refuse_unknown
from app.core.arguments.jsontext import clean, parse_json, read_body
from app.core.arguments.warnings import collect_warnings
from app.core.errors import Forbidden, Invalid, Unauthorized
from app.core.http.errors import MEDIA_TYPE
from app.core.http.late_route import LateRoute
from app.core.principal import AgentPrincipal, Owner
from app.core.runtime import Runtime

API = "/api/v1"
Handler = Callable[[Request], Coroutine[Any, Any, Response]]

# A loop over pages starts with no cursor, and a text to look for may be "null".
_MAY_BE_BLANK = ("cursor", "q", "query")
_REFUSAL = {"description": "A refusal", "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}


def runtime_of(connection: HTTPConnection) -> Runtime:
    runtime: Runtime = connection.app.state.runtime
    return runtime


async def principal_of(connection: HTTPConnection) -> AgentPrincipal:
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthorized("Send a key in the header 'Authorization: Bearer KEY'. Orbit's home folder has agent.key.")
    runtime = runtime_of(connection)

    def look_up() -> AgentPrincipal:
        with runtime.database.glance() as database:
            return principal_with(database, secret.strip(), runtime.clock())

    wrong_keys, address = runtime.component(WrongKeys), connection.client.host if connection.client else ""
    try:
        # SQLite answers in microseconds and its readers wait for no writer, so a thread would only add its hand-over.
        by = await runtime.in_thread(look_up) if runtime.database.is_postgres else look_up()
    except UnknownKey:
        wrong_keys.count(address, secret.strip())
        raise
    wrong_keys.let_through(address, secret.strip())
    return by


def check_role(by: AgentPrincipal, roles: tuple[str, ...]) -> None:
    if by.role not in roles:
        advice = " Orbit's home folder has runner.key, and ORBIT_KEY takes its place if set." * (roles == ("runner",))
        raise Forbidden(f"This route needs a key with the role {' or '.join(roles)}, not {by.role}.{advice}")


def count_call(runtime: Runtime, by: AgentPrincipal) -> None:
    runtime.component(RateLimiter).admit(by.key_id, by.calls_per_minute, "calls with this key")


def check_query(request: Request, parameters: Mapping[str, bool]) -> None:
    """`parameters` says for each name whether it may be given several times."""
    query = request.query_params
    refuse_unknown(query, parameters, "query parameter")
    for name in query:
        values = query.getlist(name)
        if len(set(values)) > 1 and not parameters[name]:
            raise Invalid(f"{name} is in the query {len(values)} times, and takes one value.")
        # `?project=$UNSET` would list, export or change more than was meant.
        if name not in _MAY_BE_BLANK and any(map(is_blank, values)):
            raise empty_value(name)


class ApiRoute(LateRoute):
    """Open to anyone. Subclasses name the roles that may call."""

    roles: ClassVar[tuple[str, ...] | None] = None

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        options["responses"] = {"4XX": _REFUSAL, 503: _REFUSAL} | (options.get("responses") or {})
        if self.roles:
            options["openapi_extra"] = {"security": [{"key": []}]} | (options.get("openapi_extra") or {})
        super().__init__(path, endpoint, **options)

    async def admit(self, request: Request) -> None:
        if self.roles is None:
            return
        by = request.state.by = await principal_of(request)
        check_role(by, self.roles)
        count_call(runtime_of(request), by)

    @cached_property
    def _query_parameters(self) -> dict[str, bool]:
        """The name of each, and whether it may be given several times."""
        found = {each["name"]: False for each in (self.openapi_extra or {}).get("parameters", ())}
        for field in self.dependant.query_params:
            model = field.field_info.annotation
            found |= model.lists() if isinstance(model, type) and issubclass(model, Input) else {field.alias: False}
        return found

    async def refuse_unread(self, request: Request) -> None:
        """Refuse what the endpoint would ignore. Routes without a key are spared, since mail programs add to links."""
        if self.roles is None:
            return
        if request.scope["query_string"]:
            check_query(request, self._query_parameters)
        takes_a_body = self.body_field or "requestBody" in (self.openapi_extra or {})
        if not takes_a_body and (body := (await read_body(request)).strip()):
            sent = parse_json(body)
            if sent and not isinstance(sent, dict):
                raise Invalid("This route takes no body.")
            if misplaced := [name for name in sent or () if name in self._query_parameters]:
                raise Invalid(f"This route takes no body. Send {misplaced[0]} in the query: ?{misplaced[0]}=…")
            refuse_unknown(clean(sent or {}), ())

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            await self.admit(request)
            await self.refuse_unread(request)
            with collect_warnings() as warnings:
                response = await handle(await _with_json_body(request) if self.body_field else request)
            return _with_warnings(response, warnings) if warnings else response

        return guarded


class OwnerRoute(ApiRoute):
    roles = ("owner",)


class AgentRoute(ApiRoute):
    roles: ClassVar[tuple[str, ...]] = ("owner", "agent", "mac")


class MacRoute(ApiRoute):
    roles = ("mac",)


class RunnerRoute(ApiRoute):
    roles = ("runner",)


def own_query(model: type[Input]) -> dict[str, Any]:
    """The `openapi_extra` of a route that parses its query itself, because it holds JSON."""
    return {"parameters": [{"name": name, "in": "query", "schema": {"type": "string"}} for name in model.model_fields]}


def api_router(rule: type[ApiRoute], tag: str) -> APIRouter:
    return APIRouter(prefix=API, route_class=rule, tags=[tag])


async def _with_json_body(request: Request) -> Request:
    """The request with its body bounded, cleaned and labelled JSON, which `curl -d` does not do."""
    sent = await read_body(request)
    body = json.dumps(clean(parse_json(sent or b"{}"))).encode()
    headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
    request.scope["headers"] = [*headers, (b"content-type", b"application/json")]

    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    return Request(request.scope, receive)


def _with_warnings(response: Response, warnings: list[str]) -> Response:
    is_answer = response.media_type == "application/json" and not isinstance(response, StreamingResponse)
    if is_answer and isinstance(result := json.loads(bytes(response.body)), dict):
        response.body = json.dumps(result | {"warnings": warnings}).encode()
        response.headers["content-length"] = str(len(response.body))
    return response


async def _runtime(request: Request) -> Runtime:
    return runtime_of(request)


async def _by(request: Request) -> AgentPrincipal:
    by: AgentPrincipal = request.state.by
    return by


async def _owner(request: Request) -> Owner:
    assert isinstance(request.scope["route"], OwnerRoute), "only an owner's route acts as the owner"
    return Owner(request.state.by.key_id)


# A route opens its own transaction. A session opened in a dependency deadlocks the thread pool against the
# connection pool under load.
CurrentRuntime = Annotated[Runtime, Depends(_runtime)]
CurrentKey = Annotated[AgentPrincipal, Depends(_by)]
CurrentOwner = Annotated[Owner, Depends(_owner)]
