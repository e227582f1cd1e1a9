"""An interactive session's run. Its file carries it from hook to hook, and is its spooled report once it has ended."""

import json
import os
import threading
from contextlib import closing
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from orbit_coding import SESSION_PREFIX
from orbit_coding.briefing import briefing
from orbit_coding.usage import Usage

ENDED = ".ended"
# Set once Orbit has answered this process.
orbit_is_up = threading.Event()

# Leaves room for headings in what a hook may add.
_CONTEXT_CHARS = 8_000
_MAX_CONTEXT_CHARS = 200_000
_MAX_CONVERSATION_CHARS = 200_000
_PAUSED = "The owner has paused the agent {} in Orbit, so this session is not recorded and Orbit's writing tools fail."
_UNHEARD = "The session ended before all its messages had reached it, so they stay pending"


class Refused(Exception):
    def __init__(self, status: int, problem: dict[str, Any]) -> None:
        super().__init__(problem["detail"])
        self.status, self.code = status, problem["code"]


def now() -> str:
    return datetime.now().astimezone().isoformat()


def new_run_id() -> str:
    return f"{SESSION_PREFIX}{os.urandom(6).hex()}"


@dataclass
class Session:
    url: str
    key: str
    client: str
    agent_id: str
    project: str | None
    task: str
    run_id: str
    started_at: str
    # The fields of a `Usage`: the session's totals before this run, and what this run has used.
    used_before: dict[str, Any]
    used: dict[str, Any] = field(default_factory=dict)
    is_open: bool = False
    is_turned_away: bool = False
    checked_at: float = 0
    prompts: int = 0
    told: list[str] = field(default_factory=list)
    # Orbit gives a message again until the run closes, and those that were told must not crowd out a new one.
    told_chars: int = 0
    # Closing with `idle` acknowledges every message that Orbit has handed out, even if it never arrived.
    may_have_missed: bool = False
    # None unless the owner has opted in.
    conversation: str | None = None
    ended_at: str | None = None
    # The transcript and its size, if Claude Code had yet to write its totals there when the session ended.
    totals_due: tuple[str, int] | None = None

    @classmethod
    def read(cls, path: Path) -> "Session | None":
        try:
            return cls(**json.loads(path.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def save(self, path: Path) -> None:
        # Not `private_files.replacing`: a hook has no time to import `orbit_client`, or to sync at every tool call.
        draft = path.with_suffix(".draft")
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            json.dump(asdict(self), file)
            if self.ended_at:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)

    def count(self, totals: Usage) -> None:
        if totals.tokens and totals != (before := Usage(**self.used_before)):
            self.used = asdict(totals.minus(before))

    def note(self, speaker: str, text: str | None) -> None:
        if text and self.conversation is not None and len(self.conversation) < _MAX_CONVERSATION_CHARS:
            self.conversation += f"## {speaker}\n\n{text}\n\n"
            if len(self.conversation) >= _MAX_CONVERSATION_CHARS:
                self.conversation = f"{self.conversation[:_MAX_CONVERSATION_CHARS]}\n\n[The rest was not kept.]"

    def keep_alive(self) -> str:
        """Opens the run if need be. Returns what the model must be told, if anything."""
        try:
            is_running = self._open()
        except Refused as refusal:
            if refusal.code != "run_closed":
                raise
            # The model or the owner has closed it, and the session goes on in a new one.
            self.used_before = asdict(Usage(**self.used_before).plus(Usage(**self.used)))
            self.run_id, self.started_at, self.is_open = new_run_id(), now(), False
            self.used, self.told, self.told_chars, self.may_have_missed = {}, [], 0, False
            is_running = self._open()
        was_turned_away, self.is_turned_away = self.is_turned_away, not is_running
        return _PAUSED.format(self.agent_id) if self.is_turned_away and not was_turned_away else ""

    def news(self) -> str:
        most = min(_CONTEXT_CHARS + self.told_chars, _MAX_CONTEXT_CHARS)
        context = self._call("heartbeat", status="running", max_chars=most)
        if context["paused"]:
            return ""
        text, self.may_have_missed = briefing(context, self.agent_id, self.told)
        self.told_chars = len(json.dumps([context["pending_messages"], context["answers"]], ensure_ascii=False))
        return text

    def close(self, *, late: bool) -> bool:
        """False if it has to wait, because the agent is paused. Every step can be repeated."""
        try:
            if (late or not self.is_open) and not self._open(ended_at=self.ended_at):
                return False
        except Refused as refusal:
            if refusal.code != "run_closed":
                raise
        if self.conversation:
            entry = {"title": self.task, "content": self.conversation, "trust": "exploratory", "tags": ["session"]}
            self._call("result", request_id=f"{self.run_id}-conversation", **entry)
        summary = f"A session of {self.prompts} prompt{'s' * (self.prompts != 1)}"
        status, summary = ("failed", _UNHEARD) if self.may_have_missed else ("idle", summary)
        self._call("heartbeat", status=status, summary=summary, **Usage(**self.used).as_arguments())
        return True

    def _open(self, **more: Any) -> bool:
        if not self.is_open:
            more |= {"project": self.project, "task": self.task, "surface": self.client, "started_at": self.started_at}
        usage = Usage(**self.used).as_arguments()
        is_running = self._call("heartbeat", status="running", deliver="none", **more, **usage)["status"] == "running"
        self.is_open = self.is_open or is_running
        return bool(is_running)

    def _call(self, tool: str, **arguments: Any) -> Any:
        # Imported only by a hook that calls Orbit. `orbit_client` takes longer to import than a hook may.
        import http.client

        address = urlsplit(self.url)
        kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
        given = {name: value for name, value in arguments.items() if value is not None}
        body = json.dumps({"agent_id": self.agent_id, "run_id": self.run_id, **given})
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        with closing(kind(address.netloc)) as connection:
            connection.request("POST", f"{address.path}/api/v1/tools/{tool}", body, headers)
            response = connection.getresponse()
            answer = json.load(response)
        orbit_is_up.set()
        if response.status != 200:
            raise Refused(response.status, answer)
        return answer
