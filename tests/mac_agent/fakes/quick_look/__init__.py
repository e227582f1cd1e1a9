"""Quick Look's thumbnails and window, and Finder's icons."""

import json
import sys
from functools import cache
from pathlib import Path

from mac_agent.panel import previews
from tests.mac_agent.fakes.frameworks import NSObject, installed
from tests.mac_agent.fakes.quick_look.program import png
from tests.mac_agent.fakes.workspace import NSWorkspace

_PNG = 4


class QuickLook:
    def __init__(self, record):
        self.record = record

    def asked(self, flag):
        """The names of the files that were drawn (-t) or shown (-p)."""
        lines = self.record.read_text().splitlines() if self.record.exists() else []
        return [name for given, name in map(json.loads, lines) if given == flag]


class NSImage(NSObject):
    def CGImageForProposedRect_context_hints_(self, rectangle, context, hints):
        return "a CGImage", rectangle


class NSBitmapImageRep(NSObject):
    def initWithCGImage_(self, picture):
        assert picture == "a CGImage"
        return self

    def representationUsingType_properties_(self, kind, properties):
        assert kind == _PNG
        return memoryview(_icon())


@cache
def _icon():
    return png(64, 64, lambda x, y: (40, 170 - y, 240, 255 * ((x - 32) ** 4 + (y - 32) ** 4 < 29**4)))


def install(world):
    record = world.folder / "qlmanage.jsonl"
    world.program(previews.QLMANAGE, sys.executable, "-IS", Path(__file__).with_name("program.py"), record)
    world.monkeypatch.setattr(NSWorkspace, "iconForFile_", lambda self, path: NSImage(), raising=False)
    installed(world).provide(NSBitmapImageRep)
    return QuickLook(record)
