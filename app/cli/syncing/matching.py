"""Which file on disk is which of Orbit's items, through edits, renames and moves."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from app.cli.syncing.scanning import Local
from orbit_formats.decoding import decode

# The share of two texts' words that they must have in common to be one note that was both moved and edited.
_ALIKE = 0.7
# The same, where the file also has its old name or inode. An inode alone proves nothing, since a freed one is reused.
_ALIKE_WITH_A_SIGN = 0.4
_MOST_COMPARED = 200


class Item(NamedTuple):
    """A file as it was last synced."""

    id: str
    path: str
    sha256: str
    stamp: str
    state: str
    trust: str | None

    @property
    def inode(self) -> str:
        return self.stamp.partition(":")[0]


Either = Item | Local


class Matching:
    """`pairs` has each file with its item. `files` and `items` are those that are left."""

    def __init__(self, items: list[Item], files: list[Local]) -> None:
        self.items, self.files, self.pairs = items, files, dict[Local, Item]()

    def match(self, text_of: Callable[[Item], str]) -> None:
        """The surest signs come first. `text_of` fetches an entry's text."""
        self._read_what_may_have_changed()
        self._pair(lambda each: (each.path, each.sha256))
        self._pair(lambda each: (each.inode, each.sha256))
        self._pair(lambda each: each.path)
        if self._missing():
            for file in self.files:
                if not file.sha256:
                    file.read()
        self._pair(lambda each: (posixpath.basename(each.path), each.sha256))
        self._pair(lambda each: each.sha256)
        self._pair(lambda each: (each.path, each.sha256), gone=True)
        self._pair_alike(text_of)
        self._pair(lambda each: each.path, gone=True)
        self._pair(lambda each: each.sha256, gone=True)

    def _read_what_may_have_changed(self) -> None:
        untouched = {(item.path, item.stamp): item for item in self.items}
        inodes = {item.inode for item in self.items}
        for file in self.files:
            item = untouched.get((file.path, file.stamp)) if file.settled else None
            # Only reading a withdrawn note shows whether it is private.
            if item and (item.state == "present" or file.excluded):
                file.sha256 = item.sha256
            elif not file.excluded or file.inode in inodes:
                file.read()
        # An editor may empty a file for a moment, so a blank one is treated as a missing one is.
        self.files = [file for file in self.files if not (file.blank or file.written_back)]

    def _missing(self) -> list[Item]:
        return [item for item in self.items if item.state == "present"]

    def _pair(self, key: Callable[[Either], Hashable], *, gone: bool = False) -> None:
        waiting: dict[Hashable, list[Item]] = defaultdict(list)
        for item in self.items:
            if (item.state == "gone") == gone:
                waiting[key(item)].append(item)
        # Of two copies, the one that is synced continues the entry.
        files = sorted(self.files, key=lambda file: file.kept_out)
        self._take([(file, same.pop(0)) for file in files if (same := waiting.get(key(file)))])

    def _pair_alike(self, text_of: Callable[[Item], str]) -> None:
        notes = [file for file in self.files if file.is_note and file.sha256]
        missing = [item for item in self._missing() if item.id.startswith("ent_")] if notes else []
        by_sign: dict[str, list[Local]] = defaultdict(list)
        for file in notes:
            by_sign[file.inode].append(file)
            by_sign[posixpath.basename(file.path)].append(file)
        newest = sorted(notes, key=lambda file: -file.modified)[:_MOST_COMPARED]
        words: dict[Local, set[str]] = {}
        scored = []
        for number, item in enumerate(missing):
            signed = (by_sign[item.inode] + by_sign[posixpath.basename(item.path)])[:_MOST_COMPARED]
            compared = dict.fromkeys(signed + (newest if number < _MOST_COMPARED else []))
            before = _words(text_of(item)) if compared else set()
            for file in compared if before else ():
                if file not in words:
                    words[file] = _words(decoded.text if (decoded := decode(file.read())) else "")
                share = 2 * len(before & words[file]) / (len(before) + len(words[file]))
                if share >= (_ALIKE_WITH_A_SIGN if file in signed else _ALIKE):
                    scored.append((share + (file in signed), file, item))
        pairs: dict[Local, Item] = {}
        for _, file, item in sorted(scored, key=lambda each: -each[0]):
            if file not in pairs and item not in pairs.values():
                pairs[file] = item
        self._take(pairs.items())

    def _take(self, pairs: Iterable[tuple[Local, Item]]) -> None:
        if new := dict(pairs):
            self.pairs |= new
            taken = {item.id for item in new.values()}
            self.items = [item for item in self.items if item.id not in taken]
            self.files = [file for file in self.files if file not in new]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
