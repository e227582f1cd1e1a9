"""Running a tool call, the same way for REST and MCP."""

import json
from collections.abc import Callable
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
from app.core.tools.registry import Call, NewsSource, Output, Tool, WriteCheck
from app.core.tools.repeats import AlreadyAnswered, Request

_QUICKLY_PARSED_BYTES = 16 * 1024
# Clients add these to every call. A tool that lacks one is the same in any run, or safe to repeat as it is.
_ON_EVERY_CALL = ("run_id", "request_id")


@dataclass(frozen=True)
class Answer:
    json: str
    images: list[tuple[str, str]] = field(default_factory=list)


async def invoke(runtime: Runtime, tool: Tool, by: AgentPrincipal, sent: Any, size: int) -> Answer:
    """`size` is that of the request, in bytes."""
    outcome = "internal_error"
    try:
        with runtime.traffic.answering():
            async with runtime.entrance.admitted():
                args, answer = await _on_a_thread(runtime, tool, by, sent, size)
        outcome = "ok"
    except OrbitError as error:
        outcome = error.code
        raise
    finally:
        TOOL_CALLS.labels(tool.name, outcome).inc()
    if tool.finish is None:
        return answer
    result = json.loads(answer.json)
    return _answer(await tool.finish(runtime, by, args, result), result["warnings"], result.get("news", []))


async def _on_a_thread(runtime: Runtime, tool: Tool, by: AgentPrincipal, sent: Any, size: int) -> tuple[Input, Answer]:
    if tool.writes and (size > _QUICKLY_PARSED_BYTES or _is_slow(tool, sent)):
        with collect_warnings() as warnings:
            prepare = partial(_prepare, runtime, tool, by, sent, warnings)
            return await runtime.prepare_then_write(runtime.traffic.taking_turns()(prepare))
    return await runtime.in_thread(partial(call_tool, runtime, tool, by, sent), writes=tool.writes)


def _is_slow(tool: Tool, sent: Any) -> bool:
    return tool.slow is True or bool(tool.slow and isinstance(sent, dict) and sent.get(tool.slow))


def call_tool(runtime: Runtime, tool: Tool, by: AgentPrincipal, sent: Any) -> tuple[Input, Answer]:
    """The whole call on this thread."""
    with collect_warnings() as warnings:
        return _prepare(runtime, tool, by, sent, warnings)()


def _prepare(
    runtime: Runtime, tool: Tool, by: AgentPrincipal, sent: Any, warnings: list[str]
) -> Callable[[], tuple[Input, Answer]]:
    """Parse the arguments and do the tool's slow work. Returns the rest of the call."""
    if tool.needs_mac_access and not by.mac_access:
        raise Forbidden("This key has no Mac access. The owner can create one that has, with mac_access.")
    args = tool.input.parse(_without_unused_ids(tool, sent))
    request = Request.of(tool.name, by, args, sent)
    call = Call(
        runtime,
        by.calling_itself(getattr(args, "agent_id", None)),
        warnings,
        ExitStack(),
        request.claim if request else lambda _session: None,
    )
    checks = runtime.wiring.of(WriteCheck).values() if tool.writes and not tool.needs_mac_access else ()
    reports = [report for check in checks if (report := check.look(call, args))]
    with call.until_done:
        work: Any = tool.function(call, args) if tool.slow else partial(tool.function, call, args)
        call.until_done = call.until_done.pop_all()

    def transact() -> tuple[Input, Answer]:
        try:
            with call.until_done:
                output = work()
                for report in reports:
                    report(output)
                answer = _answer(output, warnings, _news(call))
                if request and call.session:
                    request.record(call.session, answer.json)
        except AlreadyAnswered as repeat:
            answer = Answer(repeat.result)
        return args, answer

    return transact


def _without_unused_ids(tool: Tool, sent: Any) -> Any:
    if not isinstance(sent, dict):
        return sent
    return {name: value for name, value in sent.items() if name not in _ON_EVERY_CALL or tool.input.takes(name)}


def _news(call: Call) -> list[dict[str, Any]]:
    if not (call.session and call.listener):
        return []
    sources = call.session.wiring.of(NewsSource).values()
    return [each for source in sources for each in source.tell(call.session, call.listener)]


def _answer(output: Output, warnings: list[str], news: list[dict[str, Any]]) -> Answer:
    output.warnings = warnings
    if news:
        output.news = news
    return Answer(output.model_dump_json(by_alias=True), output.images())
