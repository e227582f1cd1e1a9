"""Running a tool call, the same way for REST and MCP."""

import json
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from app.core.arguments.inputs import Input
from app.core.arguments.warnings import collect_warnings
from app.core.errors import Forbidden, OrbitError
from app.core.http.observing import TOOL_CALLS
from app.core.principal import AgentPrincipal
from app.core.runtime import Runtime
from app.core.tools.registry import Call, Output, Tool
from app.core.tools.repeats import AlreadyAnswered, Request


@dataclass(frozen=True)
class Answer:
    json: str
    images: list[tuple[str, str]] = field(default_factory=list)


async def invoke(runtime: Runtime, tool: Tool, by: AgentPrincipal, sent: Any) -> Answer:
    outcome = "internal_error"
    runtime.traffic.note_a_call()
    try:
        args, answer = await runtime.in_thread(partial(call_tool, runtime, tool, by, sent), writes=tool.writes)
        outcome = "ok"
    except OrbitError as error:
        outcome = error.code
        raise
    finally:
        TOOL_CALLS.labels(tool.name, outcome).inc()
    if tool.finish is None:
        return answer
    result = json.loads(answer.json)
    return _answer(await tool.finish(runtime, by, args, result), result["warnings"])


def call_tool(runtime: Runtime, tool: Tool, by: AgentPrincipal, sent: Any) -> tuple[Input, Answer]:
    if tool.needs_mac_access and not by.mac_access:
        raise Forbidden("This key has no Mac access. The owner can create one that has, with mac_access.")
    with collect_warnings() as warnings:
        args = tool.input.parse(sent)
        request = Request.of(tool.name, by, args, sent)
        try:
            with ExitStack() as stack:
                call = Call(runtime, by, warnings, stack, request.claim if request else lambda _session: None)
                answer = _answer(tool.function(call, args), warnings)
                if request and call.session:
                    request.record(call.session, answer.json)
        except AlreadyAnswered as repeat:
            answer = Answer(repeat.result)
    return args, answer


def _answer(output: Output, warnings: list[str]) -> Answer:
    output.warnings = warnings
    return Answer(output.model_dump_json(by_alias=True), output.images())
