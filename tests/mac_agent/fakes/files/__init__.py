"""Spotlight, the Trash and Finder aliases, over the real files of the test's home folder."""

import json
import sys
from pathlib import Path

from mac_agent.areas.files import spotlight
from tests.mac_agent.fakes.frameworks import NSObject, foundation, installed

_WITHOUT_UI_OR_MOUNTING = 256 | 512


class Files:
    def __init__(self, world):
        self.trash = world.home / ".Trash"
        self.trash_works = True
        self.aliases = {}  # path -> its original, or None where that is gone
        self._last_used = world.folder / "last_used.json"

    def use(self, path, moment):
        """Records that the owner opened a file."""
        used = json.loads(self._last_used.read_text()) if self._last_used.exists() else {}
        self._last_used.write_text(json.dumps(used | {str(path): moment.timestamp()}))


class NSURL(foundation.NSURL):
    @classmethod
    def URLByResolvingAliasFileAtURL_options_error_(cls, url, options, _):
        assert options == _WITHOUT_UI_OR_MOUNTING
        target = cls.files.aliases.get(Path(url.path()), url.path())
        return (cls.fileURLWithPath_(target), None) if target else (None, foundation.NSError(4))


class NSFileManager(NSObject):
    @classmethod
    def defaultManager(cls):
        return cls()

    def trashItemAtURL_resultingItemURL_error_(self, url, *_):
        if not self.files.trash_works:
            return False, None, foundation.NSError(3328, "The volume has no Trash.")
        path = Path(url.path())
        self.files.trash.mkdir(exist_ok=True)
        place = self.files.trash / path.name
        place = place.with_stem(f"{path.stem} 09.00.00") if place.exists() else place
        return True, NSURL.fileURLWithPath_(path.rename(place)), None


def install(world):
    files = Files(world)
    installed(world).provide(NSURL, NSFileManager, files=files)
    for path in (spotlight.MDFIND, spotlight.MDLS):
        programs = Path(__file__).with_name("programs.py")
        world.program(path, sys.executable, "-IS", programs, world.folder, Path(path).name)
    return files
