"""This program's own path, and writing the files that commands leave on this machine."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orbit_client.private_files import replacing, sync_folder


def own_path() -> str:
    """Symlinks are kept, since an installer's link outlives the version that it points to."""
    return os.path.abspath(sys.argv[0])


@contextmanager
def creating_privately() -> Iterator[None]:
    """Whatever this process creates in the block, through any library, only its owner can read."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)


def move_durably(source: Path, target: Path) -> None:
    """The new name survives a power cut."""
    source.replace(target)
    sync_folder(target.parent)


def write_private(path: Path, content: bytes) -> None:
    """Replace a file whole or not at all, readable only by its owner. A symlink keeps pointing at it."""
    path.resolve().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
