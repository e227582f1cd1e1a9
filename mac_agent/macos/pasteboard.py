"""The clipboard, through AppKit."""

from typing import Any

from mac_agent.macos.frameworks import load, pool
from mac_protocol.errors import MacError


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
        return [str(url.path()) for url in urls if url is not None and url.path()]


def set_text(value: str) -> None:
    with pool():
        board = _general()
        board.clearContents()
        if not board.setString_forType_(value, load("AppKit").NSPasteboardTypeString):
            raise MacError("Another app took over the clipboard at the same moment, so the text is not on it.")
