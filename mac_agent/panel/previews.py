"""Thumbnails, icons and Quick Look. A file that no tool may read gets none of them."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mac_agent import checks, protected
from mac_agent.areas.files import finder
from mac_agent.areas.files.formats import extract
from mac_agent.calls import Mac
from mac_agent.macos import process
from mac_agent.macos.frameworks import load, pool
from mac_protocol.errors import MacError, NotFound, NotPermitted, Refused

QLMANAGE = "/usr/bin/qlmanage"
_PIXELS = 400
_ICON_POINTS = 96
_THUMBNAIL_SECONDS = 4
_QUICK_LOOK_SECONDS = 3600
_CHECKED_CHARS = 20_000
_DATALESS = 0x40000000  # SF_DATALESS: in the cloud, and reading it would download it
_PICTURES = ".png .jpg .jpeg .gif .heic .tif .tiff .webp .bmp .psd .mov .mp4 .m4v".split()
# qlmanage waits for ever on a kind of file that it cannot draw.
_DRAWN = (
    *_PICTURES,
    *".pdf .txt .md .rtf .csv .json .doc .docx .xls .xlsx .ppt .pptx .pages .numbers .key".split(),
)


def icon(path: Path) -> bytes:
    """The icon that Finder shows, as a PNG."""
    kit = load("AppKit")
    with pool():
        image = kit.NSWorkspace.sharedWorkspace().iconForFile_(str(path))
        picture, _ = image.CGImageForProposedRect_context_hints_(((0, 0), (_ICON_POINTS, _ICON_POINTS)), None, None)
        if picture is None:
            raise NotFound("It has no icon.")
        bitmap = kit.NSBitmapImageRep.alloc().initWithCGImage_(picture)
        return bytes(bitmap.representationUsingType_properties_(kit.NSBitmapImageFileTypePNG, {}))


class Previews:
    def __init__(self, mac: Mac) -> None:
        self._mac = mac
        self._looking = threading.Event()
        self._draw = lru_cache(maxsize=64)(self._draw_anew)

    def file(self, text: str) -> Path:
        """The rules are applied at each use, since a file may have been swapped for a link after it was found."""
        context = self._mac.context()
        if not any(checks.may_read(context, tool) for tool in ("search_files", "read_file")):
            raise Refused("This Mac's grant leaves out files.")
        path = context.files.readable(text)
        if context.settings.macos and (original := finder.alias_target(path)) not in (None, path):
            return context.files.readable(str(original))
        return path

    def thumbnail(self, text: str) -> bytes:
        path = self._on_a_mac(text)
        found = path.stat()
        if path.suffix.lower() in _DRAWN and not getattr(found, "st_flags", 0) & _DATALESS:
            return self._draw(path, found.st_mtime_ns, found.st_size) or icon(path)
        return icon(path)

    def quick_look(self, text: str) -> None:
        """One window at a time, until the owner closes it."""
        self._check_content(path := self._on_a_mac(text))
        self.close()
        self._looking = stop = threading.Event()

        def show() -> None:
            process.current_stop.set(stop)
            with suppress(MacError):
                process.run([QLMANAGE, "-p", str(path)], timeout=_QUICK_LOOK_SECONDS)

        threading.Thread(target=show, name="quick look").start()

    def close(self) -> None:
        self._looking.set()

    def _on_a_mac(self, text: str) -> Path:
        if not self._mac.settings.macos:
            raise NotPermitted("Quick Look needs macOS.")
        return self.file(text)

    def _check_content(self, path: Path) -> None:
        context, text = self._mac.context(), ""
        if not checks.may_read(context, "read_file"):
            raise Refused("This Mac's grant leaves out reading files.")
        with suppress(MacError):
            text = "" if path.suffix.lower() in _PICTURES else extract(context, path, _CHECKED_CHARS).text
        if protected.KEY_IN_TEXT.search(text) or protected.EXPORT_IN_TEXT.match(text):
            raise Refused("It holds keys or passwords, so it is not shown.")

    def _draw_anew(self, path: Path, *_version: int) -> bytes | None:
        """Nothing of it stays on the disk."""
        with suppress(MacError), TemporaryDirectory(dir=self._mac.context().state_folder("panel")) as folder:
            self._check_content(path)
            process.run([QLMANAGE, "-t", "-s", str(_PIXELS), "-o", folder, str(path)], timeout=_THUMBNAIL_SECONDS)
            return next((made.read_bytes() for made in Path(folder).glob("*.png")), None)
        return None
