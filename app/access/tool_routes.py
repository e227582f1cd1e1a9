"""The REST face of the tools."""

from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter, Request, Response

from app.access.routing import API, AgentRoute, Handler, api_router, runtime_of
from app.core.arguments.jsontext import parse_json, read_body
from app.core.tools.flat_schema import flat_schema
from app.core.tools.invoke import invoke
from app.core.tools.registry import Tool


class ToolRoute(AgentRoute):
    """Calls its endpoint directly: a tool validates its own arguments, and this is the server's busiest path."""

    def get_route_handler(self) -> Handler:
        async def guarded(request: Request) -> Response:
            await self.admit(request)
            await self.refuse_unread(request)
            response: Response = await self.endpoint(request)
            return response

        return guarded


def tool_router(tools: Iterable[Tool]) -> APIRouter:
    router = api_router(ToolRoute, "tools")
    for tool in tools:
        router.add_api_route(
            f"/tools/{tool.name}",
            _endpoint(tool),
            methods=["POST"],
            name=tool.full_name,
            summary=tool.full_name,
            description=tool.description,
            response_model=tool.output,
            openapi_extra={"requestBody": {"required": True}},
        )
    return router


def describe_arguments(description: dict[str, Any], tools: Iterable[Tool]) -> None:
    """Add them to the OpenAPI description. Working out their schemas with the routes would hold up the start."""
    for tool in tools:
        body = description["paths"][f"{API}/tools/{tool.name}"]["post"]["requestBody"]
        body["content"] = {"application/json": {"schema": flat_schema(tool.input)}}


def _endpoint(tool: Tool) -> Handler:
    takes_request_id = "request_id" in tool.input.model_fields

    async def call(request: Request) -> Response:
        sent = parse_json((body := await read_body(request)) or b"{}")
        request_id = request.headers.get("idempotency-key")
        if request_id and takes_request_id and isinstance(sent, dict) and sent.get("request_id") in (None, ""):
            sent["request_id"] = request_id
        answer = await invoke(runtime_of(request), tool, request.state.by, sent, len(body))
        return Response(answer.json, media_type="application/json")

    return call
