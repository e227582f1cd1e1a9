"""Where each kind of thing has its page."""

import re
from urllib.parse import quote

from markupsafe import Markup

from app.core.feed.reading import FeedEntry

_BY_PREFIX = {"ent": "/vault", "dec": "/decisions", "run": "/runs", "fil": "/files", "tbl": "/tables", "tsk": "/tasks"}
_ID = re.compile(rf"\b((?:{'|'.join(_BY_PREFIX)})_[0-9a-z]{{20}})\b")


def segment(name: str) -> str:
    return quote(name, safe="")


def address(subject_id: str) -> str | None:
    """Of an entry, decision, run, file, table or task, whose ids say what they are."""
    base = _BY_PREFIX.get(subject_id.partition("_")[0])
    return f"{base}/{subject_id}" if base else None


def with_links(text: str) -> Markup:
    """Plain text, in which each id links to its page."""
    link = Markup('<a href="{}">{}</a>')
    return Markup().join(
        link.format(address(part), part) if place % 2 else part for place, part in enumerate(_ID.split(text))
    )


def address_of_news(entry: FeedEntry) -> str | None:
    data, subject_id = entry.data or {}, entry.subject_id or ""
    if entry.kind == "purged":
        return None
    if item_id := data.get("item_id"):
        return f"/inbox/{item_id}"
    if page := address(subject_id):
        return page
    if entry.run_key and entry.kind != "message.sent":
        return f"/runs/{entry.run_key}"
    return f"/agents/{segment(entry.agent_id)}" if entry.agent_id else None
