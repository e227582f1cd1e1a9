"""Carrying out the steps that the server hands over."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from mac_agent.asking import Ask
from mac_agent.calls import Call, Mac
from mac_agent.context import Caller
from mac_agent.journal import unknown
from mac_agent.relay.link import Closing, Link
from mac_protocol import wire
from mac_protocol.errors import MacError, Stopped
from mac_protocol.outcomes import Outcome, Proposal
from mac_protocol.plans import Risk
from orbit_client import Refused

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
_SLOW_SECONDS = 0.25


class Steps:
    def __init__(self, mac: Mac, link: Link, confirm: wire.Confirm, ask: Ask) -> None:
        self._mac, self._link, self._confirm, self._ask_owner = mac, link, confirm, ask
        self._held: dict[wire.Step, threading.Event] = {}
        self.own_callers: dict[str, Caller] = {}
        self._preparing = ThreadPoolExecutor(6, "prepare")
        # One thread each, so that changes happen in the order they were approved, and cards come in turn.
        self._changing = ThreadPoolExecutor(1, "change")
        self._asking = ThreadPoolExecutor(1, "ask")

    @property
    def holding(self) -> list[wire.Step]:
        return [step for step, stop in list(self._held.items()) if not stop.is_set()]

    def start(self, step: wire.Step, order: wire.Order | None) -> None:
        if step not in self._held:
            self._held[step] = threading.Event()
            (self._changing if step.approved else self._preparing).submit(
                self._run, step, partial(self._begin, step, order)
            )

    def stop(self, step: wire.Step) -> None:
        if stop := self._held.get(step):
            stop.set()

    def close(self) -> None:
        """A change that is under way gets a moment to finish, since stopping it leaves its outcome unknown."""
        with self._mac.between_changes(_GRACE_SECONDS):
            for step in list(self._held):
                self.stop(step)
        for pool in (self._preparing, self._changing, self._asking):
            pool.shutdown(cancel_futures=True)

    def _run(self, step: wire.Step, work: Callable[[], Callable[[], None] | None]) -> None:
        """`work` may leave a question for the owner, and the step is held until that is answered."""
        try:
            if question := work():
                self._asking.submit(self._run, step, question)
                return
        except Closing:
            pass
        except Refused as error:
            log.info("%s was dropped (%s).", step.call_id, error.code)
        except Exception as error:
            log.error("%s raised %s.", step.call_id, type(error).__name__)
            with suppress(Closing, Refused):
                self._report(step, Outcome.of_error(unknown(f"The Mac agent failed ({type(error).__name__}).")))
        del self._held[step]

    def _claim(self, step: wire.Step) -> wire.Order | None:
        if self._link.closing.is_set():
            raise Closing
        claim = wire.Claim(instance=self._link.instance, approved=step.approved)
        order = self._link.send(f"/mac/calls/{step.call_id}/claim", claim)
        return wire.Order.model_validate(order) if order else None

    @contextmanager
    def _claimed_if_slow(self, step: wire.Step) -> Iterator[None]:
        """For a reading call, whose claim only shows it as running."""

        def claim() -> None:
            with suppress(Closing, Refused):
                self._claim(step)

        timer = threading.Timer(_SLOW_SECONDS, claim)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()

    def _carry_out(self, step: wire.Step, call: Call, order: wire.Order) -> Proposal | Outcome:
        if order.own and call.caller is not self.own_callers.get(call.id):
            known = self._mac.journal.recall(call.id)
            ended = Stopped("The request that made this call has ended. Nothing was changed.")
            return known if isinstance(known, Outcome) else Outcome.of_error(ended)
        if step.approved and order.resumed and self._mac.journal.recall(call.id) is None:
            return Outcome.of_error(unknown("Another Mac agent had begun this call."))
        if step.approved and self._confirm == "dashboard":
            return self._mac.approve(call, order.edits, order.approved_at)
        return self._mac.begin(call)

    def _begin(self, step: wire.Step, unclaimed: wire.Order | None) -> Callable[[], None] | None:
        if (order := unclaimed or self._claim(step)) is None:
            return None
        remote = Caller(order.caller, order.run, remote=True, grant=order.grant)
        caller = self.own_callers.get(step.call_id, remote) if order.own else remote
        call = Call(order.name, order.arguments, caller, step.call_id, self._held[step])
        with self._claimed_if_slow(step) if unclaimed else nullcontext():
            result = self._carry_out(step, call, order)
        if isinstance(result, Outcome):
            self._report(step, result)
            return None
        here = self._confirm == "local"
        self._report(step, wire.Waiting(effect=result.effect, card=None if here else result.card))
        return partial(self._ask, step, call, result) if here else None

    def _ask(self, step: wire.Step, call: Call, proposal: Proposal) -> None:
        try:
            edits = self._ask_owner(call, proposal)
        except MacError as error:
            self._report(step, Outcome.of_error(error, proposal.effect))
            return
        if edits is None:
            self._report(step, self._mac.decline(call.id))
        elif self._claim(step):  # The call may have been stopped, or its agent paused, while the card waited.
            self._report(step, self._mac.approve(call, edits))

    def _report(self, step: wire.Step, result: wire.Waiting | Outcome) -> None:
        if isinstance(result, Outcome) and result.code == Stopped.code and self._link.closing.is_set():
            raise Closing
        path = f"/mac/calls/{step.call_id}/report"
        try:
            self._link.send(path, wire.Report(approved=step.approved, result=result))
        except Refused as error:
            if error.status not in (413, 422):
                raise
            text = "Orbit did not accept the Mac's answer, which may be too large. Ask for less."
            status = "failed"
            if isinstance(result, Outcome) and result.effect and result.effect.risk is not Risk.READ:
                status = result.status
            result = Outcome(status=status, text=text, code="too_much_output", effect=result.effect)
            self._link.send(path, wire.Report(approved=step.approved, result=result))
        what = f"{result.effect.tool} ({result.effect.risk})" if result.effect else "A call"
        log.info("%s: %s, %s", what, result.status if isinstance(result, Outcome) else "card", step.call_id)
