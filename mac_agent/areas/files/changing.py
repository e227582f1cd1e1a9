"""write_file, move_file, trash_file and delete_file, each bound to the identity of the file that its card showed."""

import os
from pathlib import Path

from pydantic import Field

from mac_agent.areas.files import disk, finder, rows
from mac_agent.areas.files.opening import OnePath
from mac_agent.context import Context
from mac_agent.tools import Arguments, tool
from mac_protocol.content import real
from mac_protocol.errors import Invalid, MacError, NotFound, Refused
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Item, Result, Target
from orbit_formats.sizes import byte_size


class WriteFile(Arguments):
    path: str = Field(description="/… or ~/…. Missing folders are created.")
    content: str = Field(max_length=1_000_000, description="The whole text, saved as UTF-8.")
    overwrite: bool = Field(False, description="Replace the file if it exists.")


class MoveFile(OnePath):
    destination: str = Field(description="The new path, or a folder to move it into. Nothing is ever replaced.")


def _bound(context: Context, path: Path, kind: str = "file") -> Target:
    return Target(kind, context.files.shown(path), version=disk.identity(path))


def _movable(context: Context, path: Path) -> Path:
    if context.files.holds_protected(path) or context.home.resolve().is_relative_to(path):
        raise Refused(f"{context.files.shown(path)} holds a place that no tool touches.")
    return path


def _existing(context: Context, text: str) -> tuple[Path, Target, list[CardField]]:
    path = _movable(context, context.files.changeable(text))
    if not (found := rows.existing([path])):
        raise NotFound(f"{context.files.shown(path)} was not found. Use a path exactly as a search or listing gave it.")
    item = rows.item(context, found[0])
    fields = [CardField(label, value) for label, value in (*item.details.items(), ("Modified", item.when))]
    return path, _bound(context, path), fields


def _new_folders(context: Context, path: Path) -> str:
    """What the card says of the folders that have to be made."""
    nearest = next(parent for parent in path.parents if parent.exists())
    if not nearest.is_dir():
        raise Invalid(f"{context.files.shown(nearest)} is a file, so nothing can be put inside it.")
    return "" if nearest == path.parent else f"The folder {real(context.files.shown(path.parent))} will be created."


def _items(context: Context, path: Path) -> list[Item]:
    return [rows.item(context, row) for row in rows.existing([path])]


@tool("files", Risk.WRITE, portable=True)
def write_file(context: Context, arguments: WriteFile) -> Plan:
    """Saves text as a file. An existing file is replaced only with overwrite."""
    path = context.files.changeable(arguments.path)
    target, replacing = _bound(context, path), path.exists()
    if arguments.path.endswith("/") or (replacing and not path.is_file()):
        raise Invalid(f"{target.label} is not the path of a file. Add the file's name.")
    if replacing and not arguments.overwrite:
        raise MacError(f"{target.label} already exists. Choose another path, or set overwrite to replace it.")
    if replacing and not os.access(path, os.W_OK):
        raise Refused(f"{target.label} is read-only.")

    def perform() -> Result:
        data = arguments.content.encode()
        with disk.unchanged(path, target.version):
            disk.write(path, data, replacing=replacing)
        text = f"{'Replaced' if replacing else 'Created'} {target.label} ({byte_size(len(data))})."
        return Result(text, {"path": target.label, "size": len(data), "replaced": replacing}, _items(context, path))

    card = Card(
        "Replace file" if replacing else "Create file",
        [CardField("Path", target.label), CardField("Content", arguments.content, "content", "multiline")],
        note=_new_folders(context, path),
        verb="Replace" if replacing else "Create",
        warning="The file's present content will be lost." if replacing else "",
    )
    return Plan(perform, card, [target], reversible=not replacing)


@tool("files", Risk.WRITE, portable=True)
def move_file(context: Context, arguments: MoveFile) -> Plan:
    """Moves or renames a file or folder."""
    source, target, fields = _existing(context, arguments.path)
    destination = context.files.changeable(arguments.destination)

    def is_source(path: Path) -> bool:
        """On a Mac's disk, a name in another case finds the same item, and is still a new name for it."""
        return str(path).casefold() == str(source).casefold() and path.exists() and path.samefile(source)

    if (destination.is_dir() or arguments.destination.endswith("/")) and not is_source(destination):
        destination = context.files.changeable(str(destination / source.name))
    place = _bound(context, _movable(context, destination), "destination")
    if destination.is_relative_to(source):
        raise Invalid(f"destination: {place.label} is the item itself, or inside it.")
    if destination.exists() and not is_source(destination):
        raise MacError(f"{place.label} already exists, and a move never replaces anything. Choose another name.")

    def perform() -> Result:
        with disk.unchanged(source, target.version), disk.unchanged(destination, place.version):
            disk.move(source, destination)
        data = {"path": place.label, "moved_from": target.label}
        return Result(f"Moved {target.label} to {place.label}.", data, _items(context, destination))

    card = Card("Move file", [*fields, CardField("To", place.label)], _new_folders(context, destination), "Move")
    return Plan(perform, card, [target, place])


@tool("files", Risk.WRITE, portable=True)
def trash_file(context: Context, arguments: OnePath) -> Plan:
    """Moves a file or folder to the Trash, and says where it is there."""
    path, target, fields = _existing(context, arguments.path)

    def perform() -> Result:
        with disk.unchanged(path, target.version):
            trashed = finder.trash(path) if context.settings.macos else disk.trash_without_macos(context, path)
        # Finder's Put Back is unreliable for what a program trashed, so the receipt keeps both paths.
        place = context.files.shown(trashed)
        data = {"path": target.label, "trash_path": place}
        return Result(f"Moved {target.label} to the Trash, as {place}.", data, targets=[Target("trash", place)])

    return Plan(perform, Card("Move to Trash", fields, verb="Move to Trash"), [target])


@tool("files", Risk.DESTRUCTIVE, portable=True)
def delete_file(context: Context, arguments: OnePath) -> Plan:
    """Erases a file or an empty folder for good. Prefer trash_file, which can be undone."""
    path, target, fields = _existing(context, arguments.path)
    if path.is_dir() and any(path.iterdir()):
        raise Refused(f"{target.label} is a folder with things in it that a card cannot show. Use trash_file.")

    def perform() -> Result:
        with disk.unchanged(path, target.version):
            (path.rmdir if path.is_dir() else path.unlink)()
        return Result(f"Deleted {target.label} for good.", {"path": target.label})

    return Plan(perform, Card("Delete permanently", fields, verb="Delete"), [target])
