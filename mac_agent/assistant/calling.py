"""Runs the calls that the model asks for: every call gets a result, and no more than the limit get run."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby

from mac_agent.assistant.progress import Step, Watch
from mac_agent.assistant.prompt import MAX_CALLS
from mac_agent.assistant.wire import ToolCall
from mac_agent.calls import Call
from mac_agent.context import Caller
from mac_agent.tools import Tool
from mac_protocol.content import line
from mac_protocol.errors import Invalid, Refused, Stopped
from mac_protocol.outcomes import Outcome
from mac_protocol.plans import Risk

Execute = Callable[[Call], Outcome]
_AT_ONCE = 4
_POLL_SECONDS = 0.05


class Calling:
    def __init__(
        self, tools: Mapping[str, Tool], execute: Execute, caller: Caller, stop: threading.Event, watch: Watch
    ) -> None:
        self._tools, self._execute, self._caller, self._stop, self._watch = tools, execute, caller, stop, watch
        self.files: dict[str, None] = {}  # in the order of their first use
        self.asked = 0
        self.actions: list[tuple[str, str]] = []  # the tool and status of each call that does more than read

    def run(self, wanted: Sequence[ToolCall]) -> list[Outcome]:
        """Reading calls that follow each other run together; the others run alone and in order."""
        allowed, outcomes = wanted[: max(MAX_CALLS - self.asked, 0)], list[Outcome]()
        self.asked += len(wanted)
        for only_reads, group in groupby(allowed, self._only_reads):
            if only_reads:
                with ThreadPoolExecutor(_AT_ONCE) as pool:
                    outcomes += pool.map(self._one, group)
            else:
                outcomes += map(self._one, group)
        over = Refused(f"Not run: a request has {MAX_CALLS} tool calls. Answer now with what you have.")
        return outcomes + [Outcome.of_error(over)] * (len(wanted) - len(allowed))

    def _only_reads(self, wanted: ToolCall) -> bool:
        tool = self._tools.get(wanted.name)
        return tool is None or (tool.risk is Risk.READ and not any(map((wanted.arguments or {}).get, tool.raised_by)))

    def _one(self, wanted: ToolCall) -> Outcome:
        if self._stop.is_set():
            return Outcome.of_error(Stopped("Not run: the request ended."))
        if wanted.name not in self._tools:
            return Outcome.of_error(Invalid(f'You have no tool "{line(wanted.name)}".'))
        if wanted.arguments is None:
            return Outcome.of_error(Invalid("The arguments were not a JSON object."))
        call, status = Call(wanted.name, wanted.arguments, self._caller), "unknown"
        self._watch(Step(call.id, call.name))
        try:
            with _passing_on(self._stop, call.stop):
                outcome = self._execute(call)
            status = outcome.status
            if self._tools[call.name].area == "files":
                self.files |= dict.fromkeys(_touched(outcome))
            self._watch(Step(call.id, call.name, outcome))
            if outcome.code == Stopped.code:  # This can arrive before the stop itself, and the model must not go on.
                self._stop.set()
            return outcome
        finally:
            if not self._only_reads(wanted):
                self.actions.append((wanted.name, status))


def _touched(outcome: Outcome) -> list[str]:
    """The files that a call read, opened or changed. Those that it only listed are among its items."""
    if outcome.status not in ("succeeded", "unknown") or not outcome.effect:
        return []
    return [target.label for target in outcome.effect.targets]


@contextmanager
def _passing_on(request_stop: threading.Event, call_stop: threading.Event) -> Iterator[None]:
    """A call has a stop of its own because its time-out sets that, which must not end the request."""
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_POLL_SECONDS):
            if request_stop.is_set():
                call_stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except KeyboardInterrupt:
        call_stop.set()
        raise
    finally:
        ended.set()
