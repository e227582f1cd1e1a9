"""The assistant inside `orbit-mac run`. Its calls go through the server's queue, as any agent's do."""

import logging
import threading
from typing import Any

from mac_agent.calls import Call, Mac
from mac_agent.relay.link import Closing, Link
from mac_agent.relay.steps import Steps
from mac_protocol import wire
from mac_protocol.outcomes import Outcome

log = logging.getLogger(__name__)

_WAIT_SECONDS = 2


class Answering:
    def __init__(self, mac: Mac, link: Link, steps: Steps) -> None:
        self._mac, self._link, self._steps = mac, link, steps
        self.stop = threading.Event()
        self.message_waits = threading.Event()

    def run(self) -> None:
        while self.message_waits.wait() and not self._link.closing.is_set():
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
