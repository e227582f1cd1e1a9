"""The code and docs of Orbit 1.0.0, taken from git. A shallow clone does not have them."""

import io
import os
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMMIT = "bbbac0a"
STORED = Path(__file__).with_name("released") / "1.0.0"


@cache
def _archive():
    return subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)


def pages():
    """The text of each page of its docs, by path."""
    with tarfile.open(fileobj=io.BytesIO(_archive())) as archive:
        names = [name for name in archive.getnames() if name == "README.md" or Path(name).match("docs/*.md")]
        return {name: archive.extractfile(name).read().decode() for name in names}


class OldCode:
    def __init__(self, folder):
        self.folder = folder
        with tarfile.open(fileobj=io.BytesIO(_archive())) as archive:
            archive.extractall(folder, filter="data")

    def python(self, *arguments, **variables):
        """The arguments of `subprocess.Popen` for a Python that finds these packages before the installed ones."""
        return {
            "args": [sys.executable, *map(str, arguments)],
            "env": os.environ | {"PYTHONPATH": str(self.folder)} | {name: str(v) for name, v in variables.items()},
            "cwd": self.folder,
        }

    def output(self, *arguments, **variables):
        return subprocess.check_output(**self.python(*arguments, **variables), text=True)
