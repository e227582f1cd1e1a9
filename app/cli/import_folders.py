"""What an imported folder is: a known one, one that has moved, an export, or a new one."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from app.transfer import layout
from orbit_client.api import Api
from orbit_formats.decoding import decode

_NOTES_COMPARED = 20
# The share of two texts' words that they must have in common, to count as one note that was edited.
_ALIKE = 0.7
_HEAD_BYTES = 1024**2


@dataclass(frozen=True)
class Earlier:
    """A file as it was last imported."""

    id: str
    folder: str
    path: str
    sha256: str


def spelled(path: Path | str) -> str:
    """One spelling, whichever system the folder was last copied from."""
    return unicodedata.normalize("NFC", os.fsencode(Path(path).as_posix()).decode(errors="backslashreplace"))


def checksum(file: Path) -> str | None:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError:
        return None


def recognise(api: Api, project: str | None, root: Path, files: Sequence[Path]) -> dict[Path, Earlier]:
    """A file is known by its full path. Failing that, by a folder that has no place on this machine and was this one.

    Release 1.0.0 kept only a folder's name, so its folders have no place either.
    """
    by_folder: dict[str, list[Earlier]] = defaultdict(list)
    for each in api.items("/imports", project=project, limit=500):
        by_folder[each["folder"]].append(Earlier(each["id"], each["folder"], each["path"], each["sha256"]))
    by_place = {f"{row.folder}/{row.path}": row for rows in by_folder.values() for row in rows}
    names = {spelled(file.relative_to(root)): file for file in files}
    here = spelled(root)
    known = {file: by_place[place] for name, file in names.items() if (place := f"{here}/{name}") in by_place}
    for folder, rows in by_folder.items():
        if folder == here or (os.path.isabs(folder) and os.path.exists(folder)):
            continue
        if any(row.path in names and names[row.path] not in known for row in rows):
            present = {row: file for row in rows if (file := names.get(row.path, root / row.path)).is_file()}
            named_alike = Path(folder).name == spelled(root.name)
            known = {present[row]: row for row in _moved_here(api, rows, present, named_alike)} | known
    return known


def _moved_here(api: Api, rows: list[Earlier], present: dict[Earlier, Path], named_alike: bool) -> list[Earlier]:
    """Names prove little, since many folders are `notes` and have a `README.md`. Most of the contents must agree."""
    only_a_name = named_alike and not os.path.isabs(rows[0].folder)
    same = {row for row, file in present.items() if checksum(file) == row.sha256}
    if 2 * len(present) > len(rows) or only_a_name:
        if 2 * len(same) > len(present) or (only_a_name and same and 2 * len(same) == len(rows)):
            return list(present)
        changed = [row for row in present if row not in same][:_NOTES_COMPARED] if same or named_alike else []
        edited = sum(_was_edited(api, row, present[row]) for row in changed)
        if edited and 2 * (len(same) + edited) > len(same) + len(changed):
            return list(present)
    # Under one name, release 1.0.0 may have mixed several folders.
    return list(same) if only_a_name else []


def _was_edited(api: Api, row: Earlier, file: Path) -> bool:
    if not row.id.startswith("ent_"):
        return False
    entry = api.get(f"/entries/{row.id}")
    before, now = (set(re.findall(r"\w+", text.lower())) for text in (entry["content"], _head(file)))
    # The front matter that became its title and tags is no sign either way.
    now -= set(re.findall(r"\w+", f"title tags created date {entry['title']} {entry['tags']}".lower())) - before
    return 2 * len(before & now) >= _ALIKE * (len(before) + len(now))


def _head(file: Path) -> str:
    try:
        with file.open("rb") as content:
            return decoded.text if (decoded := decode(content.read(_HEAD_BYTES))) else ""
    except OSError:
        return ""


def places_in_exports(files: Sequence[Path]) -> dict[Path, re.Match[str]]:
    """Those of the files that lie in an export, however much of it is imported, and where in it."""
    verdicts: dict[Path, bool] = {}
    places = {}
    for file in files:
        # The deeper reading comes first, or `archived` would be taken for a project.
        for top in reversed(file.parents[2:4]):
            if place := layout.PLACE.fullmatch(spelled(file.relative_to(top))):
                if top not in verdicts:
                    verdicts[top] = _is_export(top)
                if verdicts[top]:
                    places[file] = place
                    break
    return places


def _is_export(top: Path) -> bool:
    """One that came from release 1.0.0, from a zip file or through git has no mark, and is known by its notes."""
    kinds = (f"*/{state}{kind}/*.md" for state in ("", f"{layout.ARCHIVED}/") for kind in ("entries", "decisions"))
    notes = (note for pattern in kinds for note in top.glob(pattern) if note.is_file())
    return (top / layout.MARK).is_dir() or any(layout.split_exported(_head(note)) for note in notes)
