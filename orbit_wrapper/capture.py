"""What is kept of a command's output. Memory stays bounded however much it prints."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path

# Small enough that even output which is all escapes fits Orbit's limit on a JSON body.
MAX_RESULT_BYTES = 1_000_000
FIRST_LINES, LAST_LINES = 200, 20
MAX_LINE_CHARS = 2_000
# The largest file that Orbit takes by default. A command that never stops printing must not fill the disk.
MAX_FILE_BYTES = 1024**3

_LINE_BYTES = 4 * MAX_LINE_CHARS
_TAIL_BYTES = 32_768
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")


def _text(output: bytes | bytearray) -> str:
    return _TERMINAL_CODES.sub("", output.decode(errors="replace"))


class Recording:
    """One stream byte for byte, on disk. It becomes a file of the run when a result or events cannot hold it all."""

    def __init__(self, path: Path, ref_stem: str) -> None:
        self.path, self._ref_stem = path, ref_stem
        self.printed = self._kept = 0
        self.is_text = True
        # Why the recording ends before the stream does.
        self.shortfall = ""
        self._decoder = codecs.getincrementaldecoder("utf-8")()

    @property
    def ref(self) -> str:
        return f"{self._ref_stem}.{'txt' if self.is_text else 'bin'}"

    def feed(self, chunk: bytes) -> None:
        """An empty chunk is the end of the stream."""
        self.printed += len(chunk)
        try:
            self.is_text = self.is_text and "\0" not in self._decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError:
            self.is_text = False
        if self.shortfall or not chunk:
            return
        rest = memoryview(chunk)[: MAX_FILE_BYTES - self._kept]
        try:
            with self.path.open("ab", buffering=0) as file:
                while rest:
                    written = file.write(rest)
                    self._kept, rest = self._kept + written, rest[written:]
        except OSError as error:
            self.shortfall = f"{self.path.parent}: {error.strerror}"
        else:
            self.shortfall = "that is the limit of `orbit run`" if self.printed > self._kept else ""

    def note(self) -> str:
        if self.shortfall:
            return (
                f"The command printed {self.printed:,} bytes, and the file {self.ref} holds only the first "
                f"{self._kept:,} ({self.shortfall})."
            )
        return f"All {self.printed:,} bytes are in the file {self.ref}."


class Stdout:
    """Keeps the start, as the run's result."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self._start = recording, bytearray()

    @property
    def needs_file(self) -> bool:
        return not self.recording.is_text or self.recording.printed > len(self._start)

    def feed(self, chunk: bytes) -> None:
        self._start += chunk[: MAX_RESULT_BYTES - len(self._start)]
        self.recording.feed(chunk)

    def result(self) -> str | None:
        kept, binary, _ = self._start.partition(b"\0")
        text = _text(kept[: kept.rfind(b"\n") + 1] if binary else kept)
        if not self.needs_file:
            return text if text.strip() else None
        reason = "too long to show whole" if self.recording.is_text else "not all UTF-8 text"
        return f"{text.rstrip()}\n\n[The output is {reason}. {self.recording.note()}]".lstrip()


class Stderr:
    """Reports the first lines as they come, and at the end the last ones, where a failure's cause usually is."""

    def __init__(self, recording: Recording, report: Callable[[str], None]) -> None:
        self.recording, self._report = recording, report
        self._cut = False
        self._unread = b""
        self._reported = self._later_lines = 0
        self.last_line = ""

    @property
    def needs_file(self) -> bool:
        return self._cut or not self.recording.is_text

    def feed(self, chunk: bytes) -> None:
        self.recording.feed(chunk)
        if self._reported < FIRST_LINES:
            *complete, rest = (self._unread + chunk).split(b"\n")
            lines = filter(bytes.strip, complete)
            for line in lines:
                self._line(line)
                if self._reported == FIRST_LINES:
                    break
            self._unread, chunk = b"", b"\n".join([*lines, self._start_of(rest)])
        self._later_lines += chunk.count(b"\n")
        self._cut |= len(self._unread) + len(chunk) > _TAIL_BYTES
        self._unread = (self._unread + chunk)[-_TAIL_BYTES:]

    def finish(self) -> None:
        lines = self._unread.removesuffix(b"\n").split(b"\n")[-LAST_LINES:]
        if (left_out := self._later_lines + (not self._unread.endswith(b"\n")) - len(lines)) > 0:
            self._cut = True
            self._report(f"[Output cut: {left_out:,} lines of stderr were left out here.]")
        for line in lines:
            self._line(line)
        if self.needs_file:
            self._report(f"[These events do not show all of stderr. {self.recording.note()}]")

    def _start_of(self, line: bytes) -> bytes:
        shown = _shown(line)
        self._cut |= len(shown) > _LINE_BYTES
        return shown[:_LINE_BYTES]

    def _line(self, line: bytes) -> None:
        text = "[Binary output was left out.]" if b"\0" in line else _text(self._start_of(line)).strip()
        if len(text) > MAX_LINE_CHARS:
            self._cut = True
            text = text[: MAX_LINE_CHARS - len(" [cut]")] + " [cut]"
        if text:
            self._reported += 1
            self.last_line = text
            self._report(text)


def _shown(line: bytes) -> bytes:
    """A progress bar redraws its line after a carriage return, and only its last state counts."""
    return line[line.rstrip(b"\r").rfind(b"\r") + 1 :]
