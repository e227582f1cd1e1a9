"""The model process: the only place that loads pydantic-ai. It lives for one request, and runs no tool itself.

A process of its own gives back the 80 MB that the libraries take, and can be ended in the middle of a slow answer.
"""

import asyncio
import json
import sys
from base64 import b64decode
from typing import IO, Any

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model as Client
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from mac_agent.assistant.models import Model
from mac_agent.assistant.wire import Opening, Results, ToolCall, ToolResult, Turn
from mac_protocol.content import line
from orbit_client import local_network

_ANTHROPIC_SETTINGS: Any = {"max_tokens": 8192, "anthropic_cache_instructions": True, "anthropic_cache_messages": True}
_ADVICE = {
    exceptions.ModelAuthenticationError: "did not accept the key. Check it on the Mac",
    exceptions.ModelNotFoundError: "does not know this model. Check ORBIT_MAC_MODEL and ORBIT_MAC_MODEL_URL",
    exceptions.ModelContextWindowExceededError: "cannot take this much text. Ask for less, or grant fewer tools",
    exceptions.ModelRateLimitError: "is limiting requests. Try again later",
    exceptions.ModelConnectionError: "could not be reached. Check that it runs, and ORBIT_MAC_MODEL_URL",
    exceptions.ModelHTTPError: "answered with an error",
}


def _client(model: Model, http: httpx2.AsyncClient) -> Client:
    # Servers that need no key still get a placeholder, because both client libraries insist on one.
    key = model.key or "none"
    if model.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(model.name, provider=AnthropicProvider(api_key=key, base_url=model.url, http_client=http))
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OllamaProvider if model.provider == "ollama" else OpenAIProvider
    return OpenAIChatModel(model.name, provider=provider(base_url=model.url, api_key=key, http_client=http))


def _history(opening: Opening) -> list[messages.ModelMessage]:
    earlier: list[messages.ModelMessage] = [
        messages.ModelRequest.user_text_prompt(each.text)
        if each.from_owner
        else messages.ModelResponse([messages.TextPart(each.text)])
        for each in opening.thread
    ]
    return [*earlier, messages.ModelRequest.user_text_prompt(opening.prompt, instructions=opening.instructions)]


def _call(part: messages.ToolCallPart) -> ToolCall:
    try:
        arguments = part.args_as_dict(raise_if_invalid=True)
        json.dumps(arguments, allow_nan=False)
    except (ValueError, AssertionError):
        arguments = None
    return ToolCall(id=part.tool_call_id, name=part.tool_name, arguments=arguments)


def _returned(call: ToolCall, result: ToolResult) -> messages.ToolReturnPart:
    images = [messages.BinaryContent(b64decode(each["data"]), media_type=each["media_type"]) for each in result.images]
    return messages.ToolReturnPart(call.name, [result.text, *images] if images else result.text, call.id)


def _explained(error: Exception, model: Model) -> str:
    advice = next((text for kind, text in _ADVICE.items() if isinstance(error, kind)), "gave no usable answer")
    detail = type(error).__name__
    if isinstance(error, exceptions.ModelHTTPError):
        body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
        detail = f"HTTP {error.status_code}: {body.get('message', body) if isinstance(body, dict) else body}"
    detail = line(detail.replace(model.key, "…") if model.key else detail, 300)
    return f"The model's server {advice}. ({detail}){local_network.advice(model.url, error)}"


async def _converse(opening: Opening, source: IO[bytes], sink: IO[bytes]) -> None:
    model, history = opening.model, _history(opening)
    tools = [
        ToolDefinition(
            name=tool["name"],
            description=tool["description"],
            parameters_json_schema=tool["input_schema"],
            strict=False,
        )
        for tool in opening.tools
    ]
    parameters = ModelRequestParameters(function_tools=tools)
    settings: ModelSettings = _ANTHROPIC_SETTINGS.copy() if model.provider == "anthropic" else {}
    # The agent keeps the time. A proxy must not come between this Mac and a model that runs on it.
    async with httpx2.AsyncClient(timeout=httpx2.Timeout(None, connect=10), trust_env=not model.on_this_mac) as http:
        client = _client(model, http)
        while True:
            try:
                response = await model_request(
                    client, history, model_settings=settings, model_request_parameters=parameters
                )
                turn = Turn(
                    text=response.text or "",
                    calls=[_call(part) for part in response.tool_calls],
                    tokens=response.usage.total_tokens,
                    cut_short=response.finish_reason == "length",
                )
            except Exception as error:  # The client libraries raise plain errors too, for a reply of the wrong shape.
                turn = Turn(error=_explained(error, model))
            sink.write(turn.encoded())
            sink.flush()
            if turn.error or not (answer := source.readline()):
                return
            results = Results.model_validate_json(answer)
            parts = [_returned(call, result) for call, result in zip(turn.calls, results.results, strict=True)]
            history += [response, messages.ModelRequest(parts, instructions=opening.instructions)]
            if results.no_more_calls:
                settings["tool_choice"] = "none"


def serve(source: IO[bytes], sink: IO[bytes]) -> None:
    if opening := source.readline():
        asyncio.run(_converse(Opening.model_validate_json(opening), source, sink))


if __name__ == "__main__":
    serve(sys.stdin.buffer, sys.stdout.buffer)
