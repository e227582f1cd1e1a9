"""Reading what `claude -p` prints with `--output-format json` or `stream-json`."""

import json

from orbit_coding.output import OBSTACLES, Message, Obstacle, Output, Show, describe_call, settles
from orbit_coding.usage import Usage

_OBSTACLES: dict[str | None, Obstacle] = {
    "authentication_failed": "lapsed_sign_in",
    "billing_error": "usage_limit",
    "rate_limit": "usage_limit",
}
_ERRORS = {
    "error_max_turns": "Claude Code reached its limit of turns",
    "error_max_budget_usd": "Claude Code reached its limit of cost",
}
_MOST_OPEN_CALLS = 1_000


class ClaudeOutput(Output):
    def __init__(self, show: Show = lambda _line, _level: None) -> None:
        super().__init__(show)
        # What this process alone has used. Only `stream-json` says so.
        self.own_usage: Usage | None = None
        self.is_over_budget = False
        self.has_called_the_model = False
        # Why Orbit's tools are missing, if they were set up.
        self.orbit_problem: str | None = None
        self._open_calls: dict[str, Message] = {}
        # The ids of the calls that went wrong, and of those among them that the agent has since dealt with.
        self._failed: set[str] = set()
        self._settled: set[str] = set()

    @staticmethod
    def begins_with(message: Message) -> bool:
        return message.get("type") in ("system", "result") and {"subtype", "session_id", "uuid"} <= message.keys()

    @property
    def failure(self) -> str | None:
        return self.error or self.orbit_problem or super().failure

    def read(self, message: Message) -> None:
        match message:
            case {"type": "system", "subtype": "init"}:
                self.session_id, self.has_ended = message["session_id"], False
                for server in message.get("mcp_servers", ()):
                    if server["name"] == "orbit" and server["status"] in ("failed", "needs-auth"):
                        self.orbit_problem = "Claude Code could not connect to Orbit. Its key or address may be wrong"
            case {"type": "system", "subtype": "api_retry"}:
                self.obstacle = _OBSTACLES.get(message.get("error"))
                self.show(f"The model did not answer ({message.get('error')}). Trying again.", "warning")
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": int(at)}}:
                self.resets_at = at
            case {"type": "assistant"}:
                self.obstacle = _OBSTACLES.get(message.get("error"))
                for block in message["message"]["content"]:
                    self._said(block)
            case {"type": "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    if call := self._open_calls.pop(block.get("tool_use_id"), None):
                        self._returned(call, block)
            case {"type": "control_response", "response": {"response": {"session": {"model_usage": by_model}}}}:
                self.usage = Usage.of_claude(by_model)
            case {"type": "result"}:
                self._ended(message)

    def _said(self, block: Message) -> None:
        if block["type"] == "text":
            self.show(block["text"], "info")
        elif block["type"] == "tool_use":
            if len(self._open_calls) < _MOST_OPEN_CALLS:
                self._open_calls[block["id"]] = {"name": block["name"], "status": block["input"].get("status")}
            self.show(describe_call(block["name"], block["input"]), "info")

    def _returned(self, call: Message, result: Message) -> None:
        if result.get("is_error"):
            self._failed.add(result["tool_use_id"])
            content = result.get("content")
            self.show(f"{describe_call(call['name'], {})} failed: {str(content)[:300]}", "warning")
        elif settles(call["name"], call):
            self._settled |= self._failed

    def _ended(self, result: Message) -> None:
        self.session_id, self.has_ended = result["session_id"], True
        if result.get("modelUsage"):
            self.usage = Usage.of_claude(result["modelUsage"])
        self.has_called_the_model |= bool(result.get("usage", {}).get("output_tokens", True))
        if (since := result.get("model_usage_since_last_result")) is not None:
            self.own_usage = (self.own_usage or Usage()).plus(Usage.of_claude(since))
        # Only the result lists every denial.
        for denial in result.get("permission_denials", ()):
            if denial["tool_use_id"] not in self._settled:
                self._denied(describe_call(denial["tool_name"], denial["tool_input"]))
        subtype, text = result["subtype"], result.get("result")
        self.is_over_budget = subtype == "error_max_budget_usd"
        if result.get("is_error") or subtype != "success":
            self.error = str(_ERRORS.get(subtype) or text or "; ".join(result.get("errors", ())) or subtype)
            self.obstacle = self.obstacle or OBSTACLES.get(result.get("api_error_status"))
        elif (structured := result.get("structured_output")) is not None:
            self.error, self.answer = None, json.dumps(structured, indent=2, ensure_ascii=False)
        else:
            self.error, self.answer = None, str(text or "")
