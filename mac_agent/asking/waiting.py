"""The cards that wait in the panel."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from mac_agent.calls import CARD_LIFETIME, Call, Edits
from mac_protocol.errors import Expired, NotFound, Stopped
from mac_protocol.outcomes import Proposal

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class WaitingCard:
    call: Call
    proposal: Proposal
    answer: Future[Edits | None] = field(default_factory=Future)


class WaitingCards:
    def __init__(self, changed: Callable[[], None]) -> None:
        self._cards: dict[str, WaitingCard] = {}
        self._lock = threading.Lock()
        self._changed = changed

    def all(self) -> list[WaitingCard]:
        with self._lock:
            return list(self._cards.values())

    def ask(self, call: Call, proposal: Proposal) -> Edits | None:
        # The monotonic clock stands still while a Mac sleeps.
        card, deadline = WaitingCard(call, proposal), time.time() + CARD_LIFETIME.total_seconds()
        with self._lock:
            self._cards[call.id] = card
        self._changed()
        try:
            while not wait([card.answer], _POLL_SECONDS).done:
                if call.stop.is_set():
                    raise Stopped("The card was withdrawn before the owner answered. Nothing was changed.")
                if time.time() > deadline:
                    raise Expired("The card expired. Nothing was changed.")
            return card.answer.result()
        finally:
            with self._lock:
                self._cards.pop(call.id, None)
            self._changed()

    def answer(self, call_id: str, edits: Edits | None) -> None:
        with self._lock:
            card = self._cards.pop(call_id, None)
        if card is None or card.call.stop.is_set():
            raise NotFound("This card was already answered or withdrawn, so nothing was done.")
        card.answer.set_result(edits)
