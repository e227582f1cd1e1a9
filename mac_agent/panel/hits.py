"""A row of the panel, whether a search or one of the assistant's calls found it. All of it is plain text."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from mac_agent.context import Context
from mac_protocol.content import owners_line
from mac_protocol.errors import MacError

_BODY_CHARS = 600


class Opening(BaseModel, extra="forbid"):
    how: str  # a tool that only shows something, "contact" or "dashboard"
    arguments: dict[str, Any]


class Hit(BaseModel):
    kind: str
    title: str
    subtitle: str = ""
    when: str = ""
    body: str = ""
    badges: list[str] = []
    details: dict[str, str] = {}
    opens: Opening | None = None
    path: str = ""  # of a file, as ~/…
    url: str = ""  # the same as a file: link, for dragging
    app: str = ""  # the bundle whose icon it has


def hits_of(context: Context, items: Iterable[Mapping[str, Any]]) -> list[Hit]:
    """From a call's rows. A file that is protected, or gone by now, is left out."""
    hits = []
    for item in items:
        shown = {name: item[name] for name in ("kind", "title", "subtitle", "when", "badges", "details")}
        hit = Hit(**shown, body=owners_line(item["body"], _BODY_CHARS))
        if item["opens"]:
            hit.opens = Opening(how=item["opens"][0], arguments=item["opens"][1])
        with suppress(MacError, OSError):
            if hit.kind in ("file", "folder") and (path := hit.details.get("Path")):
                hit.path, hit.url = path, context.files.readable(path).as_uri()
                hit.opens = Opening(how="open_file", arguments={"path": path})
            hits.append(hit)
    return hits
