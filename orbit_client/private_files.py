"""Writing a file that only its owner can read, whole or not at all."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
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
            os.fsync(file.fileno())
        draft.replace(path)
    if sys.platform == "win32":
        return
    # Until its folder is synced, a power cut can undo the rename.
    descriptor = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
