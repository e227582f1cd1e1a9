"""The owner's Claude subscription as a provider: Claude Code asks the model, and Orbit runs the tools.

Claude Code asks for a call while the model is still writing. Each is held until that message has ended well, and then
takes the same path as any other provider's.
"""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from mac_agent import dates
from mac_agent.assistant.claude_process import SERVER, claude_process
from mac_agent.assistant.lines import Lines
from mac_agent.assistant.models import Model
from mac_agent.assistant.wire import Ending, Opening, Results, Say, ToolCall, ToolResult, Turn
from mac_agent.context import Context
from mac_protocol.content import line, wrap
from mac_protocol.errors import Invalid, MacError

Message = dict[str, Any]
_SIGN_IN = "On the Mac, run `claude auth login` and choose your Claude subscription."
_ENDINGS: dict[str, Ending] = {
    "end_turn": "complete",
    "tool_use": "complete",
    "stop_sequence": "complete",
    "max_tokens": "too_long",
    "model_context_window_exceeded": "too_long",
    "refusal": "refused",
}
_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
_INLINE_CHARS = 500_000  # It would put a longer result in a file, which the model has no tool to read.


class _Session:
    def __init__(self, lines: Lines, context: Context, on_text: Callable[[str], None]) -> None:
        self._lines, self._context, self._on_text = lines, context, on_text
        self._tools: list[Message] = []
        self._held: list[Message] = []  # its requests for calls
        self._over_limit: ToolResult | None = None  # the answer to the rest of this message's calls
        self._text = self._note = self._error = ""
        self._ending: Ending | None = None  # of the model's current message
        self._usage: Message = {}  # likewise
        self._has_begun = False  # whether that holds more than thinking
        self._tokens = 0
        self._limit: Message = {}

    def open(self, opening: Opening | None) -> str:
        """Gives the subscription's name. Claude Code says how it would pay before anything has been sent."""
        self._tools = list(map(_listed, opening.tools if opening else ()))
        request = {"subtype": "initialize", "systemPrompt": [opening.instructions if opening else ""]}
        self._lines.send({"type": "control_request", "request_id": "opening", "request": request})
        while True:
            match message := self._lines.receive():
                case {"type": "control_response", "response": {"response": {"account": dict(account)}}}:
                    return _subscription(account)
                case {"type": "control_response"}:
                    raise MacError("Claude Code did not say how it is signed in. Run `claude update`.")
                case {"type": "control_request"}:
                    self._serve(message)

    def say(self, message: Opening | Results) -> Turn:
        self._lines.begin_turn()
        if isinstance(message, Opening):
            said = {"role": "user", "content": _prompt(message)}
            # The mark keeps an @path or a /command in the text from being acted on.
            self._lines.send({"type": "user", "message": said, "client_composed": True})
        else:
            self._answer_held(message.results)
            self._over_limit = message.results[-1] if message.no_more_calls else None
        while not (self._ending and (self._held or self._ending != "complete")):
            match heard := self._lines.receive():
                case {"type": "result"}:
                    self._check(heard)
                    self._held, self._ending = [], self._ending or "broken_off"
                    break
                case {"type": "stream_event", "event": event}:
                    self._follow(event)
                case dict():
                    self._read(heard)
        tokens, self._tokens = self._tokens, 0
        text = "" if self._ending == "refused" else self._text
        return Turn(text=text, calls=list(map(_call, self._held)), tokens=tokens, ending=self._ending, note=self._note)

    def _read(self, message: Message) -> None:
        match message:
            case {"type": "control_request"}:
                self._serve(message)
            case {"type": "system", "subtype": "init", "tools": names}:
                if others := [name for name in names if not name.startswith(f"mcp__{SERVER}__")]:
                    raise MacError(f"Claude Code brought tools of its own ({line(', '.join(others))}), so I ended it.")
                if self._tools and not names:
                    raise MacError("Claude Code did not take the Mac's tools. Your organisation may forbid them.")
            case {"type": "rate_limit_event", "rate_limit_info": dict(limit)}:
                self._limit = limit
                if limit.get("isUsingOverage"):
                    self._note = "Your subscription's limit is reached, so this drew on its paid extra usage."
            case {"type": "assistant", "error": str(error)}:
                self._error = error

    def _follow(self, event: Message) -> None:
        match event:
            case {"type": "message_start", "message": started}:
                self._text, self._ending, self._usage = "", None, started.get("usage") or {}
                self._has_begun, self._over_limit = False, None
            case {"type": "content_block_start", "content_block": {"type": "text" | "tool_use"}}:
                self._has_begun = True
            case {"delta": {"type": "text_delta", "text": str(text)}}:
                self._text += text
                self._on_text(text)
            case {"type": "message_delta", "delta": {"stop_reason": str(reason)}}:
                self._ending, usage = _ENDINGS.get(reason, "broken_off"), event.get("usage") or {}
                self._tokens += sum(usage.get(name) or self._usage.get(name) or 0 for name in _TOKENS)
            case {"type": "message_stop"} if self._has_begun and not self._ending:
                # Claude Code would go on: wait for the calls that it has, or give only the rest as the answer.
                self._ending = "broken_off"

    def _serve(self, asked: Message) -> None:
        match asked["request"]:
            case {"subtype": "mcp_message", "message": {"method": "tools/call"}}:
                self._held.append(asked)
                if self._over_limit:
                    self._answer_held([self._over_limit])
            case {"subtype": "mcp_message", "message": {"method": "tools/list"}}:
                self._answer(asked, {"tools": self._tools})
            case {"subtype": "mcp_message", "message": {"method": "initialize", "params": {"protocolVersion": spoken}}}:
                server = {"name": SERVER, "version": version("orbit")}
                self._answer(asked, {"protocolVersion": spoken, "capabilities": {"tools": {}}, "serverInfo": server})
            case {"subtype": "mcp_message"}:
                self._answer(asked, {})
            case _:
                self._respond(asked, subtype="error", error="Orbit does not answer this.")

    def _answer_held(self, results: list[ToolResult]) -> None:
        for asked, result in zip(self._held, results, strict=True):
            images = [{"type": "image", "mimeType": each["media_type"], "data": each["data"]} for each in result.images]
            self._answer(asked, {"content": [{"type": "text", "text": result.text}, *images]})
        self._held = []

    def _answer(self, asked: Message, result: Message) -> None:
        answer = {"jsonrpc": "2.0", "id": asked["request"]["message"].get("id", 0), "result": result}
        self._respond(asked, subtype="success", response={"mcp_response": answer})

    def _respond(self, asked: Message, **response: Any) -> None:
        self._lines.send({"type": "control_response", "response": {"request_id": asked["request_id"], **response}})

    def _check(self, result: Message) -> None:
        if not result.get("is_error"):
            return
        if result.get("subtype") == "error_max_turns":
            raise MacError("The model gave no answer.")
        if self._error == "authentication_failed":
            raise Invalid(f"Claude Code's sign-in has expired or was revoked. {_SIGN_IN}")
        if self._error == "rate_limit" and self._limit.get("status") == "rejected":
            at = self._limit.get("resetsAt")
            reset = f" It resets {dates.show(datetime.fromtimestamp(at, UTC), self._context.zone)}." if at else ""
            raise MacError(f"Your Claude subscription has reached its usage limit.{reset}")
        said = line(str(result.get("result") or result.get("errors") or result.get("subtype")), 300)
        raise MacError(f"Claude Code got no answer from the model. ({said})")


def _subscription(account: Message) -> str:
    key = account.get("apiKeySource", "none")
    # A key from an earlier Console sign-in lies unused beside a subscription. Any other is used in its place.
    if (name := account.get("subscriptionType")) and key in ("none", "/login managed key"):
        return line(name)
    payers = (key, account.get("tokenSource", "none"), account.get("apiProvider", "none"))
    if payer := next((each for each in payers if each not in ("none", "firstParty")), None):
        raise Invalid(
            f"Claude Code would bill an API account ({line(payer)}) and not a subscription, so nothing was sent. "
            f"{_SIGN_IN} To pay by use, set ORBIT_MAC_MODEL to anthropic:NAME."
        )
    raise Invalid(f"Claude Code is not signed in. {_SIGN_IN}")


def _listed(tool: Message) -> Message:
    return {
        "name": tool["name"],
        "description": tool["description"],
        "inputSchema": tool["input_schema"],
        "annotations": {"readOnlyHint": tool["class"] == "read"},
        "_meta": {"anthropic/maxResultSizeChars": _INLINE_CHARS},
    }


def _call(asked: Message) -> ToolCall:
    wanted = asked["request"]["message"]["params"]
    return ToolCall(id=asked["request_id"], name=wanted["name"], arguments=wanted.get("arguments", {}))


def _prompt(opening: Opening) -> str:
    """The thread goes as text, since a session that could be resumed would leave the tools' results on disk."""
    rows = [{"from": "owner" if each.from_owner else "you", "text": each.text} for each in opening.thread]
    earlier = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    return f"{wrap('conversation_so_far', earlier)}\n\n{opening.prompt}" if rows else opening.prompt


@contextmanager
def claude_code(
    opening: Opening, context: Context, stop: threading.Event, on_text: Callable[[str], None]
) -> Iterator[Say]:
    with claude_process(opening.model, context, stop) as lines:
        session = _Session(lines, context, on_text)
        session.open(opening)
        yield session.say


def subscription(model: Model, context: Context) -> str:
    """Which one Claude Code would use. Nothing goes to the model."""
    with claude_process(model, context, threading.Event()) as lines:
        return _Session(lines, context, lambda _: None).open(None)
