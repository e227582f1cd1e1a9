"""Spotlight queries through mdfind, and the places they cover."""

import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from mac_agent import protected
from mac_agent.macos import process
from mac_protocol.errors import Unreadable

MDFIND, MDLS = "/usr/bin/mdfind", "/usr/bin/mdls"
MODIFIED, LAST_USED = "kMDItemFSContentChangeDate", "kMDItemLastUsedDate"
_SECONDS = 30
_MAX_BYTES = 4 * 2**20
_PATHS_PER_MDLS = 300

Kind = Literal[
    "pdf", "image", "document", "presentation", "spreadsheet", "folder", "text", "code", "audio", "video", "archive"
]
_TYPES: dict[Kind, str] = {
    "pdf": "com.adobe.pdf",
    "image": "public.image",
    "document": "com.apple.iwork.pages.pages com.apple.iwork.pages.sffpages com.microsoft.word.doc public.rtf "
    "org.openxmlformats.wordprocessingml.document org.oasis-open.opendocument.text com.apple.rtfd",
    "presentation": "public.presentation org.oasis-open.opendocument.presentation",
    "spreadsheet": "public.spreadsheet org.oasis-open.opendocument.spreadsheet public.delimited-values-text",
    "folder": "public.folder",
    "text": "public.plain-text net.daringfireball.markdown",
    "code": "public.source-code public.script public.json public.yaml",
    "audio": "public.audio",
    "video": "public.movie",
    "archive": "public.archive public.disk-image",
}


def _any_of(clauses: Iterable[str]) -> str:
    return f"({' || '.join(clauses)})"


def of_kind(kind: Kind) -> str:
    clause = _any_of(f'kMDItemContentTypeTree == "{name}"' for name in _TYPES[kind].split())
    # Source code conforms to plain text.
    return f'({clause} && kMDItemContentTypeTree != "public.source-code")' if kind == "text" else clause


def with_word(word: str, *, in_text: bool) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("*", "\\*")
    attributes = ["kMDItemFSName", "kMDItemDisplayName", *["kMDItemTextContent"] * in_text]
    return _any_of(f'{attribute} == "{escaped}*"cdw' for attribute in attributes)


def dated(attribute: str, operator: str, moment: datetime) -> str:
    return f"{attribute} {operator} $time.iso({moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ})"


def default_places(home: Path) -> list[Path]:
    visible = [each for each in sorted(home.iterdir()) if not each.name.startswith(".") and each.name != "Library"]
    return [place for place in (*visible, *(home / name for name in protected.CLOUD_FOLDERS)) if place.is_dir()]


def find(clauses: Sequence[str], places: Sequence[Path]) -> tuple[list[Path], bool]:
    """The paths that match every clause, in no order, and whether Spotlight had more than can be read."""
    if not places:
        return [], False
    scopes = [part for place in places for part in ("-onlyin", str(place))]
    query = " && ".join(clauses)
    done = process.run([MDFIND, "-0", *scopes, query], timeout=_SECONDS, max_bytes=_MAX_BYTES, truncate=True)
    if done.code:
        raise Unreadable(f"Spotlight could not search (mdfind ended with {done.code}). list_folder works without it.")
    return [Path(os.fsdecode(path)) for path in done.stdout.split(b"\0")[:-1]], done.truncated


def last_used(paths: Sequence[Path]) -> dict[Path, float]:
    used = {}
    for start in range(0, len(paths), _PATHS_PER_MDLS):
        batch = paths[start : start + _PATHS_PER_MDLS]
        done = process.run([MDLS, "-raw", "-name", LAST_USED, *map(str, batch)], timeout=_SECONDS)
        # mdls stops at a file that has just gone, and the files after it keep their modification date.
        for path, value in zip(batch, done.stdout.decode().split("\0"), strict=False):
            if value[:1].isdigit():
                used[path] = datetime.strptime(value[:25], "%Y-%m-%d %H:%M:%S %z").timestamp()
    return used
