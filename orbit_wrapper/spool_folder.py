"""The folder `spool` in the home folder, where output stays that Orbit has not taken."""

import os
import shutil
from pathlib import Path

from orbit_client.local import DEFAULT_HOME
from orbit_client.private_files import replacing


def path() -> Path:
    # An empty ORBIT_HOME names no server or key, but a command's output still needs a place to stay.
    return Path(os.environ.get("ORBIT_HOME", "").strip() or DEFAULT_HOME).expanduser().absolute() / "spool"


def created() -> Path:
    folder = path()
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def copy_in(source: Path, name: str) -> Path:
    target = created() / name
    with source.open("rb") as content, replacing(target) as file:
        shutil.copyfileobj(content, file)
    return target
