"""What a request shows while it works."""

from collections.abc import Callable
from dataclasses import dataclass

from mac_protocol.outcomes import Outcome


@dataclass(frozen=True)
class Text:
    """The next piece of what the model writes. What comes before a `Step` is a remark, and not the answer."""

    text: str


@dataclass(frozen=True)
class Step:
    """A tool call: once as it starts, and again with its outcome."""

    call_id: str
    tool: str
    outcome: Outcome | None = None

    @property
    def status(self) -> str:
        return self.outcome.status if self.outcome else "running"


Watch = Callable[[Text | Step], None]  # Calls that run side by side report from threads of their own.


def unwatched(_: Text | Step) -> None:
    pass
