"""What `orbit backup` and `orbit export` share."""

import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import DownloadColumn, Progress, SpinnerColumn, TextColumn

from app.cli.owner import owner_client
from orbit_client.private_files import sync

_SILENCE_SECONDS = 600
_STOPS = ("SIGTERM", "SIGHUP")


@contextmanager
def draft_in(folder: Path | None) -> Iterator[Path]:
    """An empty private file, which is removed unless the block moves it, also when the command is told to stop."""
    fatal = [each for each in signal.Signals if each.name in _STOPS and signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, lambda number, _frame: sys.exit(128 + number))
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".orbit-") as scratch:
            draft = Path(scratch, "download.zip")
            draft.touch(mode=0o600)
            yield draft
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


@contextmanager
def downloaded(route: str, folder: Path | None, label: str, **query: str | None) -> Iterator[Path]:
    """A route's answer as a draft in `folder`."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn(label), DownloadColumn()
    with draft_in(folder) as draft:
        with (
            owner_client(timeout=_SILENCE_SECONDS) as orbit,
            orbit.api.stream("GET", route, query=query) as response,
            draft.open("wb") as file,
            Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress,
        ):
            task = progress.add_task(label, total=None)
            for chunk in response.iter_bytes():
                progress.advance(task, file.write(chunk))
            file.flush()
            sync(file.fileno())
        yield draft
