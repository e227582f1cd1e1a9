"""What is in the folder now."""

import hashlib
import os
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from app.cli.import_folders import ENDINGS, spelled
from app.cli.output import CommandError
from app.cli.syncing import write_back
from app.cli.syncing.rules import PLACEHOLDER, Rules, is_private, properties_of
from app.core.arguments.warnings import collect_warnings
from app.transfer.note_text import NOTE_BYTES, NOTE_ENDINGS
from app.transfer.notes import read_note

# Some file systems keep times to two seconds, so a file this new can change again without its stamp showing it.
_SETTLED_NS = 2 * 10**9
_UNSETTLED = "?"
# In the stamp of a file on a disk that is mounted inside the folder.
ON_ANOTHER_DISK = ":mounted"


@dataclass(eq=False)
class Local:
    path: str
    on_disk: str
    stamp: str
    modified: float
    excluded: bool
    # The rest is known once it has been read, or found untouched.
    sha256: str = ""
    private: bool = False
    blank: bool = False
    written_back: bool = False
    problem: str | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def inode(self) -> str:
        return self.stamp.partition(":")[0]

    @property
    def settled(self) -> bool:
        return not self.stamp.endswith(_UNSETTLED)

    @property
    def is_note(self) -> bool:
        return self.path.lower().endswith(NOTE_ENDINGS)

    @property
    def kept_out(self) -> bool:
        return self.excluded or self.private

    def read(self) -> bytes:
        """Fills in the rest, and returns a note's bytes. Only the start of a file that is too long for a note."""
        try:
            with open(self.on_disk, "rb") as file:
                data = file.read(NOTE_BYTES + 1) if self.is_note else b""
                self.sha256 = hashlib.file_digest(file, lambda: hashlib.sha256(data)).hexdigest()
                self.blank = _is_blank(data) if self.is_note else not file.tell()
        except OSError as error:
            self.problem = f"{error.strerror}."
            return b""
        properties, head = properties_of(data)
        with collect_warnings() as self.warnings:
            self.private = is_private(properties, head)
        self.written_back = write_back.MARK in properties
        return data


def _is_blank(data: bytes) -> bool:
    """Also a new note whose template has only properties without values."""
    bare = data.strip(b"\xef\xbb\xbf\0 \t\r\n")
    if bare.startswith(b"---") and bare.endswith(b"---"):
        with collect_warnings():
            return not read_note(bare.decode(errors="replace"), PurePosixPath("note.md")).content
    return not bare


@dataclass
class Scan:
    root: Path
    inode: str
    rules: Rules
    files: list[Local] = field(default_factory=list)
    # Files and folders that are there but cannot be read, each with the reason. Their entries stay as they are.
    unreadable: dict[str, str] = field(default_factory=dict)
    # The same, where that is no fault: links, and what a cloud has not downloaded.
    passed_over: dict[str, str] = field(default_factory=dict)
    # The folders that have another disk mounted on them, or lie in one.
    mounted: set[str] = field(default_factory=set)


def folder_inode(root: Path) -> str:
    try:
        with os.scandir(root):
            return str(root.stat().st_ino)
    except NotADirectoryError:
        raise CommandError(f"{root} is not a folder. `orbit import` takes a single file.") from None
    except FileNotFoundError:
        raise CommandError(f"{root} is missing, so nothing was archived. Is its disk mounted?") from None
    except OSError as error:
        raise CommandError(f"{root} cannot be read ({error.strerror}), so nothing was archived.") from None


def scan(root: Path, exclude: Sequence[str], known: Collection[str] = (), apart: Collection[str] = ()) -> Scan:
    """`known` paths count whatever their ending. The folders in `apart` are synced by themselves.

    Excluded folders are listed too, since a note that was moved into one must be withdrawn and not just archived.
    """
    found = Scan(root, folder_inode(root), Rules(exclude))
    device, waiting = root.stat().st_dev, [("", str(root))]
    while waiting:
        folder, on_disk = waiting.pop()
        try:
            with os.scandir(on_disk) as listing:
                entries = {entry.name: entry for entry in listing}
            if os.stat(on_disk).st_dev != device:
                found.mounted.add(folder)
        except OSError as error:
            if not found.rules.excludes_folder(folder):
                found.unreadable[folder] = f"{error.strerror}."
            continue
        found.rules.read_if_among(entries, folder, on_disk)
        own = write_back.names_in(Path(on_disk)) if write_back.LEDGER in entries else set()
        for name, entry in sorted(entries.items()):
            path = f"{folder}{'/' * bool(folder)}{name if name.isascii() else spelled(name)}"
            if name not in own and path not in apart and _add(found, folder, path, entry, known):
                waiting.append((path, entry.path))
    return found


def _add(found: Scan, folder: str, path: str, entry: os.DirEntry[str], known: Collection[str]) -> bool:
    """True for a folder that is to be scanned."""
    name = entry.name
    if name.startswith(".") and name.endswith(PLACEHOLDER):
        real = f"{folder}{'/' * bool(folder)}{spelled(name[1:].removesuffix(PLACEHOLDER))}"
        found.passed_over[real] = "iCloud has not downloaded it."
    # Word keeps a `~$` file beside each open document.
    if name.startswith((".", "~$")):
        return False
    try:
        if entry.is_symlink():
            if name.lower().endswith(ENDINGS) or entry.is_dir() or path in known:
                found.passed_over[path] = "It is a link, and was not followed."
        elif entry.is_dir():
            return True
        elif entry.is_file() and (name.lower().endswith(ENDINGS) or path in known):
            status = entry.stat()
            stamp = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
            stamp += ON_ANOTHER_DISK * (folder in found.mounted)
            stamp += _UNSETTLED * (abs(time.time_ns() - status.st_ctime_ns) < _SETTLED_NS)
            found.files.append(Local(path, entry.path, stamp, status.st_mtime, found.rules.excludes(path)))
    except FileNotFoundError:
        pass
    except OSError as error:
        found.unreadable[path] = f"{error.strerror}."
    return False
