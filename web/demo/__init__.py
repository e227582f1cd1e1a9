"""The sample workspace of `orbit demo`.

The agents are `scout`, `pipeline`, `bookkeeper`, `support`, `writer`, `reviewer`, `uptime`, `coder` and
`chief-of-staff`, and the projects `launch`, `sales`, `finance`, `support`, `platform` and `importer`.
Sample data names no people.
"""

import json
from datetime import datetime, timedelta
from typing import Any

from app.access.service import authenticate
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.times import system_clock
from app.core.tools.invoke import call_tool
from app.core.tools.registry import Tool


class DemoClock:
    """The real time, less `behind` while the past is being filled in."""

    def __init__(self) -> None:
        self.behind = timedelta()

    def __call__(self) -> datetime:
        return system_clock() - self.behind


class Demo:
    def __init__(self, runtime: Runtime, clock: DemoClock) -> None:
        self.runtime = runtime
        self._clock = clock
        with runtime.database.read() as session:
            self._by = authenticate(session, (runtime.settings.home / "agent.key").read_text())
            self.owner = Owner(authenticate(session, (runtime.settings.home / "owner.key").read_text()).key_id)

    def ago(self, **interval: float) -> None:
        """Set the clock to this long before now: `demo.ago(hours=3)`."""
        self._clock.behind = timedelta(**interval)

    def at(self, moment: datetime) -> None:
        self._clock.behind = system_clock() - moment

    def wait(self, seconds: float) -> None:
        self._clock.behind = max(timedelta(), self._clock.behind - timedelta(seconds=seconds))

    def call(self, agent_id: str, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """Call a tool as an agent: `demo.call("scout", "result", content="…")`."""
        wanted = self.runtime.wiring.of(Tool)[tool]
        _, answer = call_tool(self.runtime, wanted, self._by, {"agent_id": agent_id} | arguments)
        result: dict[str, Any] = json.loads(answer.json)
        return result
