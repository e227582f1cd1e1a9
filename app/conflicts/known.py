"""The claims of trusted texts. The same ones are compared with everything that is filed, so each is read once."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from app.conflicts.candidates import READ_WHOLE, Candidate
from app.conflicts.detector.claims import Claim, claims_in
from app.conflicts.sides import Side, standing_side, text_of
from app.core.runtime import Runtime

_ROOM = 2 * READ_WHOLE
# One very long text must not push out all the others, only to be pushed out by them and read again.
_HEAVIEST = READ_WHOLE // 2


class Reading(NamedTuple):
    version: int
    claims: list[Claim]


class KnownClaims:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._guard = runtime, threading.Lock()
        self._known = OrderedDict[Candidate, Reading]()
        self._size = 0

    def of(self, candidate: Candidate) -> Reading:
        with self._guard:
            if reading := self._known.get(candidate):
                self._known.move_to_end(candidate)
                return reading
        self._runtime.traffic.step_aside()
        side = self._runtime.read(standing_side, candidate.id)
        if side is None:
            return Reading(0, [])
        reading = Reading(side.version, read_claims(self._runtime, side))
        with self._guard:
            self._size += 0 if candidate in self._known else min(candidate.size, _HEAVIEST)
            self._known[candidate] = reading
            while self._size > _ROOM:
                self._size -= min(self._known.popitem(last=False)[0].size, _HEAVIEST)
        return reading


def read_claims(runtime: Runtime, side: Side) -> list[Claim]:
    text = runtime.read(text_of, side)
    return claims_in(text, "" if side.is_decision else side.title)
