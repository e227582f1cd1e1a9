"""Changes to the disk that never leave half a file and never replace one by accident."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from urllib.parse import quote

from mac_agent.context import Context
from mac_protocol.errors import Changed, MacError, OutcomeUnknown
from orbit_client.private_files import sync, sync_folder


def identity(path: Path) -> str:
    """Device, inode, length and modification time: an approval holds only while they stay the same."""
    try:
        found = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return "absent"
    return f"{found.st_dev}:{found.st_ino}:{found.st_size}:{found.st_mtime_ns}"


@contextmanager
def unchanged(path: Path, seen: str) -> Iterator[None]:
    """Checks the identity once more just before the change, and words what the system refuses."""
    if identity(path) != seen:
        raise Changed("The file changed after the card was made, so nothing was done. Look again and ask anew.")
    try:
        yield
    except PermissionError:
        raise
    except OSError as error:
        raise MacError(f"The system refused, and nothing was changed: {error.strerror}.") from error


def write(path: Path, data: bytes, *, replacing: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if replacing:
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            sync(file.fileno())
        if not replacing:
            path.touch(exist_ok=False)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    # The file is written, so a folder that cannot be synced is no failure.
    with suppress(OSError):
        sync_folder(path.parent)


def move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.rename(destination)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        try:
            shutil.move(source, destination)
        except OSError as failure:
            raise OutcomeUnknown("Moving it to the other disk failed on the way. Look in both places.") from failure


def trash_without_macos(context: Context, path: Path) -> Path:
    """The home trash of the freedesktop.org specification, which the file managers of other systems restore from."""
    trash = Path(context.settings.env.get("XDG_DATA_HOME") or context.home / ".local/share") / "Trash"
    (trash / "info").mkdir(mode=0o700, parents=True, exist_ok=True)
    names = (f"{path.stem} {number}{path.suffix}" if number > 1 else path.name for number in count(1))
    name = next(name for name in names if not os.path.lexists(trash / "files" / name))
    info = f"[Trash Info]\nPath={quote(bytes(path))}\nDeletionDate={context.now:%Y-%m-%dT%H:%M:%S}\n"
    (trash / "info" / f"{name}.trashinfo").write_text(info)
    move(path, trash / "files" / name)
    return trash / "files" / name
