"""What keeps a note out: `--exclude`, `.orbitignore`, and `private: true` in its front matter."""

import hashlib
import posixpath
import re
import sys
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from app.cli.output import CommandError
from app.core.arguments.warnings import collect_warnings, warn
from app.transfer import front_matter
from orbit_formats.decoding import decode

IGNORE_FILE = ".orbitignore"
PLACEHOLDER = ".icloud"
_HEAD = re.compile(r"\A\s*---\s*\n(.*?)(?:^(?:---|\.\.\.)\s*$|\Z)", re.DOTALL | re.MULTILINE)
_PRIVATE_LINE = re.compile(r"^[^\S\n]*[\"']?private[\"']?[^\S\n]*:(.*)", re.IGNORECASE | re.MULTILINE)
_YES, _NO = ("true", "yes", "y", "on", "1"), ("false", "no", "n", "off", "0", "null", "~", "")


class Rules:
    def __init__(self, exclude: Sequence[str]) -> None:
        # A shell completes a folder's name as `./Diary/`, which in gitignore's syntax matches nothing.
        self._option = _spec([re.sub(r"^\./", "/", each) for each in exclude], "--exclude") if exclude else None
        self._by_folder: dict[str, GitIgnoreSpec] = {}
        self._texts: dict[str, str] = {}
        self._folders: dict[str, bool] = {"": False}

    @property
    def checksum(self) -> str:
        return hashlib.sha256(ascii(sorted(self._texts.items())).encode()).hexdigest() if self._texts else ""

    def read_if_among(self, names: Collection[str], folder: str, on_disk: str) -> None:
        """Going on without a file's rules, as when iCloud has only a placeholder, would send what they keep out."""
        if self.excludes_folder(folder) or not (IGNORE_FILE in names or f".{IGNORE_FILE}{PLACEHOLDER}" in names):
            return
        file = Path(on_disk, IGNORE_FILE)
        try:
            decoded = decode(file.read_bytes())
        except OSError as error:
            raise CommandError(f"{file} cannot be read ({error.strerror}), so nothing was sent.") from None
        if decoded is None or "\0" in decoded.text:
            raise CommandError(f"{file} is not text, so nothing was sent. Save it as UTF-8.")
        self._texts[folder] = decoded.text
        self._by_folder[folder] = _spec(decoded.text.splitlines(), str(file))

    def excludes(self, path: str) -> bool:
        if not (self._option or self._by_folder):
            return False
        return self.excludes_folder(posixpath.dirname(path)) or self._matches(path, "")

    def excludes_folder(self, folder: str) -> bool:
        """As in git, nothing brings back what lies in an excluded folder."""
        if folder not in self._folders:
            self._folders[folder] = self.excludes_folder(posixpath.dirname(folder)) or self._matches(folder, "/")
        return self._folders[folder]

    def _matches(self, path: str, ending: str) -> bool:
        if self._option and self._option.match_file(_spelled(path + ending)):
            return True
        folder = path
        while folder:
            folder = posixpath.dirname(folder)
            if (spec := self._by_folder.get(folder)) is not None:
                inside = path[len(folder) :].lstrip("/") + ending
                if (verdict := spec.check_file(_spelled(inside)).include) is not None:
                    return verdict
        return False


def _spelled(text: str) -> str:
    """A Mac's names ignore case, and so does git there."""
    return unicodedata.normalize("NFC", text.lower() if sys.platform == "darwin" else text)


def _spec(lines: Sequence[str], source: str) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(map(_spelled, lines))
    except (ValueError, re.error) as error:
        raise CommandError(f"{source} has a pattern that cannot be read, so nothing was sent: {error}") from None


def properties_of(data: bytes) -> tuple[dict[str, object], str]:
    """A note's properties and the text of its front matter, even where the rest of it is not readable text."""
    plain = data.replace(b"\0", b"").lower()
    if b"private" not in plain and b"orbit_id" not in plain:
        return {}, ""
    decoded = decode(data)
    text = re.sub(r"\r\n?", "\n", decoded.text if decoded else data.decode("utf-8-sig", "replace"))
    text = text.replace("\0", "").lstrip("\ufeff").removeprefix("ï»¿")
    with collect_warnings():
        properties = front_matter.split(text)[0]
    return properties, head[1] if (head := _HEAD.match(text)) else ""


def is_private(properties: dict[str, object], head: str) -> bool:
    """Front matter that is not valid YAML, or not closed, still counts. So does a value that is neither yes nor no."""
    given = [str(value) for name, value in properties.items() if re.fullmatch(r"private( \(\d+\))?", name)]
    for value in given if properties else _PRIVATE_LINE.findall(head):
        word = value.partition("#")[0].strip().strip("\"'").lower()
        if word not in _NO:
            if word not in _YES:
                warn(f"private: {word[:40]!r} is neither true nor false, so the note was kept out.")
            return True
    return False
