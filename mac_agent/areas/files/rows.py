"""Files as rows of a list: a line for the model, data for programs and a card for the owner."""

import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from mac_agent import dates, skipped
from mac_agent.areas.files.launchable import is_package
from mac_agent.context import Context
from mac_protocol.content import line, visible
from mac_protocol.results import Item, Result
from orbit_formats.sizes import byte_size

_ICLOUD = ("Library", "Mobile Documents")


@dataclass(frozen=True)
class Row:
    path: Path
    at: float
    size: int | None  # None for a folder or a package

    @property
    def is_folder(self) -> bool:
        return self.size is None and not is_package(self.path)


def existing(paths: Iterable[Path]) -> list[Row]:
    """Spotlight's index lags behind the disk, so a file that is gone is no item. A link that leads nowhere is one."""
    rows = []
    for path in paths:
        with skipped.if_bad("files"):
            try:
                found = path.stat()
            except (FileNotFoundError, NotADirectoryError):
                skipped.count("files", path.is_symlink())
                continue
            datetime.fromtimestamp(found.st_mtime, UTC)  # Some disks hold dates that no calendar has.
            rows.append(Row(path, found.st_mtime, None if stat.S_ISDIR(found.st_mode) else found.st_size))
    return rows


def finder_name(folder: Path, home: Path) -> str:
    """'Documents ▸ Invoices', or 'iCloud Drive ▸ Keynote' for Library/Mobile Documents/com~apple~Keynote/Documents."""
    if not folder.is_relative_to(home):
        return visible(str(folder))
    parts = folder.relative_to(home).parts
    if parts[:2] == _ICLOUD and len(parts) > 2:
        app, rest = parts[2].rpartition("~")[2], parts[3:]
        inside = rest if app == "CloudDocs" else (app, *(rest[1:] if rest[:1] == ("Documents",) else rest))
        parts = ("iCloud Drive", *inside)
    elif parts[:2] == ("Library", "CloudStorage"):
        parts = parts[2:]
    return visible(" ▸ ".join(parts)) or "Home"


def item(context: Context, row: Row) -> Item:
    shown = context.files.shown(row.path)
    return Item(
        "folder" if row.is_folder else "file",
        line(row.path.name),
        finder_name(row.path.parent, context.home),
        dates.show(datetime.fromtimestamp(row.at, UTC), context.zone),
        details={"Path": shown} | ({} if row.size is None else {"Size": byte_size(row.size)}),
        opens=("reveal_in_finder", {"path": shown}) if context.settings.macos else None,
    )


def listed(context: Context, heading: str, rows: Sequence[Row], *, more: str = "") -> Result:
    """`more` says what was left out, if anything was."""
    items = [item(context, row) for row in rows]
    lines = [f"- {each.details['Path']} | {each.details.get('Size', each.kind)} | {each.when}" for each in items]
    files = [
        {
            "path": each.details["Path"],
            "name": each.title,
            "is_folder": row.is_folder,
            "size": row.size,
            "date": dates.iso(datetime.fromtimestamp(row.at, UTC), context.zone),
        }
        for row, each in zip(rows, items, strict=True)
    ]
    text = "\n".join(filter(None, [heading, *lines, more]))
    return Result(text, {"files": files, "truncated": bool(more)}, items, disclosed={"file names": len(rows)})
