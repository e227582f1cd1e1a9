"""What both clients' output comes to: a few lines to show, and at the end an answer, a failure and the usage."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Literal

from orbit_coding.usage import Usage

Message = Mapping[str, Any]
Level = Literal["info", "warning", "error"]
Obstacle = Literal["usage_limit", "lapsed_sign_in"]
Show = Callable[[str, Level], None]

OBSTACLES: dict[int | None, Obstacle] = {401: "lapsed_sign_in", 402: "usage_limit", 429: "usage_limit"}
# What reading raises for a message of a shape that no known version has.
MISSHAPEN = (AttributeError, KeyError, TypeError, ValueError)
_TELLING_ARGUMENTS = ("command", "file_path", "notebook_path", "url", "query", "pattern", "question", "title")
_MOST_DENIALS = 5


class Output(ABC):
    """One session's output, read a message at a time."""

    def __init__(self, show: Show = lambda _line, _level: None) -> None:
        self.show = show
        self.session_id: str | None = None
        self.answer: str | None = None
        # The totals of the whole session, with what it used before it was resumed.
        self.usage = Usage()
        self.has_ended = False
        self.error: str | None = None
        # Why no other attempt would do better for now, and until when, in seconds since 1970.
        self.obstacle: Obstacle | None = None
        self.resets_at: float | None = None
        # What the agent was not allowed to do.
        self.denials: list[str] = []

    @abstractmethod
    def read(self, message: Message) -> None: ...

    @property
    def failure(self) -> str | None:
        """Both clients exit with 0 after some of these."""
        if self.error:
            return self.error
        if not self.has_ended:
            return "The session ended before its answer"
        return f"A tool was denied: {'; '.join(self.denials)}" if self.denials else None

    def _denied(self, what: str) -> None:
        self.show(f"Denied: {what}", "warning")
        self.denials = [*self.denials, what[:200]][-_MOST_DENIALS:]


def settles(tool: str, arguments: Message) -> bool:
    """An agent that settles its task or asks the owner after a denial has said itself how things stand."""
    return tool.endswith("orbit_ask") or (tool.endswith("orbit_task_update") and bool(arguments.get("status")))


def describe_call(tool: str, arguments: Message) -> str:
    """One line, without the contents of files."""
    about = next((arguments[name] for name in _TELLING_ARGUMENTS if arguments.get(name)), "")
    name = tool.removeprefix("mcp__orbit__")
    return f"{name}: {about if isinstance(about, str) else json.dumps(about)}" if about else name
