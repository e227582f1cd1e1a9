"""Finding the clients' JSON in the stdout of any command, which may be a script that runs them several times."""

import json
from contextlib import suppress
from functools import reduce

from orbit_coding.claude_output import ClaudeOutput
from orbit_coding.codex_output import CodexOutput
from orbit_coding.output import MISSHAPEN, Message
from orbit_coding.transcripts import before_claude_resumed, last_codex_turn
from orbit_coding.usage import Usage

_MAX_LINE_BYTES = 16_000_000
# Of the lines that are not a client's. A command that has printed this many bytes of them is left alone.
_MAX_OTHER_BYTES = 500_000
_MAX_TEXT_CHARS = 900_000


class Sessions:
    """True once a client's output has been seen."""

    def __init__(self) -> None:
        self._current: ClaudeOutput | CodexOutput | None = None
        self._unread, self._other_bytes = bytearray(), 0
        self._is_skipping = False
        # The answers, and between them the command's own lines.
        self._parts: list[str] = []
        self._usages: list[Usage] = []
        self._failure: str | None = None

    def __bool__(self) -> bool:
        return bool(self._current or self._usages)

    @property
    def usage(self) -> Usage:
        return reduce(Usage.plus, self._usages, Usage())

    @property
    def is_whole(self) -> bool:
        """Whether `text` can stand in for the output."""
        return self._other_bytes <= _MAX_OTHER_BYTES and sum(map(len, self._parts)) <= _MAX_TEXT_CHARS

    @property
    def text(self) -> str | None:
        return "\n".join(self._parts).strip() or None

    def outcome(self) -> dict[str, str]:
        """As the arguments of a closing heartbeat."""
        return {"status": "failed", "summary": self._failure} if self._failure else {}

    def feed(self, chunk: bytes) -> None:
        if self._other_bytes > _MAX_OTHER_BYTES and not self:
            return
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            if not self._is_skipping:
                self._line(bytes(self._unread + end))
            self._unread, self._is_skipping = bytearray(), False
        if not self._is_skipping:
            self._unread += rest
            if len(self._unread) > _MAX_LINE_BYTES:
                self._other_bytes += 0 if self._current else len(self._unread)
                self._unread, self._is_skipping = bytearray(), True

    def finish(self) -> None:
        self.feed(b"\n")
        self._close()

    def _line(self, line: bytes) -> None:
        messages: list[Message] = []
        if line.startswith((b"{", b"[{")) and (self._current or b'"session_id"' in line or b'"thread_id"' in line):
            with suppress(ValueError, RecursionError):
                parsed = json.loads(line.decode(errors="replace"))
                # With --verbose, `--output-format json` is the whole stream as one list.
                messages = parsed if isinstance(parsed, list) else [parsed]
        if not (messages and isinstance(messages[0], dict) and self._belongs_to_a_client(messages[0])):
            if self._current and self._current.has_ended:
                self._close()
            self._other_bytes += len(line) + 1
            if self._other_bytes <= _MAX_OTHER_BYTES:
                self._parts.append(line.decode(errors="replace").replace("\0", ""))
        elif self._current:
            for message in messages:
                with suppress(*MISSHAPEN):
                    self._current.read(message)

    def _belongs_to_a_client(self, message: Message) -> bool:
        current = self._current
        if isinstance(current, ClaudeOutput) and message.get("session_id", "") == current.session_id:
            return True
        for kind in (ClaudeOutput, CodexOutput):
            if kind.begins_with(message):
                self._close()
                self._current = kind()
                self._current.session_id = message.get("session_id")
                return True
        return current is not None and not current.has_ended and "type" in message

    def _close(self) -> None:
        session, self._current = self._current, None
        if session is None:
            return
        self._usages.append(_own_usage(session))
        self._parts += filter(None, [session.answer])
        # A script may try again, so the last session counts.
        self._failure = session.failure


def _own_usage(session: ClaudeOutput | CodexOutput) -> Usage:
    """Without what the session had used before it was resumed."""
    session_id, total = str(session.session_id), session.usage
    if isinstance(session, CodexOutput):
        return (last_codex_turn(session_id) or total) if total.tokens else Usage()
    if not session.has_called_the_model:
        return Usage()
    return session.own_usage or total.minus(before_claude_resumed(session_id, total))
