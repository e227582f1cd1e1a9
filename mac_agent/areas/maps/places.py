"""Asks the MapKit child process, and describes the places it answers with."""

import json
import math
import sys
from dataclasses import asdict, dataclass
from typing import Any, Self
from urllib.parse import quote, urlencode

from mac_agent.areas._rows import joined
from mac_agent.macos import process
from mac_protocol.content import line, real
from mac_protocol.errors import MacError, NotFound, TimedOut, Unreadable

CHILD = (sys.executable, "-P", "-m", "mac_agent.areas.maps._child")
ANSWER_SECONDS = 20  # for each of a question's look-ups, of which a route needs three
_ERRORS = {error.code: error for error in (NotFound, TimedOut, Unreadable)}
_EARTH_METERS = 6_371_000


def ask(question: str, **arguments: Any) -> Any:
    request = json.dumps({"ask": question, "arguments": arguments, "seconds": ANSWER_SECONDS})
    finished = process.run(CHILD, timeout=3 * ANSWER_SECONDS + 20, stdin=request.encode())
    if finished.code:
        raise Unreadable(f"Apple Maps could not be asked: its helper process ended with status {finished.code}.")
    reply = json.loads(finished.stdout)
    if "error" in reply:
        raise _ERRORS.get(reply["error"], MacError)(reply["message"])
    return reply["answer"]


def show_distance(meters: float) -> str:
    return f"{meters:.0f} m" if meters < 1000 else f"{meters / 1000:,.1f} km"


def link(base: str, **parameters: str) -> str:
    return f"{base}?{urlencode(parameters, safe=',', quote_via=quote)}"


@dataclass(frozen=True)
class Place:
    name: str
    address: str
    latitude: float
    longitude: float
    phone: str
    website: str

    @classmethod
    def of(cls, answer: dict[str, Any]) -> Self:
        texts: dict[str, Any] = {key: line(value, 300) for key, value in answer.items() if isinstance(value, str)}
        return cls(**answer | texts)

    @property
    def position(self) -> str:
        return f"{self.latitude:.6f},{self.longitude:.6f}"

    def link(self, name: str | None = None, base: str = "https://maps.apple.com/") -> str:
        return link(base, ll=self.position, q=real(name or self.name or self.address))

    def data(self) -> dict[str, Any]:
        return {**asdict(self), "link": self.link()}

    def meters_to(self, other: "Place") -> float:
        north, other_north = math.radians(self.latitude), math.radians(other.latitude)
        across = math.sin(math.radians(other.longitude - self.longitude) / 2) ** 2
        haversine = math.sin((other_north - north) / 2) ** 2 + math.cos(north) * math.cos(other_north) * across
        return 2 * _EARTH_METERS * math.asin(min(math.sqrt(haversine), 1))

    def __str__(self) -> str:
        return joined(self.name, self.address if self.address != self.name else "")
