"""The runner itself: it waits on Orbit for work and stops, starts a worker for each run, and sends their reports."""

import json
import re
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from itertools import count
from pathlib import Path
from typing import Any

from orbit_client import Orbit, OrbitError, Refused
from orbit_runner.connection import greeting, only_runner_in, runner_id_of
from orbit_runner.journal import Journal, holding
from orbit_runner.memory import Memory
from orbit_runner.process import without_orbits_variables
from orbit_runner.settings import RunnerSettings
from orbit_runner.worker import clean_up_after
from orbit_runner.worktrees import Worktree
from orbit_wrapper.terminal import complain

_RETRY_SECONDS = 1.0
_TIDY_SECONDS = 600
_TIDY_BATCH = 500
# Above the server's longest wait.
_WAIT_TIMEOUT_SECONDS = 35
_HOPELESS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.CONFLICT, HTTPStatus.UNPROCESSABLE_ENTITY)
# It becomes the name of a folder and part of a branch's.
_RUN_ID = re.compile(r"run_[0-9a-z]{8,40}")


@dataclass
class _Run:
    journal: Journal
    # The folder that it keeps others out of.
    folder: Path | None = None
    worker: "subprocess.Popen[bytes] | None" = None
    stopping: bool = False
    # False once only its report is left to send.
    has_processes: bool = True
    thread: threading.Thread = field(init=False)

    def tell(self, line: str) -> None:
        if self.worker and self.worker.stdin:
            with suppress(OSError, ValueError):
                self.worker.stdin.write(f"{line}\n".encode())

    def stop(self, why: str) -> None:
        self.stopping = True
        self.tell(why)


class Runner:
    def __init__(self, home: Path, settings: RunnerSettings, connect: Callable[[], Orbit]) -> None:
        self._home, self._settings, self._connect = home, settings, connect
        self._orbit = connect()
        self._who = {"runner_id": runner_id_of(home), "instance": secrets.token_hex(8)}
        # Only the main thread changes this.
        self._runs: dict[str, _Run] = {}
        self._closing = threading.Event()
        self._tidy_at = 0.0

    def serve(self) -> None:
        """Until KeyboardInterrupt, or a refusal that waiting would not cure."""
        with only_runner_in(self._home), ExitStack() as stack:
            stack.callback(self._shut_down)
            for journal in Journal.unfinished(self._home):
                self._follow(_Run(journal))
            self._keep_connected()

    def _keep_connected(self) -> None:
        trouble = None
        while True:
            try:
                for note in self._orbit.api.post("/runner/hello", **self._who, **greeting(self._settings))["notes"]:
                    complain(note)
                complain(f"The runner is waiting at {self._orbit.api.url}, for {', '.join(self._settings.agents)}.")
                trouble = None
                while True:
                    self._take_a_turn()
            except OrbitError as error:
                if isinstance(error, Refused) and error.status in _HOPELESS:
                    raise
                if trouble != str(error):
                    complain(f"{error} The runner keeps trying.")
                trouble = str(error)
            time.sleep(_RETRY_SECONDS)
            # The server of this home may come back on another port.
            if (orbit := self._connect()).api.url != self._orbit.api.url:
                self._orbit = orbit
            else:
                orbit.close()

    def _take_a_turn(self) -> None:
        api = self._orbit.api
        if over := [run_id for run_id, run in self._runs.items() if not run.thread.is_alive()]:
            self._runs, self._tidy_at = {key: run for key, run in self._runs.items() if key not in over}, 0
        stopping = [run_id for run_id, run in self._runs.items() if run.stopping]
        waiting = {"free": self._free(), "running": list(self._runs), "stopping": stopping}
        # Tidying is done only when Orbit has said that there is nothing to start.
        tidy = time.time() >= self._tidy_at
        body = self._who | waiting | {"wait": not tidy}
        news = api.json("POST", "/runner/wait", body=body, timeout=_WAIT_TIMEOUT_SECONDS)
        for run_id, why in news["stops"].items():
            self._runs[run_id].stop(why)
        for run_id in news["over"]:
            self._runs[run_id].stop("Orbit had ended the run")
            self._runs[run_id].thread.join(_RETRY_SECONDS)
        for run_id in news["unknown"]:
            # The reply that opened it was lost.
            self._end_unstarted(run_id, "stopped", "The runner never started it")
        if news["work"]:
            if start := api.post("/runner/start", **self._who, free=self._free())["start"]:
                try:
                    self._start(start)
                except OSError as error:
                    self._end_unstarted(start["run_id"], "failed", f"The runner could not start it: {error}")
        elif tidy:
            self._tidy()

    def _end_unstarted(self, run_id: str, ending: str, why: str) -> None:
        self._orbit.api.post(f"/runner/runs/{run_id}/end", runner_id=self._who["runner_id"], ending=ending, summary=why)

    def _free(self) -> list[str]:
        """The agents for which a process could start now. A run from before a restart may still be in any folder."""
        at_work = [run for run in self._runs.values() if run.has_processes]
        if len(at_work) >= self._settings.max_parallel or not all(run.worker for run in at_work):
            return []
        taken = {run.folder for run in at_work}
        agents = self._settings.agents.values()
        return [agent.name for agent in agents if agent.worktree or Path(agent.folder).resolve() not in taken]

    def _start(self, start: dict[str, Any]) -> None:
        if start["name"] not in self._free() or not _RUN_ID.fullmatch(start["run_id"]):
            raise OrbitError("Orbit offered a run that this runner did not ask for.")
        agent = self._settings.agents[start["name"]]
        scratch = tempfile.mkdtemp(prefix="orbit-run-")
        run = _Run(Journal.begin(self._home, start | {"settings": asdict(agent), "scratch": scratch}))
        run.folder = None if agent.worktree else Path(agent.folder).resolve()
        # -P keeps the current folder, which an agent may write in, out of the search for modules.
        command = [sys.executable, "-P", "-m", "orbit_runner.worker"]
        run.worker = subprocess.Popen(
            command, stdin=subprocess.PIPE, bufsize=0, env=without_orbits_variables(), start_new_session=True
        )
        self._follow(run)
        where = {"home": str(self._home), "url": self._orbit.api.url, "key": self._orbit.api.key}
        run.tell(json.dumps(where | {"run_id": start["run_id"], "runner_id": self._who["runner_id"]}))
        complain(f"Started {agent.name} ({start['reason'].replace('_', ' ')}): {start['run_id']}")

    def _follow(self, run: _Run) -> None:
        run.thread = threading.Thread(target=self._see_through, args=(run,))
        self._runs[run.journal.run_id] = run
        run.thread.start()

    def _see_through(self, run: _Run) -> None:
        if run.worker and run.worker.stdin:
            run.worker.wait()
            run.worker.stdin.close()
        # The worker of a runner that died holds the folder until it has ended its agent, and may remove it.
        with suppress(FileNotFoundError), holding(run.journal.folder, wait=True):
            clean_up_after(run.journal)
            report = run.journal.report
            complain(f"Ended {run.journal.run_id}: {report.get('summary') or report['ending']}")
            run.has_processes = False
            self._deliver(run.journal)

    def _deliver(self, journal: Journal) -> None:
        for attempt in count(1):
            try:
                journal.deliver(self._orbit, self._who["runner_id"])
                return
            except OrbitError as error:
                if attempt == 1:
                    complain(f"The report of {journal.run_id} is kept until Orbit takes it. {error}")
                if self._closing.wait(min(attempt, 5) * _RETRY_SECONDS):
                    return

    def _tidy(self) -> None:
        """Forget the threads that are over, and remove their worktrees if that loses nothing."""
        self._tidy_at = time.time() + _TIDY_SECONDS
        memories = list(Memory.every(self._home))
        for at in range(0, len(memories), _TIDY_BATCH):
            batch = memories[at : at + _TIDY_BATCH]
            over = self._orbit.api.post("/runner/finished", threads=[each.thread for each in batch])["threads"]
            for memory in batch:
                if memory.thread in over and (not memory.worktree or Worktree(**memory.worktree).remove_if_merged()):
                    memory.path.unlink()

    def _shut_down(self) -> None:
        self._closing.set()
        for run in self._runs.values():
            run.stop("The runner was shut down")
        for run in self._runs.values():
            run.thread.join()
        with suppress(OrbitError):
            self._orbit.api.json("POST", "/runner/bye", body=self._who, timeout=2)
        self._orbit.close()
