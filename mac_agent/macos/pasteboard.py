"""The clipboard, through AppKit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mac_agent import skipped
from mac_agent.macos.frameworks import load, pool
from mac_protocol.errors import MacError

_TRANSIENT = "org.nspasteboard.TransientType"  # Clipboard managers keep nothing that has this type.
# Password managers add one of these types to what they copy.
SECRET_TYPES = {"org.nspasteboard.ConcealedType", _TRANSIENT, "com.agilebits.onepassword"}
_TAKEN_OVER = "Another app took over the clipboard at the same moment, so the text is not on it."


def _general() -> Any:
    return load("AppKit").NSPasteboard.generalPasteboard()


def types() -> list[str]:
    with pool():
        return [str(kind) for kind in _general().types() or ()]


def change_count() -> int:
    with pool():
        return int(_general().changeCount())


def text() -> str | None:
    with pool():
        found = _general().stringForType_(load("AppKit").NSPasteboardTypeString)
        return None if found is None else str(found)


def file_paths() -> list[str]:
    appkit = load("AppKit")
    with pool():
        links = [item.stringForType_(appkit.NSPasteboardTypeFileURL) for item in _general().pasteboardItems() or ()]
        # Finder copies references such as file:///.file/id=1.2, which only NSURL can turn into paths.
        urls = [appkit.NSURL.URLWithString_(link) for link in links if link]
        return skipped.present("files", (str(url.path()) if url is not None and url.path() else None for url in urls))


def set_text(value: str) -> None:
    with pool():
        board = _general()
        board.clearContents()
        if not board.setString_forType_(value, load("AppKit").NSPasteboardTypeString):
            raise MacError(_TAKEN_OVER)


def _copy_of(item: Any) -> Any:
    """An item is void once the clipboard is cleared."""
    copy = load("AppKit").NSPasteboardItem.alloc().init()
    for kind in item.types() or ():
        if (data := item.dataForType_(kind)) is not None:
            copy.setData_forType_(data, kind)
    return copy


@contextmanager
def borrowed(value: str) -> Iterator[Callable[[], bool]]:
    """Holds `value` for a moment, and then again what it held, unless the owner has copied something since.

    A password is not put back, because its manager would no longer clear it. Gives a way to ask whether `value` is
    still there.
    """
    with pool():
        board = _general()
        kept = [] if SECRET_TYPES & set(types()) else [_copy_of(item) for item in board.pasteboardItems() or ()]
        item = load("AppKit").NSPasteboardItem.alloc().init()
        item.setString_forType_(value, load("AppKit").NSPasteboardTypeString)
        item.setString_forType_("", _TRANSIENT)
        ours = int(board.clearContents())
        try:
            if not board.writeObjects_([item]):
                raise MacError(_TAKEN_OVER)
            yield lambda: change_count() == ours
        finally:
            if change_count() == ours:
                board.clearContents()
                if kept:
                    board.writeObjects_(kept)
