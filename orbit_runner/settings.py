"""What `runner.toml` says, and the checks of single values. A check raises ValueError with what the value must be."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Check = Callable[[Any], Any]


@dataclass(frozen=True)
class AgentSettings:
    name: str
    kind: str
    # Absolute.
    folder: str
    project: str | None = None
    worktree: bool = False
    # The folder that holds the worktrees. Default: beside the repository.
    worktrees: str | None = None
    schedule: str | None = None
    timezone: str | None = None
    prompt: str | None = None
    accept_from: list[str] = field(default_factory=lambda: ["owner"])
    max_usd: float | None = None
    timeout_seconds: float = 1800
    env: dict[str, str] = field(default_factory=dict)
    # The settings that only its kind has: those of `Adapter.settings` that the file gives. They must be JSON values.
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class RunnerSettings:
    name: str
    max_parallel: int
    agents: dict[str, AgentSettings]


def text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError("must be a text in quotes, and not empty")
    return value


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false, without quotes")
    return value


def amount(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise ValueError("must be a number above 0, without quotes")
    return value


def count(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise ValueError("must be a whole number above 0, without quotes")
    return value


def texts(value: Any) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(each, str) and "\0" not in each for each in value):
        raise ValueError('must be a list of texts, such as ["one", "two"]')
    return value


def one_of(*choices: str) -> Check:
    def check(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"must be one of: {', '.join(choices)}")
        return str(value)

    return check


def path(value: Any) -> str:
    """A relative one is refused, because a service starts in another folder than a shell does."""
    expanded = Path(os.path.expanduser(text(value)))
    if not expanded.is_absolute():
        raise ValueError("must start with / or ~/")
    return str(expanded)
