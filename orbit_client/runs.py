"""One run of an agent, from its opening heartbeat to its closing one."""

import threading
from contextlib import suppress
from copy import deepcopy
from types import TracebackType
from typing import Any, Self

from orbit_client import arguments, results
from orbit_client.api import Api, log
from orbit_client.errors import OrbitError, Paused, Refused
from orbit_client.state import changes_between
from orbit_client.tools import Tools, new_run_id
from orbit_client.wrapper import BAD_VALUE, USAGE, WrapperRun

KEEP_ALIVE_SECONDS = 30.0
# Orbit refuses a summary of twice this, which would leave a failed run open. The exception itself comes out whole.
MAX_CAUSE_CHARS = 100_000


class Run(Tools):
    """Every tool, called as this agent in this run.

    Set `summary`, `cost_usd`, `model` and the counts of tokens at any time: they go out with the next heartbeat.
    `paused` turns true if the owner pauses the agent while it runs.

    `state` is what earlier runs kept. Changes to it are saved when the run ends well, or by `save_state`.
    """

    context: results.Context

    def __init__(
        self, api: Api, agent_id: str | None, opening: arguments.Opening, keep_alive_seconds: float = KEEP_ALIVE_SECONDS
    ) -> None:
        named = opening.get("run_id")
        self.id = new_run_id() if named is None else named
        super().__init__(api, agent_id, named)
        self.summary: str | None = None
        self.cost_usd: float | None = None
        self.model: str | None = None
        self.tokens: int | None = None
        self.input_tokens: int | None = None
        self.cached_tokens: int | None = None
        self.cache_write_tokens: int | None = None
        self.output_tokens: int | None = None
        self.state: dict[str, Any] = {}
        self._saved_state: dict[str, Any] = {}
        self.paused = False
        self.closed: results.Closed | None = None
        self._opening, self._keep_alive_seconds = opening, keep_alive_seconds
        self._ending = threading.Event()
        self._keeper = threading.Thread(target=self._keep_alive, name="orbit-keep-alive", daemon=True)

    def __enter__(self) -> Self:
        self.context = self.heartbeat("running", **self._opening)
        self.paused = self.context["paused"]
        if self.paused:
            raise Paused(f"The owner has paused {self.agent_id or 'this agent'}, so no run was opened.")
        self.id = self._run_id = self.context["run_id"] or self.id
        # A server of release 1.0 has no state.
        self._saved_state = self.context.get("state", {})
        self.state = deepcopy(self._saved_state)
        if self.agent_id is None and (wrapper := WrapperRun.around(self.api, None)):
            self.agent_id = wrapper.agent_id
        self._keeper.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None or (isinstance(error, SystemExit) and not error.code):
            self.close()
            return
        try:
            cause = f"{type(error).__name__}: {error}".removesuffix(": ")
            self.close(cause if len(cause) <= MAX_CAUSE_CHARS else f"{cause[:MAX_CAUSE_CHARS]} [cut]", failed=True)
        except OrbitError as closing_error:
            # The caller's own exception is the one that must come out.
            log.warning("Could not close the run as failed: %s", closing_error)

    def close(self, summary: str | None = None, *, failed: bool = False) -> results.Closed:
        """End the run now. Leaving the `with` block then changes nothing."""
        self._ending.set()
        self._keeper.join()
        if self.closed:
            return self.closed
        changes = {} if failed else changes_between(self._saved_state, self.state)
        try:
            self.closed = self.heartbeat(
                "failed" if failed else "idle",
                summary=summary or self.summary,
                state=changes or None,
                **self._usage(),
            )
        except Refused as refusal:
            if changes and refusal.status in BAD_VALUE:
                self.close(f"The state was not saved. {refusal.detail}", failed=True)
            raise
        return self.closed

    def save_state(self) -> None:
        """Save `state` now, so that it is kept even if the run fails later."""
        state = deepcopy(self.state)
        if changes := changes_between(self._saved_state, state):
            if self.heartbeat("running", deliver="none", state=changes)["status"] == "paused":
                raise Paused("The state was not saved, because the agent is paused and its run has gone silent.")
            self._saved_state = state

    def _usage(self) -> dict[str, Any]:
        return {name: value for name in USAGE if (value := getattr(self, name)) is not None}

    def _next_run_id(self) -> str:
        return self.id

    def _keep_alive(self) -> None:
        while not self._ending.wait(self._keep_alive_seconds):
            beat = {"status": "running", "agent_id": self.agent_id, "run_id": self.id, "deliver": "none"}
            totals = self._usage()
            # The next beat is the retry, so that closing never waits long for this thread.
            with suppress(OrbitError):
                answer = self.api.json("POST", "/tools/heartbeat", body=beat | totals, retry_seconds=0, timeout=10)
                self.paused = answer["paused"]
