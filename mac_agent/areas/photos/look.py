"""The tools that find photos and show one."""

from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from mac_agent import dates
from mac_agent.areas._inputs import AnyCase, Id, Text
from mac_agent.areas._listing import counted
from mac_agent.areas._rows import Row, joined, listing
from mac_agent.areas._titles import by_title
from mac_agent.areas.photos import library
from mac_agent.areas.photos.library import PHOTOS, Album, Photo
from mac_agent.context import Context
from mac_agent.macos import workspace
from mac_agent.macos.automation import automation
from mac_agent.macos.scripts import Script, ScriptFailed
from mac_agent.permissions import PermissionState
from mac_agent.tools import Arguments, tool
from mac_protocol.errors import MacError
from mac_protocol.plans import Risk
from mac_protocol.results import Item, Result

_APP = "com.apple.Photos"
_CONTROL_PHOTOS = automation("Photos", _APP)
_SHOW = Script(Path(__file__).with_name("show.js"), _CONTROL_PHOTOS)
_KINDS = {"photo": "Photo", "live_photo": "Live Photo", "screenshot": "Screenshot", "video": "Video"}


class SearchPhotos(Arguments):
    first: str | None = Field(None, alias="from", description=f"Taken at or after this. {dates.HELP}")
    last: str | None = Field(None, alias="to", description="Taken until this; a day counts whole.")
    favorites_only: bool = False
    album: Text | None = Field(None, description="An album of the owner's, or a standard one such as Screenshots.")
    media_type: Annotated[Literal["image", "video", "live_photo", "screenshot"], AnyCase] | None = Field(
        None, description="image is every kind of photo. By default, photos and videos."
    )
    limit: int = Field(30, ge=1, le=100)


class OpenPhoto(Arguments):
    id: Id = Field(description="The photo's id, as search_photos gave it.")


def _row(photo: Photo, zone: tzinfo) -> Row:
    minutes, seconds = divmod(round(photo.seconds), 60)
    kind = _KINDS[photo.kind] + (f" {minutes}:{seconds:02}" if photo.kind == "video" else "")
    when, size = dates.show(photo.taken, zone) if photo.taken else "no date", f"{photo.width}x{photo.height}"
    return Row(
        joined(when, kind, "favorite" * photo.favorite, size, f"id: {photo.id}"),
        {**vars(photo), "taken": photo.taken and dates.iso(photo.taken, zone)},
        Item("photo", kind, size, when, badges=["Favorite"] * photo.favorite, opens=("open_photo", {"id": photo.id})),
    )


def _albums(wanted: str | None) -> list[Album]:
    if not wanted:
        return []
    return by_title(wanted, library.albums(), "album", lambda a: a.title, lambda a: a.english, lambda a: a.title)


@tool("photos", Risk.READ, needs=[PHOTOS])
def search_photos(context: Context, arguments: SearchPhotos) -> Result:
    """Finds photos and videos by date, album and kind, newest first, and gives the time, kind and size of each. It
    cannot tell what a photo shows, where it was taken or who is in it: say so, and offer a range or an album."""
    lower, upper = dates.bounds(arguments.first, arguments.last, context.now)
    earliest, latest = lower.start if lower else None, upper.latest if upper else None
    wanted = library.Filter(earliest, latest, arguments.favorites_only, arguments.media_type)
    found = library.search(wanted, _albums(arguments.album), arguments.limit)
    limited = PHOTOS.probe(context) is PermissionState.LIMITED
    heading = f"{'' if found.exact else 'At least '}{counted(found.total, 'item')}, newest first ({context.zone})."
    heading += " Orbit may see only the photos that the owner chose." if limited else ""
    rows = (_row(photo, context.zone) for photo in found.photos)
    result = listing("photos", "photos", heading, rows, found.total, exact=found.exact, limited_access=limited)
    return replace(result, disclosed={"details of photos": result.disclosed["photos"]})


@tool("photos", Risk.DRAFT, needs=[PHOTOS], may_use=[_CONTROL_PHOTOS])
def open_photo(context: Context, arguments: OpenPhoto) -> Result:
    """Shows a photo or video in Photos. It changes nothing."""
    library.require(arguments.id)
    try:
        _SHOW.run({"id": arguments.id})
    except ScriptFailed as error:
        app = workspace.app_path(_APP)
        if app is None:
            raise MacError(f"The photo could not be shown. {error}") from error
        workspace.launch(app)
        return Result(f"Photos is open, but it could not show that item. {error}", {"id": arguments.id, "shown": False})
    return Result("It is shown in Photos.", {"id": arguments.id, "shown": True})
