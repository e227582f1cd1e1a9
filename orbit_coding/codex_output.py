"""Reading what `codex exec --json` prints, and the notifications of `codex app-server`, which say the same."""

from orbit_coding.output import OBSTACLES, Message, Obstacle, Output, Show, describe_call, settles
from orbit_coding.usage import Usage

_OBSTACLES: dict[str, Obstacle] = {
    "unauthorized": "lapsed_sign_in",
    "usageLimitExceeded": "usage_limit",
    "rateLimitExceeded": "usage_limit",
    "apiKeySpendLimitExceeded": "usage_limit",
    "projectSpendLimitExceeded": "usage_limit",
    "organizationSpendLimitExceeded": "usage_limit",
}
# Codex gives a tool call that was not allowed no status of its own.
_NOT_ALLOWED = ("requires approval", "approval is unavailable", "user cancelled", "user rejected")


class CodexOutput(Output):
    def __init__(self, show: Show = lambda _line, _level: None) -> None:
        super().__init__(show)
        # No event names it.
        self.model: str | None = None

    @staticmethod
    def begins_with(message: Message) -> bool:
        return message.get("type") == "thread.started" and isinstance(message.get("thread_id"), str)

    def read(self, message: Message) -> None:
        if "method" in message:
            kind, body = message["method"].replace("/", "."), message.get("params") or {}
        else:
            kind, body = message.get("type"), message
        if body.get("threadId", self.session_id) != self.session_id:
            return  # A subagent's thread, whose answer and end are not the session's.
        match kind, body:
            case "thread.started", {"thread_id": str(thread)}:
                self.session_id = thread
            case "item.started", {"item": {"type": "commandExecution" | "command_execution", "command": command}}:
                self.show(f"Shell: {command}", "info")
            case "item.completed", {"item": item}:
                self._completed(item)
            case "thread.tokenUsage.updated", {"tokenUsage": {"total": counts}}:
                self.usage = Usage.of_codex(counts, self.model)
            case "account.rateLimits.updated", {"rateLimits": limits}:
                windows = filter(None, (limits.get("primary"), limits.get("secondary")))
                ends = [each["resetsAt"] for each in windows if each["usedPercent"] >= 100 and each.get("resetsAt")]
                self.resets_at = max(ends, default=None)
            case "error", {"willRetry": True, "error": {"message": text}}:
                self.show(text, "warning")
            case "turn.completed", {"usage": counts}:
                self.usage, self.has_ended = Usage.of_codex(counts, self.model), True
            case ("turn.failed", {"error": error}) | ("turn.completed", {"turn": {"error": dict(error)}}):
                self._failed(error)
            case "turn.completed", {"turn": {"status": status}}:
                self.has_ended, self.error = True, None if status == "completed" else f"Codex's turn was {status}"

    def _completed(self, item: Message) -> None:
        match item["type"].replace("_", "").lower():
            case "agentmessage":
                self.answer = str(item["text"])
                self.show(self.answer, "info")
            case "commandexecution" if item["status"] == "declined":
                self._denied(f"Shell: {item['command']}")
            case "commandexecution" if status := item.get("exitCode") or item.get("exit_code"):
                self.show(f"The command ended with status {status}.", "warning")
            case "filechange":
                edit = f"Edit: {', '.join(change['path'] for change in item['changes'])}"
                if item["status"] == "declined":
                    self._denied(edit)
                else:
                    self.show(edit, "info" if item["status"] == "completed" else "warning")
            case "mcptoolcall":
                self._called(item)
            case "websearch":
                self.show(f"Search: {item.get('query')}", "info")

    def _called(self, item: Message) -> None:
        arguments = item.get("arguments") or {}
        call, problem = describe_call(item["tool"], arguments), (item.get("error") or {}).get("message", "")
        if item["status"] == "completed":
            self.show(call, "info")
            if settles(item["tool"], arguments):
                self.denials = []
        elif any(words in problem for words in _NOT_ALLOWED):
            self._denied(call)
        else:
            self.show(f"{call} failed. {problem}", "warning")

    def _failed(self, error: Message) -> None:
        self.has_ended, self.error = True, str(error["message"])
        match error.get("codexErrorInfo"):
            case str(kind):
                self.obstacle = _OBSTACLES.get(kind)
            case dict(kinds):
                self.obstacle = next((OBSTACLES.get(each.get("httpStatusCode")) for each in kinds.values()), None)
