"""One run, as its adapter sees it."""

import signal
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

from orbit_client import Orbit, Unreachable
from orbit_coding.usage import Usage
from orbit_runner.family import MARK
from orbit_runner.journal import Journal
from orbit_runner.link import Level, Link
from orbit_runner.memory import Memory
from orbit_runner.process import Process, without_orbits_variables
from orbit_runner.prompt import prompt_for
from orbit_runner.settings import AgentSettings
from orbit_wrapper.capture import Recording, Stderr

MAX_RECORDED_BYTES = 50_000_000
# Short, because a stop is noticed only between two waits.
_ASK_WAIT_SECONDS = 2


class Stopped(Exception):
    """The run is being ended. An adapter lets this rise."""


class _BoundedRecording(Recording):
    def feed(self, chunk: bytes) -> None:
        if chunk and self.printed >= MAX_RECORDED_BYTES:
            self.shortfall = self.shortfall or "that is the runner's limit"
        super().feed(chunk)


class Work:
    def __init__(self, agent: AgentSettings, journal: Journal, link: Link, memory: Memory, scratch: Path) -> None:
        self.agent = agent
        # The server's address, and the run's token: the only key that the agent may be given.
        self.url, self.token = link.orbit.api.url, link.orbit.api.key
        self.run_id: str = journal.start["run_id"]
        # Orbit's home folder, which the agent must be kept out of.
        self.home = journal.home
        # Where the agent works: its folder, or its worktree.
        self.folder = Path(agent.folder)
        # A private folder outside the home, which is removed after the run.
        self.scratch = scratch
        # The opening heartbeat's answer, with `task` (or None), `reason` and `prompt`.
        self.context: dict[str, Any] = {}
        # The keys of the agent's state to change if the run finishes.
        self.state: dict[str, Any] = {}
        self.files: dict[str, str] = {}
        self.stopping = threading.Event()
        self._journal, self._link, self._memory = journal, link, memory
        self._spent_before = memory.usage
        self._processes: list[tuple[Process, Stderr]] = []
        self._starting = threading.Lock()

    @property
    def orbit(self) -> Orbit:
        """A client with the run's token."""
        return self._link.orbit

    @property
    def session_id(self) -> str | None:
        """The session to resume, or the one that `note_session` was told of."""
        return self._memory.session_id

    @property
    def prompt(self) -> str:
        """All that a model needs, also in a fresh session. It is users' text: pass it on stdin, not as an argument."""
        return prompt_for(self.context, self.agent, resumed=self.session_id is not None)

    def start(
        self,
        command: Sequence[str],
        variables: Mapping[str, str | None] | None = None,
        *,
        stop_signal: int = signal.SIGTERM,
    ) -> Process:
        """One process at a time. Its stderr becomes events. None in `variables` removes one, even ORBIT_KEY.

        To end it, it is sent `stop_signal`, and has a few seconds in which its output is still read.
        """
        own = {"ORBIT_URL": self.url, "ORBIT_KEY": self.token, "ORBIT_RUN_ID": self.run_id, "PWD": str(self.folder)}
        own |= {"ORBIT_AGENT_ID": self._journal.start["agent_id"], MARK: self.run_id}
        merged = {**without_orbits_variables(), **self.agent.env, **own, **(variables or {})}
        environment = {name: value for name, value in merged.items() if value is not None}
        stderr = Stderr(self.recording(f"stderr{len(self._processes) or ''}"), self.event)
        with self._starting:
            if self.stopping.is_set():
                raise Stopped
            process = Process(command, self.folder, environment, self.run_id, stderr, self._warn, stop_signal)
            self._processes.append((process, stderr))
        return process

    def event(self, text: str, level: Level = "info") -> None:
        """A line on the run's live page. Long ones are cut, and so are too many."""
        self._link.event(text, level)

    def note_session(self, session_id: str) -> None:
        """Call it as soon as the client names its session, so that even a run that is cut short can be resumed."""
        if session_id != self.session_id:
            self._memory.session_id = session_id
            self._memory.save()

    def note_usage(self, usage: Usage) -> None:
        """The totals of the whole session, as the clients report them after a resume. The run is charged the rest."""
        self._memory.usage = usage
        self._memory.save()
        self._link.report_usage(usage.minus(self._spent_before))

    @property
    def spent_before(self) -> Usage:
        """The session's totals when this run began."""
        return self._spent_before

    def ask(self, question: str, options: Sequence[str] = (), draft: str | None = None) -> dict[str, Any]:
        """Wait for the owner, and return what `orbit_ask` does: `status`, `option`, `text`, `draft` and `edited`.

        Raises `Stopped` if the run ends first, as at its timeout. The ask then stays, and its answer resumes the task.
        """
        asking = {"question": question, "options": list(options) or None, "draft": draft, "request_id": uuid4().hex}
        while not self.stopping.is_set() and not all(process.has_exited for process, _ in self._processes):
            try:
                answer: dict[str, Any] = self.orbit.call("ask", wait_seconds=_ASK_WAIT_SECONDS, **asking)
            except Unreachable:
                self.stopping.wait(_ASK_WAIT_SECONDS)
                continue
            if answer["status"] != "pending":
                return answer
            asking = {"id": answer["id"]}
        raise Stopped

    def recording(self, stream: str) -> Recording:
        return _BoundedRecording(self._journal.folder / stream, f"{self.run_id}-{stream}".replace("_", "-"))

    def attach(self, recording: Recording) -> None:
        """Store it as a file of the run."""
        self.files[recording.ref] = recording.path.name

    def forget_session(self) -> None:
        self._memory.session_id, self._memory.usage, self._spent_before = None, Usage(), Usage()
        self._memory.save()

    def stop(self) -> None:
        with self._starting:
            self.stopping.set()
        for process, _ in self._processes:
            process.end()

    @property
    def was_cut_short(self) -> bool:
        return any(process.was_ended for process, _ in self._processes)

    def end_processes(self) -> None:
        """Whatever the adapter has left running."""
        for process, stderr in self._processes:
            process.end()
            process.wait()
            if stderr.needs_file:
                self.attach(stderr.recording)

    def _warn(self, text: str) -> None:
        self.event(text, "warning")
