from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from app.cli.downloading import downloaded
from app.cli.local_files import creating_privately, move_durably
from app.cli.output import CommandError, Json, print_json, say
from app.core.errors import Invalid
from app.transfer.archive import Archive, is_marked, verified


def command(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="A new file, or an earlier backup of this workspace.")],
    as_json: Json = False,
) -> None:
    file = file.expanduser().resolve()
    if file.exists() and not file.is_file():
        raise CommandError(f"{file} is not an ordinary file. To pipe a backup, GET /api/v1/backup.")
    if _is_something_else(file):
        raise CommandError(f"{file} exists and is not an Orbit backup, so it was left alone. Name another file.")
    with creating_privately():
        file.parent.mkdir(parents=True, exist_ok=True)
    with downloaded("/backup", file.parent, "Backing up") as draft:
        with verified(draft) as archive:
            manifest, objection = archive.manifest, _why_keep(file, archive)
            saved = _beside(file, archive) if objection else file
        move_durably(draft, saved)
    if as_json:
        print_json(manifest.model_dump(mode="json") | {"file": str(saved)})
    else:
        say(f"Saved {manifest.summary} in {saved} ({saved.stat().st_size / 1e6:,.1f} MB).")
    kept = objection and f"{file} was not replaced, since {objection}. The new archive is {saved}."
    if manifest.loss or kept:
        raise CommandError(" ".join(filter(None, (manifest.loss, kept))))


def _is_something_else(file: Path) -> bool:
    """An empty file is what `mktemp` leaves."""
    return file.exists() and not (file.is_file() and (not file.stat().st_size or is_marked(file)))


def _why_keep(file: Path, new: Archive) -> str | None:
    """What would be lost if the new archive took this file's place."""
    if _is_something_else(file):
        return "it is not an Orbit backup"
    if not (file.exists() and file.stat().st_size):
        return None
    try:
        with verified(file) as old:
            if old.key_ids.isdisjoint(new.key_ids):
                return "it is a backup of another workspace"
            if set(new.manifest.lost_blobs) - set(old.manifest.lost_blobs):
                return "it is the more complete one"
    except Invalid:
        return "it is damaged or from a newer Orbit, and may hold what the new one lacks" if new.manifest.loss else None
    return None


def _beside(file: Path, new: Archive) -> Path:
    """The same name each night, for as long as nothing more goes missing."""
    word = "incomplete" if new.manifest.loss else "new"
    names = (file.with_stem(f"{file.stem}-{word}{f'-{number}' if number > 1 else ''}") for number in count(1))
    return next(name for name in names if not _why_keep(name, new))
