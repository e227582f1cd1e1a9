"""Requests made at the Mac, from the panel or a terminal. They need no server, and use one where there is a key."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from typing import TypeVar

from mac_agent.asking import Ask
from mac_agent.assistant.models import chosen_model
from mac_agent.assistant.progress import Watch, unwatched
from mac_agent.assistant.receipts import Receipts
from mac_agent.assistant.reporting import Reporting
from mac_agent.assistant.request import Reply, Request, answer, refuse_if_paused
from mac_agent.assistant.selection import Chip
from mac_agent.assistant.wire import Earlier
from mac_agent.calls import Call, Edits, Mac
from mac_protocol.errors import Invalid, Refused, Stopped
from mac_protocol.outcomes import Outcome, Proposal

T = TypeVar("T")
_POLL_SECONDS = 0.05
_PARTING_SECONDS = 1


class Conversation:
    """Each request continues the ones before it. They take turns: ask again only once `ask` has returned."""

    def __init__(self, mac: Mac) -> None:
        self._mac = mac
        self._thread: Sequence[Earlier] = ()

    def ask(
        self,
        text: str,
        ask_card: Ask,
        *,
        chips: Sequence[Chip] = (),
        watch: Watch = unwatched,
        stop: threading.Event | None = None,
    ) -> Reply:
        """Raises a `MacError` only before anything is sent: for an empty text, a pause, or a wrong model setting."""
        if not text.strip():
            raise Invalid("Say what the assistant should do.")
        refuse_if_paused(self._mac)
        chosen_model(self._mac.settings)
        request = Request(text, self._thread, chips=chips, watch=watch, stop=stop or threading.Event())
        reply = self._answer(request, ask_card)
        self._thread = reply.thread or self._thread
        return reply

    def _answer(self, request: Request, ask_card: Ask) -> Reply:
        mac = self._mac
        if not mac.settings.orbit_key:
            return answer(mac, request, lambda call: mac.call(call, partial(_card, ask_card, call)))
        report = Reporting(mac)
        try:
            request = replace(request, **_until_stopped(report.open, request.stop))
            with report.kept_alive(request.stop):
                reply = answer(mac, request, partial(self._with_receipt, report, ask_card))
        except (Stopped, Refused) as error:
            reply = Reply(str(error), exit_code=error.exit_code, stopped=isinstance(error, Stopped))
        if report.problem:
            reply.notes.insert(0, f"Your decisions in Orbit were not applied. {report.problem}")
        closing = threading.Thread(target=report.close, args=(reply,), daemon=True)
        closing.start()
        closing.join(_PARTING_SECONDS if reply.stopped else None)
        return reply

    def _with_receipt(self, report: Reporting, ask_card: Ask, call: Call) -> Outcome:
        receipts = Receipts(self._mac)

        def confirm(proposal: Proposal) -> Edits | None:
            if (edits := _card(ask_card, call, proposal)) is not None:
                _until_stopped(partial(report.check_still_allowed, call.name), call.stop)
                receipts.keep(call, Outcome(status="unknown", text="", effect=proposal.effect), under_way=True)
            return edits

        outcome = self._mac.call(call, confirm)
        receipts.keep(call, outcome)
        return outcome


def _card(ask_card: Ask, call: Call, proposal: Proposal) -> Edits | None:
    return _until_stopped(partial(ask_card, call, proposal), call.stop)


def _until_stopped(work: Callable[[], T], stop: threading.Event) -> T:
    """On a thread that can be left behind, so that a stop depends neither on Orbit nor on whoever shows a card."""
    done: Future[T] = Future()

    def run() -> None:
        try:
            done.set_result(work())
        except BaseException as error:
            done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not stop.is_set():
        if wait([done], _POLL_SECONDS).done:
            return done.result()
    raise Stopped("You stopped this request.")
