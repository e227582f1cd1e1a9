"""What `orbit backup` and `orbit export` share."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import DownloadColumn, Progress, SpinnerColumn, TextColumn

from app.cli.owner import owner_client
from orbit_client.private_files import sync

_SILENCE_SECONDS = 600


@contextmanager
def downloaded(route: str, folder: Path, label: str, **query: str | None) -> Iterator[Path]:
    """A route's answer as a private file in `folder`, which is removed unless the block moves it."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn(label), DownloadColumn()
    with tempfile.TemporaryDirectory(dir=folder, prefix=".orbit-") as scratch:
        draft = Path(scratch, "download.zip")
        draft.touch(mode=0o600)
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
