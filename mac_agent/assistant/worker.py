"""The model process: the only place that loads pydantic-ai. It lives for one request, and runs no tool itself.

A process of its own gives back the 80 MB that the libraries take, and can be ended in the middle of a slow answer.
"""

import asyncio
import json
import re
import sys
from base64 import b64decode
from collections.abc import Callable
from typing import IO, Any

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model as Client
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from mac_agent.assistant.lines import encoded
from mac_agent.assistant.models import Model
from mac_agent.assistant.wire import Ending, Opening, Results, ToolCall, ToolResult, Turn
from mac_protocol.content import line
from orbit_client import local_network

_SETTINGS: dict[str, Any] = {
    "messages": {"max_tokens": 8192, "anthropic_cache_instructions": True, "anthropic_cache_messages": True},
    # By default OpenAI keeps each response, with the mail and files in it. Reasoning comes back encrypted instead.
    "responses": {"openai_store": False},
    "chat": {},
}
_ENDINGS: dict[str | None, Ending] = {
    "stop": "complete",
    "tool_call": "complete",
    "length": "too_long",
    "content_filter": "refused",
}
_STREAM = re.compile(r"\bstream", re.IGNORECASE)
_ADVICE = {
    exceptions.ModelAuthenticationError: "did not accept the key. Check it on the Mac",
    exceptions.ModelNotFoundError: "does not know this model. Check ORBIT_MAC_MODEL and ORBIT_MAC_MODEL_URL",
    exceptions.ModelContextWindowExceededError: "cannot take this much text. Ask for less, or grant fewer tools",
    exceptions.ModelQuotaExceededError: "says that the account's credit or quota is used up",
    exceptions.ModelRateLimitError: "is limiting requests. Try again later",
    exceptions.ModelConnectionError: "could not be reached. Check that it runs, and ORBIT_MAC_MODEL_URL",
    exceptions.ModelHTTPError: "answered with an error",
}


def _client(model: Model, http: httpx2.AsyncClient) -> Client:
    # Servers that need no key still get a placeholder, because both client libraries insist on one.
    key = model.key or "none"
    if model.api == "messages":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(model.name, provider=AnthropicProvider(api_key=key, base_url=model.url, http_client=http))
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OllamaProvider if model.provider == "ollama" else OpenAIProvider
    kind = OpenAIResponsesModel if model.api == "responses" else OpenAIChatModel
    return kind(model.name, provider=provider(base_url=model.url, api_key=key, http_client=http))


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


def _turn(response: messages.ModelResponse) -> Turn:
    ending = _ENDINGS.get(response.finish_reason, "broken_off")
    text = (response.provider_details or {}).get("refusal") if ending == "refused" else response.text
    calls = [_call(part) for part in response.tool_calls]
    return Turn(text=text or "", calls=calls, tokens=response.usage.total_tokens, ending=ending)


class _Asker:
    def __init__(self, model: Model, client: Client, tools: list[ToolDefinition], emit: Callable[[str], None]) -> None:
        self._model, self._client, self._emit, self._streams = model, client, emit, True
        self.settings: ModelSettings = _SETTINGS[model.api].copy()
        self._parameters = ModelRequestParameters(function_tools=tools)

    async def ask(self, history: list[messages.ModelMessage]) -> messages.ModelResponse:
        """Some compatible servers cannot stream, or not with tools, or do not say how a stream ended."""
        options: Any = {"model_settings": self.settings, "model_request_parameters": self._parameters}
        shown = False
        if self._streams:
            try:
                async with model_request_stream(self._client, history, **options) as stream:
                    async for event in stream:
                        if text := _new_text(event):
                            shown = True
                            self._emit(text)
                    response = stream.get()
                # Chat Completions alone: the library takes a stream that merely stops for a finished one.
                if self._model.api != "chat" or {"finish_reason", "refusal"} & set(response.provider_details or ()):
                    return response
            except (exceptions.ModelHTTPError, exceptions.UnexpectedModelBehavior) as error:
                if shown or (isinstance(error, exceptions.ModelHTTPError) and not _STREAM.search(str(error.body))):
                    raise
            self._streams = False
        response = await model_request(self._client, history, **options)
        if response.text and not shown:
            self._emit(response.text)
        return response


def _new_text(event: messages.ModelResponseStreamEvent) -> str:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=text)):
            return text
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
            return text
    return ""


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

    def emit(message: object) -> None:
        sink.write(encoded(message))
        sink.flush()

    written: list[str] = []

    def emit_text(text: str) -> None:
        written.append(text)
        emit(text)

    # The agent keeps the time. A proxy must not come between this Mac and a model that runs on it.
    async with httpx2.AsyncClient(timeout=httpx2.Timeout(None, connect=10), trust_env=not model.on_this_mac) as http:
        asker = _Asker(model, _client(model, http), tools, emit_text)
        while True:
            written.clear()
            try:
                turn = _turn(response := await asker.ask(history))
            except Exception as error:  # The client libraries raise plain errors too, for a reply of the wrong shape.
                why = _explained(error, model)
                turn = Turn(text="".join(written), ending="broken_off", note=why) if written else Turn(error=why)
            emit(turn.model_dump())
            if turn.error or not (answer := source.readline()):
                return
            results = Results.model_validate_json(answer)
            parts = [_returned(call, result) for call, result in zip(turn.calls, results.results, strict=True)]
            history += [response, messages.ModelRequest(parts, instructions=opening.instructions)]
            if results.no_more_calls:
                asker.settings["tool_choice"] = "none"


def serve(source: IO[bytes], sink: IO[bytes]) -> None:
    if opening := source.readline():
        asyncio.run(_converse(Opening.model_validate_json(opening), source, sink))


if __name__ == "__main__":
    serve(sys.stdin.buffer, sys.stdout.buffer)
