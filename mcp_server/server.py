"""The MCP server: the tools, listed and called for the key that asks."""

import json
import logging
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request

from app.access.routing import count_call, runtime_of
from app.core.arguments.warnings import did_you_mean
from app.core.errors import NotFound, OrbitError
from app.core.tools.flat_schema import flat_schema
from app.core.tools.invoke import invoke
from app.core.tools.registry import Tool, tools_for
from mcp_server.instructions import INSTRUCTIONS
from mcp_server.prompts import get_prompt, list_prompts

log = logging.getLogger(__name__)

Context = ServerRequestContext[Any, Any]


def describe(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.full_name,
        description=tool.description,
        input_schema=flat_schema(tool.input),
        annotations=None if tool.writes else types.ToolAnnotations(read_only_hint=True),
    )


def _request(context: Context) -> Request:
    assert isinstance(context.request, Request)
    return context.request


async def _list_tools(context: Context, _params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    request = _request(context)
    runtime = runtime_of(request)
    described = map(describe, tools_for(runtime.wiring, request.state.by))
    # On a thread, since the first list works out every tool's schema.
    return types.ListToolsResult(tools=await runtime.in_thread(lambda: list(described)))


async def _call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
    request = _request(context)
    runtime, by = runtime_of(request), request.state.by
    try:
        count_call(runtime, by)
        tool = runtime.wiring.of(Tool).get(params.name.removeprefix("orbit_"))
        if tool is None:
            known = [each.full_name for each in tools_for(runtime.wiring, by)]
            raise NotFound(f"There is no tool {params.name[:100]!r}.{did_you_mean(params.name, known)}")
        answer = await invoke(runtime, tool, by, request.state.arguments, request.state.size)
    except OrbitError as error:
        return _refusal(error.detail)
    except Exception:
        log.exception("%s failed.", params.name)
        return _refusal("Orbit failed on this call. The server's log has the cause.")
    images = [types.ImageContent(mime_type=media_type, data=data) for media_type, data in answer.images]
    return types.CallToolResult(
        content=[types.TextContent(text=answer.json), *images], structured_content=json.loads(answer.json)
    )


def _refusal(sentence: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=sentence)], is_error=True)


def build_manager() -> StreamableHTTPSessionManager:
    server: Server[Any] = Server(
        "orbit",
        version=version("orbit"),
        instructions=INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    return StreamableHTTPSessionManager(
        server,
        json_response=True,
        stateless=True,
        # The app's own guard checks Host and Origin, for every route.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
