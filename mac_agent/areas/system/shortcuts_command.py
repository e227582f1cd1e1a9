"""The `shortcuts` program."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mac_agent import skipped
from mac_agent.macos import process
from mac_protocol.content import line
from mac_protocol.errors import OutcomeUnknown, Unreadable

PROGRAM = "/usr/bin/shortcuts"
LIST_SECONDS = 10
RUN_SECONDS = 120.0
_MAX_TEXT_BYTES = 256 * 1024
_ROW = re.compile(r"(.*?) \(([0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12})\)(?:\n|$)", re.IGNORECASE | re.DOTALL)
_SIGNATURES = {
    b"\x89PNG": "PNG image",
    b"\xff\xd8\xff": "JPEG image",
    b"GIF8": "GIF image",
    b"%PDF-": "PDF document",
    b"{\\rtf": "RTF document",
    b"PK\x03\x04": "ZIP archive",
}


@dataclass(frozen=True)
class Shortcut:
    name: str
    id: str


@dataclass(frozen=True)
class Output:
    kind: str
    size: int
    text: str | None = None


def _list(*options: str) -> str:
    finished = process.run([PROGRAM, "list", *options], timeout=LIST_SECONDS)
    if finished.code:
        raise Unreadable(f"The shortcuts could not be listed: {line(finished.stderr, 300)}")
    return finished.stdout.decode(errors="replace")


def folders() -> list[str]:
    return [name for name in _list("--folders").split("\n") if name]


def shortcuts(folder: str | None = None) -> list[Shortcut]:
    """`folder` must be one of `folders()`: for any other name the program lists every shortcut."""
    listing = _list("--show-identifiers", *([f"--folder-name={folder}"] if folder else []))
    found = []
    position = 0
    while row := _ROW.match(listing, position):
        found.append(Shortcut(row[1], row[2]))
        position = row.end()
    rest = listing[position:].strip().splitlines()
    if rest and not found:
        raise Unreadable("The shortcuts program listed the shortcuts in a form that Orbit does not know.")
    skipped.at_least("shortcuts", len(rest))
    return found


def run(shortcut: Shortcut, text: str | None, private_folder: Path) -> list[Output]:
    with (
        tempfile.TemporaryDirectory(dir=private_folder) as inputs,
        tempfile.TemporaryDirectory(prefix="orbit-shortcut-") as outputs,
    ):
        argv = [PROGRAM, "run", shortcut.id, "--output-path", f"{outputs}/output"]
        if text:
            source = Path(inputs, "input.txt")
            source.touch(mode=0o600)
            source.write_text(text, encoding="utf-8", errors="replace")
            argv += ["--input-path", str(source)]
        finished = process.run(argv, timeout=RUN_SECONDS)
        if finished.code:
            raise OutcomeUnknown(
                "The shortcut stopped with an error, and its earlier actions may have run. "
                f"Its message, as data: {line(finished.stderr, 300) or 'none'}"
            )
        # Several results come as a folder of files.
        files = sorted(path for path in Path(outputs).rglob("*") if path.is_file() and not path.is_symlink())
        return [_output(path) for path in files if path.stat().st_size]


def _output(path: Path) -> Output:
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(_MAX_TEXT_BYTES)
    if kind := next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), None):
        return Output(kind, size)
    text = start.decode(errors="replace")
    # The last character may have been cut in two.
    if "\0" in text or "\ufffd" in (text[:-1] if size > len(start) else text):
        return Output(f"{path.suffix[1:].upper()} file".strip(), size)
    return Output("text", size, text)
