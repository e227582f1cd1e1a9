"""Markdown with front matter, as Obsidian and site generators write it, and as an export does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

import yaml

from app.core.arguments.fields import MAX_PHRASE_CHARS, excerpt
from app.core.arguments.slugs import MAX_NAME_CHARS
from app.core.arguments.warnings import warn
from app.core.times import moment
from app.transfer import front_matter
from orbit_formats.dates import iso_date

_COMMENT = re.compile(r"\s#\s.*")
_HEADING = re.compile(r"\A\s*#[ \t]+(\S.*)")
_DAY_IN_NAME = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_DATE_KEYS = ("created", "created_at", "date created", "date")
_MOST_TAGS = 50


@dataclass(frozen=True)
class Note:
    title: str
    content: str
    tags: list[str]
    # ISO 8601, if the note or its name says when it was written.
    written: str | None


def read_note(text: str, path: PurePosixPath) -> Note:
    properties, body = front_matter.split(re.sub(r"\r\n?", "\n", text))
    had_properties = bool(properties)
    title, tags, written = _take_title(properties), _take_tags(properties), _take_date(properties)
    if heading := _HEADING.match(body):
        title = title or heading[1].strip()
    if day := _DAY_IN_NAME.search(path.stem):
        written = written or iso_date(day[0], "dmy")
    # Properties that Orbit has no field for stay with the text, where search finds them.
    rest = f"```yaml\n{_yaml(properties)}```" if properties else ""
    content = "\n\n".join(filter(None, (re.sub(r"\A\s*\n", "", body).rstrip(), rest)))
    title = excerpt(title or path.stem, MAX_PHRASE_CHARS)
    # A note that is only front matter, such as a contact, is not empty. An entry needs some text.
    return Note(title, content or (title if had_properties else ""), tags, written)


def write_note(properties: Mapping[str, Any], content: str) -> str:
    given = {name: value for name, value in properties.items() if value}
    return f"---\n{_yaml(given)}---\n\n{content.removesuffix(chr(10))}\n"


def _yaml(properties: Mapping[str, Any]) -> str:
    return yaml.safe_dump(properties, allow_unicode=True, sort_keys=False, width=1000)


def _take_title(properties: dict[str, Any]) -> str | None:
    """One that is too long for a title stays with the text as well."""
    if not isinstance(title := properties.get("title"), str):
        return None
    if len(title) <= MAX_PHRASE_CHARS:
        del properties["title"]
    return title.strip()


def _take_tags(properties: dict[str, Any]) -> list[str]:
    name = "tags" if "tags" in properties else "tag"
    given = properties.get(name, [])
    if isinstance(given, str):
        given = _COMMENT.sub("", given)
        given = re.split("[,;]" if "," in given or ";" in given else r"\s", given)
    if not (isinstance(given, list) and all(isinstance(tag, str) for tag in given)):
        return []
    typed = (part for each in given for part in re.split(r"\s#", _COMMENT.sub("", each)))
    tags = [tag for each in typed if (tag := each.strip().lstrip("#"))]
    fitting = [tag for tag in tags if len(tag) <= MAX_NAME_CHARS][:_MOST_TAGS]
    if fitting == tags:
        properties.pop(name, None)
    return fitting


def _take_date(properties: dict[str, Any]) -> str | None:
    name = next((name for name in _DATE_KEYS if isinstance(properties.get(name), str)), None)
    if name is None:
        return None
    typed = " ".join(re.split(r"\s#", properties[name])[0].split())
    readings = {typed} if _is_time(typed) else {iso_date(typed, "dmy"), iso_date(typed, "mdy")}
    times = [reading for reading in readings if reading and _is_time(reading)]
    if len(times) == 1:
        del properties[name]
        return times[0]
    cause = "could have the day or the month first" if times else "is not a date that Orbit can read"
    warn(f"{name}: {typed[:60]!r} {cause}, so the file's own date was used. Write it like 2031-01-31.")
    return None


def _is_time(text: str) -> bool:
    try:
        moment(text, ZoneInfo("UTC"))
    except ValueError:
        return False
    return True
