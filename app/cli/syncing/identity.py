"""Which of Orbit's folders this one is. No file is written to mark it, and its name counts for nothing."""

import os
import socket
import unicodedata
from pathlib import Path
from typing import Any

from app.cli.import_folders import checksum, is_it_the_same, recognise, spelled
from app.cli.output import CommandError
from app.cli.syncing.matching import Item
from app.cli.syncing.scanning import Scan, folder_inode
from orbit_client.api import Api

Folder = dict[str, Any]
_SAMPLE = 200


def machine() -> str:
    return socket.gethostname() or "unnamed"


def items_of(api: Api, folder: Folder) -> tuple[int, list[Item]]:
    state = api.get(f"/sync/folders/{folder['id']}/items")
    return state["revision"], [Item(*each) for each in state["items"]]


def find_folder(api: Api, folders: list[Folder], root: Path, moved_from: str | None, new: bool) -> Folder | None:
    """None for a folder that has not been synced."""
    here, inode = spelled(root), folder_inode(root)
    found = [each for each in folders if (each["machine"], each["path"]) == (machine(), here)]
    if not found and moved_from:
        typed = (spelled(moved_from), spelled(Path(moved_from).expanduser().resolve()))
        found = [each for each in folders if each["path"] in typed]
    elif not found and not new:
        away = [each for each in folders if each["machine"] != machine() or not _is_in_place(each)]
        shares = [(each, _share_unchanged(api, each, root)) for each in away]
        found = [each for each, share in shares if _has_moved_here(each, share, here, inode)]
        if not found and (alike := [each["path"] for each, share in shares if share > 0.5]):
            raise CommandError(
                f"This is like {alike[0]}, which was synced before, so nothing was done. "
                "If it is that folder, name it with --moved-from. If it is another, add --new."
            )
    if len(projects := sorted({each["project"] for each in found})) > 1:
        raise CommandError(f"This folder is synced with {' and '.join(projects)}. Name one with --project.")
    return found[0] if found else None


def _is_in_place(folder: Folder) -> bool:
    """After a move, another folder may have been given the old name."""
    for path in (folder["path"], unicodedata.normalize("NFD", folder["path"])):
        if os.path.isdir(path):
            return bool(str(os.stat(path).st_ino) == folder["inode"])
    return False


def _has_moved_here(folder: Folder, share: float, here: str, inode: str) -> bool:
    """Likeness alone proves nothing, since two folders that were made from one template are alike too."""
    if folder["inode"] == inode and share > 0:
        return True
    if folder["path"] == here:
        return share > 0.5
    return share == 1 and not (folder["machine"] == machine() and os.path.exists(folder["path"]))


def _share_unchanged(api: Api, folder: Folder, root: Path) -> float:
    """Of a sample of its files: those that are here with the same bytes, or in the very same folder were edited."""
    present = [item for item in items_of(api, folder)[1] if item.state == "present"]
    sample = present[:: len(present) // _SAMPLE + 1]
    same_folder = folder["inode"] == folder_inode(root) and not os.path.exists(folder["path"])
    files = [(item, root / item.path) for item in sample if os.path.isfile(root / item.path)]
    same = sum(
        checksum(file) == item.sha256 or (same_folder and str(file.stat().st_ino) == item.inode) for item, file in files
    )
    return same / len(sample) if sample else 0


def folders_inside(folders: list[Folder], root: Path, project: str, own: Folder | None) -> set[str]:
    """The subfolders that are synced with this project by themselves. A note must not belong to two."""
    here = spelled(root)
    others = [
        each["path"]
        for each in folders
        if each is not own and (each["machine"], each["project"]) == (machine(), project)
    ]
    if not own and (outer := [path for path in others if here.startswith(f"{path}/")]):
        raise CommandError(
            f"{root} lies in {outer[0]}, which is synced with {project}. Sync that, or name another --project."
        )
    return {path.removeprefix(f"{here}/") for path in others if path.startswith(f"{here}/")}


def imported_items(api: Api, project: str, scan: Scan, moved_from: str | None) -> list[Item]:
    """What `orbit import` brought in from this folder, including notes that have since been renamed or deleted."""
    rows = [row for row in api.items("/imports", project=project, limit=500) if row["id"].startswith(("ent_", "fil_"))]
    if not (rows or moved_from):
        return []
    here, files = f"{spelled(scan.root)}/", {Path(file.on_disk): file for file in scan.files}
    known = recognise(api, project, scan.root, list(files), moved_from, is_it_the_same)
    paths = {earlier.id: spelled(file.relative_to(scan.root)) for file, earlier in known.items()}
    earlier_folders = {earlier.folder for earlier in known.values() if paths[earlier.id] == earlier.path}
    # Release 1.0.0 kept only a folder's name, and may have mixed several under it. There the bytes must agree.
    by_name = any(not os.path.isabs(folder) for folder in earlier_folders)
    renamed = {checksum(file) for file in files if file not in known} if by_name else set()
    items = []
    for row in rows:
        place = f"{row['folder']}/{row['path']}"
        path = paths.get(row["id"]) or (place.removeprefix(here) if place.startswith(here) else None)
        if not path and row["folder"] in earlier_folders and (os.path.isabs(row["folder"]) or row["sha256"] in renamed):
            path = row["path"]
        # A hidden file can be imported by itself, but no scan would find it.
        if path and "/." not in f"/{path}":
            items.append(Item(row["id"], path, row["sha256"], row["stamp"] or "", "present", None))
    return items
