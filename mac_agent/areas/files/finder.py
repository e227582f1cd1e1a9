"""Finder's aliases and the Trash, through Foundation."""

from pathlib import Path
from typing import Any

from mac_agent.macos.frameworks import error_text, load, pool
from mac_protocol.errors import MacError


def _url(path: Path) -> Any:
    return load("Foundation").NSURL.fileURLWithPath_(str(path))


def alias_target(path: Path) -> Path | None:
    """Where a Finder alias leads, or the path itself if it is none. None if it would take a prompt or a mount."""
    foundation = load("Foundation")
    quietly = foundation.NSURLBookmarkResolutionWithoutUI | foundation.NSURLBookmarkResolutionWithoutMounting
    with pool():
        target, _ = foundation.NSURL.URLByResolvingAliasFileAtURL_options_error_(_url(path), quietly, None)
        return None if target is None else Path(target.path())


def trash(path: Path) -> Path:
    with pool():
        manager = load("Foundation").NSFileManager.defaultManager()
        moved, place, error = manager.trashItemAtURL_resultingItemURL_error_(_url(path), None, None)
        if not moved:
            raise MacError(f"macOS did not move it to the Trash: {error_text(error)}.")
        return Path(place.path())
