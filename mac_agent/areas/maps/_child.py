"""Answers one MapKit question, as JSON from stdin to stdout.

MapKit delivers on the main queue, and the agent's tools run on other threads, where every search would time out.
So this runs as a process of its own, whose main thread only pumps the run loop.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

from mac_agent import skipped
from mac_agent.macos.frameworks import error_text, load, wait_for
from mac_protocol.content import line
from mac_protocol.errors import MacError, NotFound, Unreadable

Json = dict[str, Any]
_TRANSPORT = {"driving": "Automobile", "walking": "Walking", "transit": "Transit"}


class MapKit:
    def __init__(self, seconds: float) -> None:
        self.kit = load("MapKit")
        self.seconds = seconds

    def search(self, query: str, near: str | None = None, radius: float = 0) -> Json:
        centre = self._one(near) if near else None
        region = centre and self.kit.MKCoordinateRegionMakeWithDistance(_coordinate(centre), 2 * radius, 2 * radius)
        items = self._items(query, region)
        places = skipped.each("places", items, _place)
        return {"near": centre and _place(centre), "places": places, "skipped": len(items) - len(places)}

    def locate(self, address: str) -> Json:
        return _place(self._one(address))

    def route(self, origin: str, destination: str, transport: str, depart: float | None, arrive: float | None) -> Json:
        ends, request = (self._one(origin), self._one(destination)), self.kit.MKDirectionsRequest.alloc().init()
        request.setSource_(ends[0])
        request.setDestination_(ends[1])
        request.setTransportType_(getattr(self.kit, f"MKDirectionsTransportType{_TRANSPORT[transport]}"))
        for moment, setter in ((depart, request.setDepartureDate_), (arrive, request.setArrivalDate_)):
            if moment is not None:
                setter(self.kit.NSDate.dateWithTimeIntervalSince1970_(moment))
        directions = self.kit.MKDirections.alloc().initWithRequest_(request)
        # For public transport MapKit gives times, and no route.
        calculate = (
            directions.calculateETAWithCompletionHandler_
            if transport == "transit"
            else directions.calculateDirectionsWithCompletionHandler_
        )
        response = self._answer(calculate, nothing=self.kit.MKErrorDirectionsNotFound)
        if response is None or not (transport == "transit" or response.routes()):
            raise NotFound(f"Apple Maps knows no {transport} route between these places.")
        way = response if transport == "transit" else response.routes()[0]
        found = {
            "from": _place(ends[0]),
            "to": _place(ends[1]),
            "meters": way.distance(),
            "seconds": way.expectedTravelTime(),
        }
        if transport == "transit":
            return found | {"departs": way.expectedDepartureDate().timeIntervalSince1970(), "via": "", "steps": []}
        steps = [{"instruction": str(step.instructions() or ""), "meters": step.distance()} for step in way.steps()]
        return found | {"via": str(way.name() or ""), "steps": steps}

    def _items(self, query: str, region: Any = None) -> list[Any]:
        request = self.kit.MKLocalSearchRequest.alloc().init()
        request.setNaturalLanguageQuery_(query)
        if region is not None:
            request.setRegion_(region)
        search = self.kit.MKLocalSearch.alloc().initWithRequest_(request)
        response = self._answer(search.startWithCompletionHandler_, nothing=self.kit.MKErrorPlacemarkNotFound)
        return [] if response is None else list(response.mapItems())

    def _one(self, query: str) -> Any:
        if not (items := self._items(query)):
            raise NotFound(f'Apple Maps knows no place "{line(query)}". Try a fuller address.')
        return items[0]

    def _answer(self, start: Callable[..., object], *, nothing: int) -> Any:
        """The response, or None for the error code that means "nothing found". Any other error is a failed read."""
        response, error = wait_for(start, "Apple Maps", self.seconds, pump=True)
        if response is None and not (error and error.domain() == self.kit.MKErrorDomain and error.code() == nothing):
            raise Unreadable(f"Apple Maps could not be asked: {error_text(error)}.")
        return response


def _is_recent(item: Any) -> bool:
    """macOS 26 replaced an item's placemark with a location and an address."""
    return bool(item.respondsToSelector_("address"))


def _coordinate(item: Any) -> Any:
    return (item.location() if _is_recent(item) else item.placemark()).coordinate()


def _place(item: Any) -> Json:
    latitude, longitude = _coordinate(item)
    address = (item.address() and item.address().fullAddress()) if _is_recent(item) else item.placemark().title()
    return {
        "name": str(item.name() or ""),
        "address": str(address or ""),
        "latitude": latitude,
        "longitude": longitude,
        "phone": str(item.phoneNumber() or ""),
        "website": "" if item.url() is None else str(item.url().absoluteString()),
    }


def main() -> None:
    question = json.load(sys.stdin)
    try:
        answer = {"answer": getattr(MapKit(question["seconds"]), question["ask"])(**question["arguments"])}
    except MacError as error:
        answer = {"error": error.code, "message": str(error)}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
