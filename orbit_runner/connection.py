"""How the runner reaches Orbit, and what it says of itself."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from orbit_client import Orbit, OrbitError
from orbit_client.local import default_key
from orbit_client.private_files import replacing
from orbit_runner.journal import holding, runner_folder
from orbit_runner.settings import RunnerSettings

_TOLD = ("name", "kind", "project", "schedule", "timezone", "accept_from", "max_usd")


def connect() -> Orbit:
    """With `ORBIT_KEY`, or else `runner.key`. The caller does the retrying."""
    return Orbit(key=default_key("runner.key"), timeout=30, retry_seconds=0)


@contextmanager
def only_runner_in(home: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(holding(runner_folder(home), wait=False))
        except BlockingIOError:
            raise OrbitError(f"Another runner is already using {home}. Stop it first.") from None
        yield


def runner_id_of(home: Path) -> str:
    path = runner_folder(home) / "id"
    if not (path.exists() and path.read_text().strip()):
        with replacing(path) as file:
            file.write(f"rnr_{secrets.token_hex(10)}".encode())
    return path.read_text().strip()


def greeting(settings: RunnerSettings) -> dict[str, Any]:
    """Commands, folders and variables stay on this machine."""
    agents = [
        {name: getattr(agent, name) for name in _TOLD} | {"model": agent.options.get("model")}
        for agent in settings.agents.values()
    ]
    return {"name": settings.name, "max_parallel": settings.max_parallel, "agents": agents}
