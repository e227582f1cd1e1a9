import calendar
import os
import shutil
import zipfile
from pathlib import Path
from typing import Annotated

import typer

from app.cli.downloading import downloaded
from app.cli.local_files import creating_privately
from app.cli.output import CommandError, Json, print_json, say
from app.transfer import layout

_MOST_NAMED = 5


def command(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="A new or empty folder.")],
    project: Annotated[str | None, typer.Option(help="Default: all of them.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Write into a folder that has files.")] = False,
    as_json: Json = False,
) -> None:
    folder = folder.expanduser().resolve()
    in_use = any(folder.glob("[!.]*"))
    if in_use and not overwrite:
        raise CommandError(f"{folder} is not empty. Name a new folder, or add --overwrite to replace files in it.")
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    with (
        creating_privately(),
        downloaded("/export", nearest, "Exporting", project=project) as draft,
        zipfile.ZipFile(draft) as archive,
    ):
        notes = (member for member in archive.infolist() if member.comment == layout.MISSING_COMMENT)
        missing = [note.filename.removesuffix(layout.MISSING) for note in notes]
        # Damaged bytes must not replace the good copy of an earlier export.
        skipped = set(missing)
        names = [name for name in archive.namelist() if name not in skipped]
        _make_folders(folder, names)
        if not in_use:
            folder.chmod(0o700)
        for name in names:
            _unpack(archive, archive.getinfo(name), draft.with_name("member"), folder / name)
    if as_json:
        print_json({"folder": str(folder), "files": names, "missing": missing})
    else:
        say(f"Wrote {len(names):,} file{'s' * (len(names) != 1)} to {folder}.")
    if missing:
        raise CommandError(
            f"The export lacks {len(missing):,} of the files, whose bytes are missing or damaged in the file store: "
            f"{', '.join(missing[:_MOST_NAMED])}. A note that ends in {layout.MISSING} stands in for each."
        )


def _make_folders(root: Path, names: list[str]) -> None:
    folders = sorted({root / parent for name in names for parent in Path(name).parents[:-1]})
    for folder in folders:
        if folder.resolve() != folder or not folder.is_relative_to(root):
            raise CommandError(f"{folder} is a link, which would lead the export elsewhere. Nothing was written.")
    (root / layout.MARK).mkdir(parents=True, exist_ok=True)
    for folder in folders:
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700)


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, draft: Path, target: Path) -> None:
    """By renaming, so that what was there is replaced whole, and passes on neither its mode nor where it links to."""
    with archive.open(member) as source, draft.open("wb") as file:
        shutil.copyfileobj(source, file)
    modified = calendar.timegm(member.date_time)
    os.utime(draft, (modified, modified))
    draft.replace(target)
