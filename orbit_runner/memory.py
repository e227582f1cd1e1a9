"""What this machine remembers of a thread: the runs of one agent for one task, or for one question and its answer.

It is kept here and not on the server, which therefore never names a path or a session to resume.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from orbit_coding.usage import Usage
from orbit_runner.journal import runner_folder, write_json


@dataclass
class Memory:
    path: Path
    thread: str
    session_id: str | None = None
    usage: Usage = field(default_factory=Usage)
    # The fields of a `Worktree`.
    worktree: dict[str, str] | None = None

    @classmethod
    def of(cls, home: Path, thread: str, *agent: str) -> Self:
        """`agent` is all that a session is tied to: the agent's name, kind and folder."""
        path = (
            runner_folder(home, "threads") / f"{hashlib.sha256(repr((thread, agent)).encode()).hexdigest()[:32]}.json"
        )
        return cls._read(path) or cls(path, thread)

    @classmethod
    def every(cls, home: Path) -> Iterator[Self]:
        return filter(None, map(cls._read, sorted(runner_folder(home, "threads").glob("*.json"))))

    @classmethod
    def _read(cls, path: Path) -> Self | None:
        with suppress(FileNotFoundError, ValueError, TypeError, KeyError):
            stored = json.loads(path.read_bytes())
            return cls(path, **stored | {"usage": Usage(**stored["usage"])})
        return None

    def save(self) -> None:
        write_json(self.path, {name: value for name, value in asdict(self).items() if name != "path"})
