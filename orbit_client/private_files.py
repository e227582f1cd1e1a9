"""Writing a file that only its owner can read, whole or not at all, so that it survives a power cut."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What the block writes becomes `path` if the block ends without an error. A symlink keeps pointing at it."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".orbit-") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            sync(file.fileno())
        draft.replace(path)
    sync_folder(path.parent)


def sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There fsync stops at the drive's cache. Network volumes refuse to go further.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_folder(folder: Path) -> None:
    """Until its folder is synced, a power cut can undo a file's creation or renaming."""
    if sys.platform == "win32":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)
