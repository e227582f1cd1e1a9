"""Requests made at the Mac, from the panel or a terminal. They need no server, and use one where there is a key."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from mac_agent.assistant.models import chosen_model
from mac_agent.assistant.progress import Watch, unwatched
from mac_agent.assistant.request import Reply, Request, answer
from mac_agent.assistant.runs import Run, guidance
from mac_agent.assistant.selection import Chip
from mac_agent.assistant.wire import Earlier
from mac_agent.calls import Call, Edits, Mac
from mac_protocol.errors import Invalid, Stopped
from mac_protocol.outcomes import Outcome, Proposal
from orbit_client import Orbit, OrbitError

AskCard = Callable[[Call, Proposal], Edits | None]  # None declines. The card is withdrawn once `call.stop` is set.
_POLL_SECONDS = 0.05


class Conversation:
    """Each request continues the ones before it. They take turns: ask again only once `ask` has returned."""

    def __init__(self, mac: Mac) -> None:
        self._mac = mac
        self._thread: Sequence[Earlier] = ()

    def ask(
        self,
        text: str,
        ask_card: AskCard,
        *,
        chips: Sequence[Chip] = (),
        watch: Watch = unwatched,
        stop: threading.Event | None = None,
    ) -> Reply:
        """Raises a `MacError` only before anything is sent: for an empty text, or a model that is not set rightly."""
        if not text.strip():
            raise Invalid("Say what the assistant should do.")
        chosen_model(self._mac.settings)
        request = Request(text, self._thread, chips=chips, watch=watch, stop=stop or threading.Event())
        reply = self._answer(request, ask_card)
        self._thread = reply.thread or self._thread
        return reply

    def _answer(self, request: Request, ask_card: AskCard) -> Reply:
        mac = self._mac

        def execute(call: Call) -> Outcome:
            return mac.call(call, partial(_until_stopped, ask_card, call))

        if not (key := mac.settings.env.get("ORBIT_KEY", "").strip()):
            return answer(mac, request, execute)
        with ExitStack() as stack:
            try:
                run = Run(stack.enter_context(Orbit(mac.settings.orbit_url, key, timeout=10, retry_seconds=0)).call)
                context = run.beat("context")
                problem = "The Mac agent is paused." if context["paused"] else ""
            except OrbitError as error:
                problem = str(error)
            if problem:
                reply = answer(mac, request, execute)
                reply.notes.insert(0, f"Your decisions in Orbit were not applied. {problem}")
                return reply
            with run.kept_alive(request.stop):
                reply = answer(mac, replace(request, **guidance(context)), execute)
            run.replies.append(reply)
            with suppress(OrbitError):  # The answer matters more than the run's record.
                run.close()
            return reply


def _until_stopped(ask_card: AskCard, call: Call, proposal: Proposal) -> Edits | None:
    """On a thread that can be left behind, so that a stop does not depend on whoever shows the card."""
    asked: Future[Edits | None] = Future()

    def ask() -> None:
        try:
            asked.set_result(ask_card(call, proposal))
        except BaseException as error:
            asked.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    while not call.stop.is_set():
        if wait([asked], _POLL_SECONDS).done:
            return asked.result()
    raise Stopped("The card was withdrawn before the owner answered. Nothing was changed.")
