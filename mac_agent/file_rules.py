"""Which paths the tools may touch. A path is checked as written, and again with its links resolved."""

import os
import re
import stat
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from mac_agent import protected
from mac_agent.settings import Settings
from mac_protocol import content
from mac_protocol.content import visible
from mac_protocol.errors import Invalid, NotFound, Refused

_MAX_PATH_CHARS = 1024
_MAX_NAME_BYTES = 255
_KEYNOTE_MIN_BYTES = 256 * 1024
_DATALESS = 0x40000000  # SF_DATALESS: in the cloud, and reading it would download it
# Another account's, or the owner's own on a backup disk.
_ANY_LIBRARY = re.compile(r"/users/[^/]+/library(?!/mobile documents|/cloudstorage)(?:/|$)")


def _comparable(path: Path | str) -> str:
    """As a Mac's disk compares names, ignoring case, Unicode form and joiners. /etc and /var are in /private."""
    return unicodedata.normalize("NFKC", visible(str(path))).casefold().removeprefix("/private")


def _within(path: str, folders: Iterable[str]) -> bool:
    return any(path == folder or path.startswith(folder + "/") for folder in folders)


def _is_keynote(path: Path) -> bool:
    try:
        found = path.stat()
        if stat.S_ISDIR(found.st_mode) or found.st_size > _KEYNOTE_MIN_BYTES:
            return True
        if not stat.S_ISREG(found.st_mode) or getattr(found, "st_flags", 0) & _DATALESS:
            return False
        with path.open("rb") as file:
            return file.read(4) == b"PK\x03\x04"
    except OSError:
        return False


def _inodes(paths: Iterable[Path]) -> set[tuple[int, int]]:
    """Of the files that have more than one name."""
    inodes = set()
    for path in paths:
        with suppress(OSError):
            if stat.S_ISREG((found := path.lstat()).st_mode) and found.st_nlink > 1:
                inodes.add((found.st_dev, found.st_ino))
    return inodes


class FileRules:
    def __init__(self, settings: Settings) -> None:
        self.home = settings.home
        self._real_home = settings.home.resolve()
        self._own = [settings.state, self.home / ".orbit", *self._named_by(settings, ["ORBIT_HOME"])]
        elsewhere = [*self._named_by(settings, protected.SECRET_PLACE_VARIABLES), *self._hidden_links()]
        elsewhere = [path for path in elsewhere if not self._real_home.is_relative_to(os.path.realpath(path))]
        self._secrets = self._spellings(
            [*self._own, *elsewhere, *(self.home / name for name in protected.SECRET_FOLDERS)]
        )
        self._library = self._spellings([self.home / "Library"])
        self._cloud = self._spellings(self.home / name for name in protected.CLOUD_FOLDERS)
        self._linked_nearby: dict[Path, set[tuple[int, int]]] = {}

    def _named_by(self, settings: Settings, variables: Iterable[str]) -> list[Path]:
        texts = filter(None, (settings.env.get(name) for name in variables))
        return [self.home / text[2:] if text.startswith("~/") else Path(text).absolute() for text in texts]

    def _hidden_links(self) -> list[Path]:
        """Many people keep ~/.zshrc and its like in a visible folder, and link to them."""
        return [path for pattern in (".*", ".config/*") for path in self.home.glob(pattern) if path.is_symlink()]

    @staticmethod
    def _spellings(paths: Iterable[Path]) -> set[str]:
        return {_comparable(form) for path in paths for form in (path, os.path.realpath(path))}

    def expand(self, text: str) -> Path:
        if "\0" in text or len(text) > _MAX_PATH_CHARS:
            raise Invalid(f"A path has at most {_MAX_PATH_CHARS} characters and no NUL character.")
        if any(len(os.fsencode(part)) > _MAX_NAME_BYTES for part in text.split("/")):
            raise Invalid(f"The name of a file or folder has at most {_MAX_NAME_BYTES} bytes.")
        if text == "~" or text.startswith("~/"):
            text = f"{self.home}/{text[2:]}"
        if not text.startswith("/"):
            raise Invalid(f'"{visible(text)}" is not a full path. Start it with / or ~/.')
        return Path(os.path.normpath("/" + text.lstrip("/")))

    def shown(self, path: Path) -> str:
        """The path as a model is given it. `readable` and `changeable` take it back in this form."""
        for home in (self.home, self._real_home):
            if path.is_relative_to(home):
                return visible(str("~" / path.relative_to(home)))
        return visible(str(path))

    def objection(self, path: Path, *, revealing: bool = False) -> str | None:
        """Why this spelling of a path is off limits, if it is. Showing ~/Library in Finder discloses nothing."""
        name = _comparable(path)
        # The home folder may itself be anywhere.
        home = next((home for home in (self.home, self._real_home) if path.is_relative_to(home)), None)
        chosen = path.relative_to(home).parts if home else path.parts
        parts = [_comparable(part) for part in chosen]
        last = parts[-1] if parts else ""
        if _within(name, protected.SYSTEM_FOLDERS):
            return "is a system path; use the file's ordinary path"
        in_library = (_within(name, self._library) or _ANY_LIBRARY.search(name)) and not _within(name, self._cloud)
        if any(visible(part).startswith(".") and part != protected.DRIVE_SHORTCUTS for part in chosen):
            return "is hidden or in a hidden folder. Such files may hold keys or passwords, so no tool touches them"
        if (
            _within(name, (*self._secrets, *protected.SYSTEM_SECRETS))
            or protected.has_secret_part(parts)
            or (protected.is_secret_file(last) and not os.path.isdir(path))
            or (in_library and any(manager in name for manager in protected.PASSWORD_MANAGERS))
            or (protected.original_name(last).endswith(".key") and not _is_keynote(path))
        ):
            return "may hold keys or passwords, which no tool touches"
        if in_library and not revealing:
            return "is in ~/Library, of which only iCloud Drive and cloud storage are open to tools"
        return None

    def is_protected(self, path: Path, *, revealing: bool = False) -> bool:
        """For lists: whether to leave this path out."""
        real = Path(os.path.realpath(path))
        return bool(self.objection(path, revealing=revealing) or self._real_objection(real, revealing))

    def _real_objection(self, real: Path, revealing: bool) -> str | None:
        if reason := self.objection(real, revealing=revealing):
            return reason
        if self._is_orbits(real):
            return "belongs to Orbit itself, which no tool touches"
        return "is a second name of a file that no tool touches" if self._is_second_name(real) else None

    def _is_orbits(self, real: Path) -> bool:
        """A server's home that this process was not told about."""
        folders = (folder for folder in (real, *real.parents) if not self._real_home.is_relative_to(folder))
        return any(all(os.path.exists(folder / name) for name in protected.ORBIT_HOME_FILES) for folder in folders)

    def _is_second_name(self, real: Path) -> bool:
        """A hard link does not say where its other names are, so the likely places are searched."""
        if not os.path.isfile(real) or (found := real.stat()).st_nlink == 1:
            return False
        if real.parent not in self._linked_nearby:
            nearby = [path for path in real.parent.glob("*") if self.objection(path)]
            self._linked_nearby[real.parent] = _inodes([*nearby, *real.parent.glob(".*/*")])
        return (found.st_dev, found.st_ino) in self._linked_at_home | self._linked_nearby[real.parent]

    @cached_property
    def _linked_at_home(self) -> set[tuple[int, int]]:
        hidden = (path for pattern in (".*", ".*/*", ".config/*/*") for path in self.home.glob(pattern))
        return _inodes([*hidden, *(key for folder in self._own for key in folder.glob("*.key"))])

    def holds_protected(self, folder: Path) -> bool:
        """Whether moving this folder would carry off a place that is protected only by where it is."""
        return any(_within(place, [_comparable(folder)]) for place in (*self._secrets, *self._library))

    def readable(self, text: str, *, revealing: bool = False) -> Path:
        """The real path of something that exists and may be read."""
        path = self._locate(text, revealing)
        real = self._resolve(path, text, revealing)
        if not real.exists():
            raise self._not_found(text)
        return real

    def changeable(self, text: str) -> Path:
        """The real path of something that may be changed or created. No part that the caller chose is a symlink."""
        path = self._locate(text, revealing=False)
        real = self._resolve(path, text, revealing=False)
        for part in (path, *path.parents):
            # macOS itself links /tmp and /var, and a home folder may be linked too.
            is_given = self.home.is_relative_to(part) or str(part) in ("/tmp", "/var")
            if part.is_symlink() and not is_given:
                raise Refused(f"{self.shown(part)} is a symbolic link, and changes do not follow links.")
        return real

    def _resolve(self, path: Path, text: str, revealing: bool) -> Path:
        real = Path(os.path.realpath(path))
        if reason := self._real_objection(real, revealing):
            raise Refused(f"{visible(text)} {reason}.")
        return real

    def _not_found(self, text: str) -> NotFound:
        return NotFound(f"{visible(text)} was not found. Use a path exactly as a search or listing gave it.")

    def _locate(self, text: str, revealing: bool) -> Path:
        path = self.expand(text)
        if reason := self.objection(path, revealing=revealing):
            raise Refused(f"{visible(text)} {reason}.")
        if os.path.lexists(path):
            return path
        # The caller may have the path as it was shown, without its invisible characters and with ‹ for <.
        found = Path("/")
        for part in path.parts[1:]:
            if not os.path.lexists(found / part) and found.is_dir() and not self.is_protected(found):
                alike = [name for name in os.listdir(found) if part in (shown := visible(name), content.real(shown))]
                if len(alike) == 1 and not self.is_protected(found / alike[0]):
                    part = alike[0]
            found /= part
        return found
