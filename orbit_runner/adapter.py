"""What the runner needs to know of one kind of agent. `kinds.py` lists the adapters."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Literal

from orbit_runner.settings import AgentSettings, Check
from orbit_runner.work import Work

Ending = Literal[
    "finished",
    # The run fails, and its task loses one of its attempts.
    "failed",
    # The run and its task fail. Another attempt would spend the same again.
    "over_max_usd",
    # With these two the owner is told once, the agent is left alone for a while, and no attempt is used up.
    "usage_limit",
    "lapsed_sign_in",
    # Orbit asked for it, or the runner is shutting down. Only the worker gives this.
    "stopped",
]


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    # The run's summary: why it failed, or else optional.
    summary: str = ""
    # Filed as the run's result. A finished run finishes its task with it.
    answer: str | None = None
    # When a usage limit ends, if the client says so.
    resets_at: datetime | None = None


class CannotResume(Exception):
    """The client no longer has `work.session_id`. The adapter is run once more, with no session."""


class Adapter(ABC):
    """A run has a process of its own, so `run` may block. Timeouts, stops and child processes are not its concern."""

    # The program that `orbit runner init` looks for on the PATH, if the kind has one.
    program: ClassVar[str | None] = None
    # The kind's own keys in runner.toml. Their checked values are in `agent.options`.
    settings: ClassVar[Mapping[str, Check]] = {}
    # Those of them that `orbit runner init` writes.
    first_settings: ClassVar[Mapping[str, Any]] = {}

    @abstractmethod
    def mistakes(self, agent: AgentSettings) -> Mapping[str, str]:
        """Why the agent cannot start: a sentence for each key at fault, `kind` if there is none. Must be quick."""

    def diagnose(self, agent: AgentSettings) -> list[str]:
        """Further problems, for `orbit runner check` alone. This may run the program, as to see if it is signed in."""
        return []

    @abstractmethod
    def run(self, work: Work) -> Outcome:
        """After a stop the process's output just ends. Whatever is returned then counts only for its `answer`."""
