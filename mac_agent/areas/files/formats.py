"""The text of a file, by its format."""

import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mac_agent import environment
from mac_agent.context import Context
from mac_protocol.errors import MacError
from orbit_formats.decoding import decode
from orbit_formats.documents.reading import document_text, form_of
from orbit_formats.documents.result import Reading
from orbit_formats.html_text import text_of
from orbit_formats.limited import Unreadable, read_limited

_MB = 2**20
_MAX_PDF_MB, _MAX_FILE_MB, _MAX_UNPACKED_MB = 100, 20, 50
_TEXT = frozenset(
    ".txt .text .md .markdown .rst .log .csv .tsv .json .jsonl .xml .plist .yaml .yml .toml .ini .cfg .conf .tex .srt "
    ".ics .vcf .sql .css .js .py .rb .pl .php .sh .c .h .cpp .m .cs .java .go .rs .swift .strings".split()
)
_NAMES = {
    **dict.fromkeys((".doc", ".docx", ".docm"), "Word"),
    **dict.fromkeys((".ppt", ".pptx", ".pptm"), "PowerPoint"),
    ".odt": "OpenDocument text",
    ".odp": "OpenDocument presentation",
    ".eml": "mail",
}
# A list of passwords on a later sheet would pass the check in `read_file`.
_SPREADSHEETS = (".xls", ".xlsx", ".xlsm", ".ods", ".ots")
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
    note: str = ""  # set where the text is not all of the file's


def extract(context: Context, path: Path, wanted_chars: int) -> Extracted:
    suffix = path.suffix.lower()
    if not path.is_file() and not (path.is_dir() and suffix in (".rtfd", *_IWORK)):
        raise MacError("This is not a file. List a folder with list_folder.")
    _check_size(path, _MAX_PDF_MB if suffix == ".pdf" else _MAX_FILE_MB)
    try:
        if suffix in _IWORK:
            return _document(f"{_IWORK[suffix]} preview", _preview(context, path), "pdf", wanted_chars)
        if path.is_dir():
            path = context.files.readable(str(path / "TXT.rtf"))
            _check_size(path, _MAX_FILE_MB)
        with path.open("rb") as file:
            form = form_of(file.read(1024), path.name)
        if form and form != "archive" and suffix not in _SPREADSHEETS:
            return _document(_NAMES.get(suffix) or suffix[1:].upper() or "document", path, form, wanted_chars)
    except Unreadable as problem:
        raise NoText(str(problem)) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise NoText(f"it is damaged, has a password or is no {suffix} file") from None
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


def _document(name: str, source: Path | bytes, form: str, wanted_chars: int) -> Extracted:
    # Only a PDF can be read in part. For the rest, the answer tells how long the whole text is.
    most_chars = wanted_chars + 1 if form == "pdf" else _MAX_UNPACKED_MB * _MB
    with source.open("rb") if isinstance(source, Path) else tempfile.TemporaryFile() as file:
        if isinstance(source, bytes):
            file.write(source)
        read = partial(
            read_limited, seconds=30, memory_bytes=1024 * _MB, env=environment.for_child(*environment.PYTHON)
        )
        reading = Reading(*read(document_text, file, form, most_chars, _MAX_UNPACKED_MB))
    stopped = "[Read {} of {} pages.]".format(*reading.pages) if reading.pages else ""
    return Extracted(name, reading.text, f"{stopped} {reading.note}".strip())
