import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from app.cli.downloading import downloaded, draft_in
from app.cli.local_files import creating_privately, move_durably, write_private
from app.cli.output import CommandError, Json, print_json, say
from app.core.errors import Invalid
from app.transfer.archive import Archive, is_marked, verified
from app.transfer.encryption import BackupKey, is_encrypted, new_key_file
from orbit_client.local import home
from orbit_client.private_files import sync
from orbit_wrapper.terminal import complain


def command(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="A new file, or an earlier backup of this workspace.")],
    key_file: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Encrypt with this age key, which is made if it does not exist.")
    ] = None,
    as_json: Json = False,
) -> None:
    file = file.expanduser().resolve()
    if file.exists() and not file.is_file():
        raise CommandError(f"{file} is not an ordinary file. To pipe a backup, GET /api/v1/backup.")
    if _is_something_else(file):
        raise CommandError(f"{file} exists and is not an Orbit backup, so it was left alone. Name another file.")
    if not key_file and file.exists() and is_encrypted(file):
        raise CommandError(f"{file} is encrypted, so it was left alone. Add --key-file, or name another file.")
    key = _key_in(key_file.expanduser().resolve(), file) if key_file else None
    with creating_privately():
        file.parent.mkdir(parents=True, exist_ok=True)
    with _encrypted_draft(file.parent, key) if key else downloaded("/backup", file.parent, "Backing up") as draft:
        with verified(draft, key, _scratch()) as archive:
            manifest, objection = archive.manifest, _why_keep(file, archive, key)
            saved = _beside(file, archive, key) if objection else file
        move_durably(draft, saved)
    if as_json:
        print_json(manifest.model_dump(mode="json") | {"file": str(saved), "encrypted": bool(key)})
    else:
        say(f"Saved {manifest.summary} in {saved} ({saved.stat().st_size / 1e6:,.1f} MB{', encrypted' * bool(key)}).")
    kept = objection and f"{file} was not replaced, since {objection}. The new archive is {saved}."
    if manifest.loss or kept:
        raise CommandError(" ".join(filter(None, (manifest.loss, kept))))


def _key_in(path: Path, backup: Path) -> BackupKey:
    if path == backup:
        raise CommandError("The key and the backup must be two files.")
    if not path.exists():
        write_private(path, new_key_file())
        complain(f"Made the key {path}. Keep a copy away from this machine: without it, no backup can be opened.")
    return BackupKey.read(path)


def _scratch() -> Path | None:
    """Where an archive may lie unencrypted. Not beside the backup, whose folder may be synced or carried away."""
    return home() if os.access(home(), os.W_OK) else None


@contextmanager
def _encrypted_draft(folder: Path, key: BackupKey) -> Iterator[Path]:
    with draft_in(folder) as draft:
        with (
            downloaded("/backup", _scratch(), "Backing up") as plain,
            plain.open("rb") as source,
            draft.open("wb") as target,
        ):
            key.encrypt(source, target)
            target.flush()
            sync(target.fileno())
        yield draft


def _is_something_else(file: Path) -> bool:
    """An empty file is what `mktemp` leaves."""
    return file.exists() and not (file.is_file() and (not file.stat().st_size or is_marked(file) or is_encrypted(file)))


def _why_keep(file: Path, new: Archive, key: BackupKey | None) -> str | None:
    """What would be lost if the new archive took this file's place."""
    if _is_something_else(file):
        return "it is not an Orbit backup"
    if not (file.exists() and file.stat().st_size):
        return None
    try:
        with verified(file, key, _scratch()) as old:
            if old.key_ids.isdisjoint(new.key_ids):
                return "it is a backup of another workspace"
            if set(new.manifest.lost_blobs) - set(old.manifest.lost_blobs):
                return "it is the more complete one"
    except Invalid:
        if is_encrypted(file):
            return "it is encrypted, and is no backup that this key opens"
        return "it is damaged or from a newer Orbit, and may hold what the new one lacks" if new.manifest.loss else None
    return None


def _beside(file: Path, new: Archive, key: BackupKey | None) -> Path:
    """The same name each night, for as long as nothing more goes missing."""
    word = "incomplete" if new.manifest.loss else "new"
    names = (file.with_stem(f"{file.stem}-{word}{f'-{number}' if number > 1 else ''}") for number in count(1))
    return next(name for name in names if not _why_keep(name, new, key))
