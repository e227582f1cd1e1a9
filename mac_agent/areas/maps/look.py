"""The tools that find a place, link to it and pin it."""

from dataclasses import replace

from pydantic import Field

from mac_agent import skipped
from mac_agent.areas._inputs import Text, Title
from mac_agent.areas._listing import counted
from mac_agent.areas._rows import Row, joined, listing, single
from mac_agent.areas._showing import show
from mac_agent.areas.maps import places
from mac_agent.areas.maps.places import Place
from mac_agent.context import Context
from mac_agent.macos import process
from mac_agent.tools import Arguments, tool
from mac_protocol.errors import Invalid, MacError
from mac_protocol.plans import Risk
from mac_protocol.results import Item, Result, Target

OPEN = "/usr/bin/open"


class SearchPlaces(Arguments):
    query: Title = Field(description="A name, an address, or a kind of place such as 'bike shop'.")
    near: Text | None = Field(None, description="A place or address to search around.")
    radius_meters: int = Field(5000, ge=1, le=500_000, description="How far from `near`.")
    limit: int = Field(5, ge=1, le=25)


class OnePlace(Arguments):
    address: Title = Field(description="An address, or a place's name with its town.")
    name: Text | None = Field(None, description="What to call it on the map; by default its own name.")


class DropPin(OnePlace):
    show: bool = Field(False, description="Bring Maps to the front. Otherwise it opens behind the other windows.")


def _row(place: Place, centre: Place | None = None, name: str | None = None) -> Row:
    meters = round(centre.meters_to(place)) if centre else None
    away, link = "" if meters is None else f"{places.show_distance(meters)} away", place.link(name)
    details = {"Distance": away, "Phone": place.phone, "Website": place.website, "Link": link}
    return Row(
        joined(place, *details.values()),
        {**place.data(), "link": link} | ({"distance_meters": meters} if centre else {}),
        Item("place", place.name, place.address, details={label: value for label, value in details.items() if value}),
    )


@tool("maps", Risk.READ, network=True)
def search_places(context: Context, arguments: SearchPlaces) -> Result:
    """Finds places through Apple Maps, with address, position, phone, website and a link. The Mac's own location is not
    used, so name the town or give `near`. The owner's guides and favorites in Maps cannot be read by any program."""
    if not arguments.near and arguments.radius_meters != SearchPlaces.model_fields["radius_meters"].default:
        raise Invalid("radius_meters needs near, the place that it is measured from.")
    answer = places.ask("search", query=arguments.query, near=arguments.near, radius=arguments.radius_meters)
    skipped.count("places", answer["skipped"])
    centre, found = answer["near"] and Place.of(answer["near"]), [Place.of(each) for each in answer["places"]]
    # MapKit takes a region only as a hint.
    inside = [place for place in found if not centre or centre.meters_to(place) <= arguments.radius_meters]
    heading = counted(len(inside), "place")
    heading += f" within {places.show_distance(arguments.radius_meters)} of {centre}." if centre else "."
    if len(inside) < len(found):
        heading += f" Farther away: {len(found) - len(inside)}; raise radius_meters to see them."
    rows = (_row(place, centre) for place in inside[: arguments.limit])
    return replace(listing("places", "places", heading, rows, len(inside), near=centre and centre.data()), disclosed={})


@tool("maps", Risk.READ, network=True)
def get_map_link(context: Context, arguments: OnePlace) -> Result:
    """Gives a lasting link to a place, which opens on any Apple device. No program can save a favorite or make or add
    to a guide in Maps; keep this link in a note or reminder instead."""
    place = Place.of(places.ask("locate", address=arguments.address))
    return replace(
        single("places", "places", "The place and its link:", _row(place, name=arguments.name)), disclosed={}
    )


@tool("maps", Risk.DRAFT, network=True)
def drop_pin(context: Context, arguments: DropPin) -> Result:
    """Opens Maps with a named pin on a place. The pin is not saved, and only the owner can close the window."""
    place = Place.of(places.ask("locate", address=arguments.address))
    pin = place.link(arguments.name, "maps://")  # The https form would open the browser.
    if arguments.show:
        show(pin, "Maps")
    elif process.run([OPEN, "-g", pin], timeout=10).code:
        raise MacError("Maps did not open.")
    heading = f"Maps shows the pin{'' if arguments.show else ', behind the other windows'}."
    result = single("places", "places", heading, _row(place, name=arguments.name))
    return replace(result, disclosed={}, targets=[Target("place", str(place), place.position)])
