"""The zip archive around a document, opened as leniently as office programs open it."""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeAlias
from urllib.parse import unquote

from lxml import etree

from orbit_formats.documents.result import DAMAGED, ENCRYPTED
from orbit_formats.limited import Unreadable

Element: TypeAlias = Any

# These hold no text, and are most of a large document's bytes.
_MEDIA = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|webp|wdp|[ew]m[fz]|sv[gm]|mp[34]|m4[av]|mov|wav|avi|[ot]tf|odttf)$")
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)


class Package:
    def __init__(self, file: IO[bytes], most_unpacked_mb: int) -> None:
        self._file, self._most_unpacked_mb = file, most_unpacked_mb
        self._archive = zipfile.ZipFile(file)
        # By name in lower case, which is how Office compares them.
        self._entries = {_tidy(entry.filename).lower(): entry for entry in self._archive.infolist()}
        self._changed: dict[str, bytes] = {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def names(self, pattern: str) -> list[str]:
        return [name for name in self._entries if re.fullmatch(pattern, name)]

    def check_size(self) -> None:
        # zipfile never unpacks more than the size that an entry declares.
        size = sum(entry.file_size for name, entry in self._entries.items() if not _MEDIA.search(name))
        if size > self._most_unpacked_mb * 2**20:
            raise Unreadable(f"it unpacks to more than {self._most_unpacked_mb} MB")

    def read(self, name: str) -> bytes:
        if name.lower() in self._changed:
            return self._changed[name.lower()]
        entry = self._entries[name.lower()]
        if entry.flag_bits & 1:
            raise Unreadable(ENCRYPTED)
        # zipfile insists that an entry's own header spells its name as the directory does.
        self._file.seek(entry.header_offset)
        flags, length = struct.unpack("<6xH18xH2x", self._file.read(30))
        entry.orig_filename = self._file.read(length).decode("utf-8" if flags & 0x800 else "cp437")
        return self._archive.read(entry)

    def write(self, name: str, content: bytes) -> None:
        self._changed[name.lower()] = content

    def xml(self, name: str) -> Element:
        try:
            root = etree.fromstring(self.read(name).lstrip(b" \t\r\n"), _PARSER)
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
                raise MemoryError from error
            raise Unreadable(DAMAGED) from None
        if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():
            raise Unreadable(DAMAGED)
        return root

    @contextmanager
    def editing(self, name: str) -> Iterator[Element]:
        root = self.xml(name)
        yield root
        self.write(name, etree.tostring(root.getroottree(), encoding="utf-8"))

    def related(self, source: str, kind: str) -> list[str]:
        """The parts of one kind that a part points to. The source "" is the package itself."""
        return [part for link, part in self._links(source) if link.get("Type", "").endswith(f"/{kind}")]

    def _links(self, source: str, root: Element = None) -> Iterator[tuple[Element, str]]:
        folder, name = posixpath.split(source)
        if root is None and (listing := posixpath.join(folder, "_rels", f"{name}.rels")) in self:
            root = self.xml(listing)
        for link in () if root is None else root:
            target = link.get("Target", "").replace("\\", "/")
            paths = [_tidy(posixpath.join(folder, each)) for each in (target, unquote(target))]
            if link.get("TargetMode") != "External" and (found := [path for path in paths if path in self]):
                yield link, _tidy(self._entries[found[0].lower()].filename)

    def repacked(self) -> bytes:
        """A tidy archive with the changes, without pictures, and with each link spelt as the part that it means."""
        for listing in self.names(r"(.*/)?_rels/[^/]*\.rels"):
            with self.editing(listing) as root:
                for link, part in self._links(listing.replace("_rels/", "").removesuffix(".rels"), root):
                    link.set("Target", f"/{part}")
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, entry in self._entries.items():
                if not entry.is_dir():
                    archive.writestr(_tidy(entry.filename), b"" if _MEDIA.search(name) else self.read(name))
        return packed.getvalue()


def _tidy(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/")


def attribute(element: Element, name: str) -> str:
    """By its name in any namespace, since strict and ordinary Office files use different ones. Empty if missing."""
    pairs = () if element is None else element.items()
    return next((str(value) for key, value in pairs if key.rpartition("}")[2] == name), "")


def remove(element: Element) -> None:
    """lxml would remove the text that follows the element too."""
    parent, before = element.getparent(), element.getprevious()
    if before is None:
        parent.text = (parent.text or "") + (element.tail or "")
    else:
        before.tail = (before.tail or "") + (element.tail or "")
    parent.remove(element)


def enclose(element: Element, before: str, after: str) -> None:
    element.text = before + (element.text or "")
    if len(element):
        element[-1].tail = (element[-1].tail or "") + after
    else:
        element.text += after


def comment_line(author: str, paragraphs: list[str]) -> str:
    return f"Comment{f' by {author}' if author else ''}: {' '.join(paragraphs)}"
