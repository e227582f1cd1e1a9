"""What an imported folder is: a known one, one that has moved, an export, or a new one."""

import hashlib
import os
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import typer

from app.cli.output import CommandError
from app.transfer import layout
from orbit_client.api import Api
from orbit_formats.decoding import decode
from orbit_wrapper.terminal import complain, plain

ENDINGS = (".md", ".markdown", ".txt", ".pdf", ".docx")
_NOTES_COMPARED = 20
_FOLDERS_NAMED = 10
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
    stamp: str | None


# Is given an earlier folder that this one only resembles, and the answer that holds if nobody can be asked.
Ask = Callable[[str, bool], bool]


def spelled(path: Path | str) -> str:
    """One spelling, whichever system the folder was last copied from."""
    return unicodedata.normalize("NFC", os.fsencode(Path(path).as_posix()).decode(errors="backslashreplace"))


def checksum(file: Path) -> str | None:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError:
        return None


def stamp_of(file: Path) -> str:
    """Moving its folder on one disk keeps both numbers. A copy may get a freed inode, but no earlier time of change."""
    status = file.stat()
    return f"{status.st_ino}:{status.st_ctime_ns}"


def is_it_the_same(folder: str, default: bool) -> bool:
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        question = f"This is like {plain(folder)}, which was imported before. Is it that folder, with newer versions?"
        return typer.confirm(question, default, err=True)
    if not default:
        complain(f"This is like {folder}, whose notes stay as they are. Only --moved-from makes it that folder.")
    return default


def recognise(
    api: Api, project: str | None, root: Path, files: Sequence[Path], moved_from: str | None, ask: Ask
) -> dict[Path, Earlier]:
    """A file is known by its full path. Failing that, by a folder that has no place on this machine and was this one.

    Release 1.0.0 kept only a folder's name, so its folders have no place either.
    """
    by_folder: dict[str, list[Earlier]] = defaultdict(list)
    for each in api.items("/imports", project=project, limit=500):
        by_folder[each["folder"]].append(Earlier(**{field.name: each.get(field.name) for field in fields(Earlier)}))
    by_place = {f"{row.folder}/{row.path}": row for rows in by_folder.values() for row in rows}
    names = {spelled(file.relative_to(root)): file for file in files}
    here = spelled(root)
    known = {file: by_place[place] for name, file in names.items() if (place := f"{here}/{name}") in by_place}
    if moved_from:
        rows = _rows_of(by_folder, moved_from, known)
        return {names[row.path]: row for row in rows if row.path in names} | known
    for folder, rows in by_folder.items():
        if folder == here or (os.path.isabs(folder) and os.path.exists(folder)):
            continue
        if any(row.path in names and names[row.path] not in known for row in rows):
            present = {row: file for row in rows if (file := names.get(row.path, root / row.path)).is_file()}
            known = {present[row]: row for row in _moved_here(api, rows, present, spelled(root.name), ask)} | known
    return known


def _rows_of(by_folder: dict[str, list[Earlier]], typed: str, known: dict[Path, Earlier]) -> list[Earlier]:
    rows = by_folder.get(spelled(typed)) or by_folder.get(spelled(Path(typed).expanduser().resolve()))
    # After the move the old folder is forgotten, and the same command may be run again.
    if not (rows or known):
        others = ", ".join(sorted(by_folder)[:_FOLDERS_NAMED]) or "none"
        raise CommandError(f"--moved-from: this project has no import from {typed}. Its folders are: {others}.")
    return rows or []


def _moved_here(api: Api, rows: list[Earlier], present: dict[Earlier, Path], name: str, ask: Ask) -> list[Earlier]:
    """Likeness proves nothing, since two folders that were made from one template are alike too."""
    folder = rows[0].folder
    same = {row for row, file in present.items() if checksum(file) == row.sha256}
    untouched = sum(stamp_of(present[row]) == row.stamp for row in same)
    if len(same) == len(rows) or (2 * untouched > len(same) and 2 * len(present) > len(rows)):
        return list(present)
    # To release 1.0.0, a folder of this name was this folder.
    only_a_name = folder == name
    if _is_alike(api, rows, present, same, name) and ask(folder, only_a_name):
        return list(present)
    # Under one name, it may also have mixed several folders.
    return list(same) if only_a_name and 2 * len(same) <= len(present) else []


def _is_alike(api: Api, rows: list[Earlier], present: dict[Earlier, Path], same: set[Earlier], name: str) -> bool:
    """Names say little, since many folders are `notes` and have a `README.md`. Most of the contents must agree."""
    named_alike, only_a_name = Path(rows[0].folder).name == name, rows[0].folder == name
    if not (2 * len(present) > len(rows) or only_a_name):
        return False
    if 2 * len(same) > len(present) or (only_a_name and same and 2 * len(same) == len(rows)):
        return True
    changed = [row for row in present if row not in same][:_NOTES_COMPARED] if same or named_alike else []
    edited = sum(_was_edited(api, row, present[row]) for row in changed)
    return bool(edited) and 2 * (len(same) + edited) > len(same) + len(changed)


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
