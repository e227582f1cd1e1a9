"""The process that carries out one run: `python -m orbit_runner.worker`.

The runner writes one line of JSON to its stdin, and later perhaps a line that says why to stop. If stdin ends, the
runner has died, and the worker ends the agent at once. So no agent ever runs with nobody to watch it.
"""

import json
import os
import shutil
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from orbit_client import Orbit, OrbitError, Unreachable
from orbit_runner.adapter import CannotResume, Ending, Outcome
from orbit_runner.family import adopt_orphans, end_family
from orbit_runner.journal import Journal, holding
from orbit_runner.kinds import KINDS
from orbit_runner.link import Link
from orbit_runner.memory import Memory
from orbit_runner.settings import AgentSettings
from orbit_runner.work import Stopped, Work
from orbit_runner.worktrees import GitError, Worktree
from orbit_wrapper.capture import MAX_LINE_CHARS, MAX_RESULT_BYTES

RUNNER_DIED = "The runner ended unexpectedly"
_CUT = "\n\n[The answer was cut here.]"


class Worker:
    def __init__(self, journal: Journal, url: str) -> None:
        start = journal.start
        self._journal, self._agent = journal, AgentSettings(**start["settings"])
        self._link = Link(
            Orbit(url, start["token"], timeout=15, retry_seconds=0), journal.run_id, start["lease_seconds"]
        )
        self._memory = Memory.of(journal.home, start["thread"], self._agent.name, self._agent.kind, self._agent.folder)
        self._work = Work(self._agent, journal, self._link, self._memory, Path(start["scratch"]))
        self._worktree: Worktree | None = None
        self._stopped: Outcome | None = None
        self.is_orphan = False

    def stop(self, why: str, ending: Ending = "stopped") -> None:
        self._stopped = self._stopped or Outcome(ending, why)
        self._work.stop()

    def listen(self) -> None:
        # Not through `sys.stdin`, whose lock a waiting thread would still hold when the interpreter ends.
        while said := os.read(0, 4096):
            self.stop(said.decode(errors="replace").partition("\n")[0])
        self.is_orphan = True
        self.stop(RUNNER_DIED, "failed")

    def run(self) -> None:
        self._link.open(self.stop)
        with ExitStack() as stack:
            outcome = self._attempt(stack)
            # A program may exit with 0 when it is asked to end, which is no success. One that had exited by then is.
            stopped = self._stopped if self._work.was_cut_short or outcome.ending == "failed" else None
            self._work.end_processes()
        outcome = replace(stopped, answer=outcome.answer) if stopped else outcome
        report = self._report(outcome)
        self._link.orbit.close()
        # First without the branch, since git may take long.
        self._journal.keep(report)
        if self._worktree:
            self._journal.keep(report | self._hand_in(self._worktree, report))

    def _attempt(self, stack: ExitStack) -> Outcome:
        adapter, seconds = KINDS[self._agent.kind], self._agent.timeout_seconds
        try:
            self._take_folder(stack)
            self._work.context = self._context()
            # The timer's clock stands still while the machine sleeps.
            timer = threading.Timer(min(seconds, 1e9), self.stop, (f"Timed out after {seconds:g} s", "failed"))
            timer.start()
            stack.callback(timer.cancel)
            try:
                return adapter.run(self._work)
            except CannotResume as error:
                self._work.end_processes()
                self._work.event(f"The session could not be resumed, so it starts afresh. {error}", "warning")
                self._work.forget_session()
                return adapter.run(self._work)
        except Stopped:
            return Outcome("failed", "The program ended while it waited for an answer")
        except OSError as error:
            return Outcome("failed", f"Cannot use {error.filename}: {error.strerror}" if error.filename else str(error))
        except (GitError, OrbitError, CannotResume) as error:
            return Outcome("failed", str(error))
        except Exception as error:
            # Output that no adapter expected must still end the process and close the run.
            traceback.print_exc()
            return Outcome("failed", f"The runner could not follow the agent: {error!r}")

    def _take_folder(self, stack: ExitStack) -> None:
        agent, memory, start = self._agent, self._memory, self._journal.start
        if agent.worktree:
            if memory.worktree is None:
                title = start["task"]["title"] if start["task"] else agent.name
                memory.worktree = asdict(Worktree.plan(agent.folder, agent.worktrees, title, start["run_id"][-8:]))
                memory.save()
            self._worktree = Worktree(**memory.worktree).opened()
            memory.worktree = asdict(self._worktree)
            memory.save()
            self._work.folder = self._worktree.counterpart_of(agent.folder)
            return None
        # This runner starts one process in a folder. The lock is against another runner on this machine.
        while True:
            try:
                return stack.enter_context(holding(self._work.folder, wait=False))
            except BlockingIOError:
                if self._work.stopping.wait(0.2):
                    raise Stopped from None

    def _context(self) -> dict[str, Any]:
        start, prompt = self._journal.start, self._agent.prompt
        about = (
            start["task"]["title"] if start["task"] else prompt if start["reason"] in ("schedule", "run_now") else None
        )
        while True:
            try:
                context = self._link.orbit.call("heartbeat", status="running", task=about and about[:MAX_LINE_CHARS])
                break
            except Unreachable:
                if self._work.stopping.wait(1):
                    raise Stopped from None
        if context["paused"]:
            self.stop("The agent was paused")
        own = {name: start[name] for name in ("task", "reason", "agent_id")}
        return {**context, **own, "prompt": prompt, "offline": False}

    def _report(self, outcome: Outcome) -> dict[str, Any]:
        answer = outcome.answer
        if answer and len(answer) > 1.1 * MAX_RESULT_BYTES:
            answer = answer[:MAX_RESULT_BYTES] + _CUT
        return self._link.usage.as_arguments() | {
            "ending": outcome.ending,
            "summary": outcome.summary[:MAX_LINE_CHARS] or None,
            "answer": answer if answer and answer.strip() else None,
            "resets_at": outcome.resets_at and outcome.resets_at.isoformat(),
            "session_id": self._work.session_id,
            "state": self._work.state if outcome.ending == "finished" else {},
            "files": self._work.files,
            "events": self._link.close(),
        }

    def _hand_in(self, worktree: Worktree, report: dict[str, Any]) -> dict[str, Any]:
        start = self._journal.start
        try:
            title = start["task"]["title"][:200] if start["task"] else f"Work of {start['agent_id']}"
            worktree = worktree.committed(title, start["agent_id"])
            self._memory.worktree = asdict(worktree)
            self._memory.save()
            return {"branch": worktree.review()}
        except GitError as error:
            problem = f"The work is in {worktree.path}, but could not be committed. {error}"
            if report["ending"] == "finished":
                return {"ending": "failed", "summary": problem}
            return {"events": [*report["events"], {"message": problem, "level": "error"}]}


def clean_up_after(journal: Journal, *, descendants: bool = False) -> None:
    """Also for a worker that was killed, and has left no report."""
    end_family(journal.run_id, descendants=descendants)
    if scratch := journal.start.get("scratch"):
        shutil.rmtree(scratch, ignore_errors=True)
    if not journal.report:
        journal.keep({"ending": "failed", "summary": RUNNER_DIED})


def _in_a_thread(work: Callable[[], None], *_signal: object) -> None:
    threading.Thread(target=work).start()


def _first_line() -> bytes:
    """A byte at a time, so that a stop which follows it at once stays in the pipe."""
    line = b""
    while not line.endswith(b"\n") and (byte := os.read(0, 1)):
        line += byte
    return line


def main() -> None:
    order = json.loads(_first_line() or sys.exit(1))
    journal = Journal(Path(order["home"]), order["run_id"])
    adopt_orphans()
    with suppress(FileNotFoundError), holding(journal.folder, wait=True):
        # A runner that was restarted at once may have settled the run before this process got here.
        if journal.report or not journal.start:
            return
        worker = Worker(journal, order["url"])
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            # It counts as an attempt, or an agent that runs `pkill python` would be started again without end.
            stop = partial(worker.stop, f"The runner's worker was ended by {number.name}", "failed")
            signal.signal(number, partial(_in_a_thread, stop))
        threading.Thread(target=worker.listen, daemon=True).start()
        worker.run()
        clean_up_after(journal, descendants=True)
        if worker.is_orphan:
            # So that another runner can take the task. Otherwise the report waits for this runner's next start.
            with suppress(OrbitError), Orbit(order["url"], order["key"], timeout=5, retry_seconds=0) as runner:
                journal.deliver(runner, order["runner_id"])


if __name__ == "__main__":
    main()
