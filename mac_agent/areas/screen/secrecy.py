"""Whether a window shows what the file tools refuse. It decides for the outline, the picture and every action."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from mac_agent.areas.apps.off_limits import is_browser, previews_files
from mac_agent.areas.apps.windows import SECRET_FILE, document_objection, file_of, holds_secret, names_secret
from mac_agent.areas.screen.tree import Node
from mac_agent.context import Context
from mac_agent.macos.workspace import RunningApp
from orbit_formats.decoding import decode

_START_BYTES = 32 * 1024
_DATALESS = 0x40000000  # SF_DATALESS: in the cloud, and reading it would download it


def _starts_with_secret(path: Path) -> bool:
    """A preview or a spreadsheet draws a file's text without giving it to the accessibility system."""
    with suppress(OSError):
        found = path.stat()
        if stat.S_ISREG(found.st_mode) and not getattr(found, "st_flags", 0) & _DATALESS:
            with path.open("rb") as file:
                start = file.read(_START_BYTES)
            return holds_secret(decoded.text if (decoded := decode(start)) else start.decode(errors="replace"))
    return False


def _is_refused_file(context: Context, app: RunningApp, url: str) -> bool:
    if (path := file_of(url)) is None or ".app/Contents/" in str(path):
        return False
    # An app keeps untitled documents in its own container in ~/Library, and a folder's name there is no secret.
    is_open = path.is_relative_to(context.home / "Library/Containers" / app.bundle_id) or os.path.isdir(path)
    return context.files.is_protected(path, revealing=is_open) or _starts_with_secret(path)


def _previewing(app: RunningApp, nodes: list[Node]) -> list[Node]:
    """Finder shows the content of any file: in its icon, its preview or Quick Look. So does any app's Open dialog."""
    if previews_files(app):
        return nodes
    return [inner for node in nodes if node.is_dialog for inner, _ in node.walk() if file_of(inner.url)]


def objection(context: Context, app: RunningApp, window: Node, *, is_whole: bool) -> str | None:
    nodes = [node for node, _ in window.walk()]
    if any(node.holds_secret for node in nodes) or holds_secret("\n".join(node.value for node in nodes if node.value)):
        return "it shows a private key or a list of passwords"
    files = _previewing(app, nodes)
    if (
        (not is_browser(app) and not previews_files(app) and names_secret(window.name))
        or any(names_secret(node.name) or names_secret(node.value) for node in files)
        or any(document_objection(context, node.url) for node in files)
        or any(
            _is_refused_file(context, app, url) for url in {window.element.text("Document"), *(n.url for n in files)}
        )
    ):
        return SECRET_FILE
    if previews_files(app) and not is_whole:
        return "it shows too many files to check them for keys and passwords"
    return None
