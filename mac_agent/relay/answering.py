"""The assistant inside `orbit-mac run`. Its calls go through the server's queue, as any agent's do."""

import logging
import threading
from contextlib import suppress
from functools import partial
from typing import Any

from mac_agent.assistant.receipts import Receipts
from mac_agent.calls import Call, Mac
from mac_agent.relay.link import Closing, Link
from mac_agent.relay.steps import Steps
from mac_protocol import wire
from mac_protocol.outcomes import Outcome
from orbit_client import Refused

log = logging.getLogger(__name__)

_WAIT_SECONDS = 2
_RECEIPTS_SECONDS = 60


class Answering:
    def __init__(self, mac: Mac, link: Link, steps: Steps) -> None:
        self._mac, self._link, self._steps = mac, link, steps
        self.stop = threading.Event()
        self.message_waits = threading.Event()

    def run(self) -> None:
        while True:
            with suppress(Closing, Refused):
                Receipts(self._mac).deliver(partial(self._link.send, "/mac/receipts"))
            waits = self.message_waits.wait(_RECEIPTS_SECONDS)
            if self._link.closing.is_set():
                return
            if not waits:
                continue
            from mac_agent.assistant.inbox import answer_messages

            self.message_waits.clear()
            try:
                answer_messages(self._mac, self._tool, self._execute, self.stop)
            except Closing:
                return
            except Exception as error:  # The next message must still be answered. This one stays unacknowledged.
                log.error("The assistant raised %s.", type(error).__name__)

    def _tool(self, name: str, /, **arguments: Any) -> dict[str, Any]:
        return dict(self._link.send(f"/tools/{name}", arguments))

    def _execute(self, call: Call) -> Outcome:
        own = wire.OwnCall(
            instance=self._link.instance, call_id=call.id, name=call.name, arguments=dict(call.arguments)
        )
        # Whether a link is the owner's own rests on this Caller, so it never passes through the server.
        self._steps.own_callers[call.id] = call.caller
        try:
            self._link.send("/mac/calls", own)
            while True:
                query = {"wait_seconds": _WAIT_SECONDS}
                if outcome := self._link.send(f"/mac/calls/{call.id}/outcome", method="GET", query=query):
                    return Outcome.model_validate(outcome)
                if call.stop.is_set():
                    self._link.send(f"/mac/calls/{call.id}/withdraw")
        finally:
            del self._steps.own_callers[call.id]
