"""The text of a file, by its format."""

import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from mac_agent import environment
from mac_agent.areas._html_text import text_of
from mac_agent.areas.files.opendocument import opendocument_text
from mac_agent.context import Context
from mac_agent.macos import process
from mac_protocol.errors import MacError, NotPermitted
from orbit_formats.decoding import decode
from orbit_formats.documents import pdf_text, word_text
from orbit_formats.limited import Unreadable, read_limited

TEXTUTIL = "/usr/bin/textutil"
_MB = 2**20
_MAX_PDF_MB, _MAX_FILE_MB, _MAX_UNPACKED_MB = 100, 20, 50
_TEXT = frozenset(
    ".txt .text .md .markdown .rst .log .csv .tsv .json .jsonl .xml .plist .yaml .yml .toml .ini .cfg .conf .tex .srt "
    ".ics .vcf .eml .sql .css .js .py .rb .pl .php .sh .c .h .cpp .m .cs .java .go .rs .swift .strings".split()
)
_RICH = {".rtf": "RTF", ".rtfd": "RTFD", ".doc": "Word"}
_IWORK = {".pages": "Pages", ".numbers": "Numbers", ".key": "Keynote"}
_PREVIEW = "QuickLook/Preview.pdf"


class NoText(MacError):
    code = "no_text"

    def __init__(self, reason: str) -> None:
        super().__init__(f"The file cannot be read: {reason}. Offer to open it with open_file instead.")


@dataclass(frozen=True)
class Extracted:
    format: str
    text: str
    note: str = ""  # set where reading stopped before the end


def extract(context: Context, path: Path, wanted_chars: int) -> Extracted:
    suffix = path.suffix.lower()
    if not path.is_file() and not (path.is_dir() and suffix in (".rtfd", *_IWORK)):
        raise MacError("This is not a file. List a folder with list_folder.")
    _check_size(path, _MAX_PDF_MB if suffix == ".pdf" else _MAX_FILE_MB)
    try:
        if suffix == ".pdf":
            return _pdf("PDF", path, wanted_chars)
        if suffix == ".docx":
            _archive(path).close()
            return Extracted("Word", _read(word_text, path, _MAX_UNPACKED_MB * _MB))
        if suffix == ".odt":
            with _archive(path) as archive, archive.open("content.xml") as xml:
                return Extracted("OpenDocument text", opendocument_text(xml))
        if suffix in _IWORK:
            return _pdf(f"{_IWORK[suffix]} preview", _preview(context, path), wanted_chars)
    except Unreadable as problem:
        raise NoText(str(problem)) from None
    except (zipfile.BadZipFile, zlib.error, KeyError, ExpatError, EOFError, RuntimeError):
        raise NoText(f"it is damaged, has a password or is no {suffix} file") from None
    if suffix in _RICH:
        return Extracted(_RICH[suffix], _rich(context, path / "TXT.rtf" if path.is_dir() else path))
    if suffix in (".html", ".htm", ".xhtml"):
        return Extracted("HTML", text_of(_decode(path)))
    return Extracted("text", _decode(path, known_as_text=suffix in _TEXT))


def _check_size(path: Path, most_mb: int) -> None:
    if (size := path.stat().st_size) > most_mb * _MB:
        raise NoText(f"it has {size / _MB:.1f} MB, and the limit for its format is {most_mb} MB")


def _decode(path: Path, *, known_as_text: bool = True) -> str:
    decoded = decode(path.read_bytes())
    if not known_as_text and (decoded is None or decoded.is_windows_1252 or "\0" in decoded.text):
        raise NoText("no text can be taken from its format")
    if decoded is None or decoded.garbled:
        raise NoText("it is not text in UTF-8, UTF-16 or Windows-1252")
    return decoded.text


def _archive(path: Path) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(path)
    # zipfile never unpacks more than the size that an entry declares.
    if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_MB * _MB:
        archive.close()
        raise NoText(f"it unpacks to more than {_MAX_UNPACKED_MB} MB")
    return archive


def _preview(context: Context, path: Path) -> Path | bytes:
    if path.is_file():
        with _archive(path) as archive:
            if _PREVIEW in archive.namelist():
                return archive.read(_PREVIEW)
    elif (path / _PREVIEW).is_file():
        preview = context.files.readable(str(path / _PREVIEW))
        _check_size(preview, _MAX_PDF_MB)
        return preview
    raise NoText("it holds no preview")


def _read(reader: Callable[..., Any], source: Path | bytes, most_chars: int) -> Any:
    with source.open("rb") if isinstance(source, Path) else tempfile.TemporaryFile() as file:
        if isinstance(source, bytes):
            file.write(source)
        env = environment.for_child(*environment.PYTHON)
        return read_limited(reader, file, most_chars, seconds=30, memory_bytes=1024 * _MB, env=env)


def _pdf(name: str, source: Path | bytes, wanted_chars: int) -> Extracted:
    text, read, pages = _read(pdf_text, source, wanted_chars + 1)
    return Extracted(name, text, f"[Read {read} of {pages} pages.]" if read < pages else "")


def _rich(context: Context, path: Path) -> str:
    if not context.settings.macos:
        raise NotPermitted("Reading RTF and .doc files needs macOS, and this agent runs on another system.")
    real = context.files.readable(str(path))
    _check_size(real, _MAX_FILE_MB)
    argv = [TEXTUTIL, "-convert", "txt", "-encoding", "UTF-8", "-noload", "-stdout", str(real)]
    done = process.run(argv, timeout=30, max_bytes=_MAX_FILE_MB * _MB, truncate=True)
    # textutil reports a file that it cannot read on stderr, and still exits with 0.
    if done.code or (done.stderr and not done.stdout):
        raise NoText("macOS could not convert it")
    return done.stdout.decode(errors="replace")
