"""A list of what was added to a client's settings, so that exactly that can be taken back."""

import hashlib
from collections.abc import MutableMapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from app.cli.client_files import SettingsFile
from app.cli.local_files import write_private


@dataclass
class Change:
    """`opened`: the file was first edited, and `value` is its last white space, or None if it did not exist.
    `made`: a section or list was made. `set`: a setting was, and `value` is what it had been.
    `added`: `value` was added to a list. `wrote`: a whole file was written, and `value` is its digest.
    """

    kind: Literal["opened", "made", "set", "added", "wrote"]
    file: str
    is_toml: bool = False
    place: list[str] = field(default_factory=list)
    value: Any = None
    # The folder whose connection it belongs to. None if it serves them all.
    folder: str | None = None


class Changes:
    """Its methods note a change and edit the document. The caller stores the list, and then saves the file."""

    def __init__(self, stored: list[dict[str, Any]]) -> None:
        self.every = [Change(**each) for each in stored]

    def will_set(self, file: SettingsFile, place: Sequence[str], folder: str | None = None) -> None:
        self._will_make(file, place[:-1])
        self._note(Change("set", str(file.path), file.is_toml, list(place), file.find(place), folder))

    def add(self, file: SettingsFile, place: Sequence[str], value: Any) -> None:
        self._will_make(file, place)
        if file.find(place) is None:
            file.put(place, [])
        if not isinstance(values := file.find(place), list):
            raise file.cannot_edit(f"{place[-1]} is not a list")
        if value not in values:
            values.append(value)
            self.every.append(Change("added", str(file.path), file.is_toml, list(place), value))

    def drop_other_hooks(self, file: SettingsFile, place: Sequence[str], current: Any) -> None:
        """Those that Orbit added when it was installed somewhere else."""
        for each in list(self.every):
            if (each.kind, each.file, each.place) == ("added", str(file.path), list(place)) and each.value != current:
                _take_back(each, file)
                self.every.remove(each)

    def write(self, path: Path, content: bytes) -> None:
        """A file that is the user's own, or that they have edited, stays."""
        earlier = next((each for each in self.every if (each.kind, each.file) == ("wrote", str(path))), None)
        if not path.exists() or (earlier and earlier.value == _digest(path.read_bytes())):
            write_private(path, content)
            self.every = [each for each in self.every if each is not earlier]
            self.every.append(Change("wrote", str(path), value=_digest(content)))

    def take_back(self, folder: str, *, is_last: bool) -> None:
        chosen = [each for each in reversed(self.every) if is_last or each.folder == folder or each.kind == "made"]
        # Every file is read before any is written, so that a broken one leaves all as they are.
        edited = [each for each in chosen if each.kind != "wrote" and Path(each.file).exists()]
        files = {each.file: SettingsFile(Path(each.file), is_toml=each.is_toml) for each in edited}
        for each in edited:
            _take_back(each, files[each.file])
        endings = {each.file: each.value for each in self.every if each.kind == "opened"}
        for name, file in files.items():
            if endings[name] is None and not file.document:
                _remove(file.path)
            else:
                file.save(ending=endings[name])
        for each in chosen:
            with suppress(FileNotFoundError):
                if each.kind == "wrote" and _digest(Path(each.file).read_bytes()) == each.value:
                    _remove(Path(each.file))
        self.every = [each for each in self.every if not is_last and each.folder != folder]

    def _will_make(self, file: SettingsFile, place: Sequence[str]) -> None:
        ending = file.text[len(file.text.rstrip()) :] if file.path.exists() else None
        self._note(Change("opened", str(file.path), file.is_toml, value=ending))
        for depth in range(1, len(place) + 1):
            if file.find(place[:depth]) is None:
                self._note(Change("made", str(file.path), file.is_toml, list(place[:depth])))

    def _note(self, change: Change) -> None:
        """Only the first time counts, since that saw the user's own value."""
        if all((each.kind, each.file, each.place) != (change.kind, change.file, change.place) for each in self.every):
            self.every.append(change)


def _take_back(change: Change, file: SettingsFile) -> None:
    section, found = file.find(change.place[:-1]), file.find(change.place)
    if change.kind == "opened" or found is None or not isinstance(section, MutableMapping):
        return
    if change.kind == "added":
        if isinstance(found, list) and change.value in found:
            found.remove(change.value)
    elif change.kind == "set" and change.value is not None:
        section[change.place[-1]] = change.value
    elif change.kind == "set" or not found:
        del section[change.place[-1]]


def _remove(path: Path) -> None:
    path.unlink()
    with suppress(OSError):
        path.parent.rmdir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
