"""Syncing whenever the folder changes."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import watchfiles

from app.cli.output import CommandError
from app.cli.owner import owner_client
from app.cli.syncing.passes import Options, Report, sync_once, write_results
from app.cli.syncing.planning import Grace
from app.cli.syncing.rules import IGNORE_FILE
from orbit_client import OrbitError

_TICK_SECONDS = 0.5
# Network disks tell of no changes, so a pass is made this often in any case.
_PASS_SECONDS = 30
_RETRY_SECONDS = 3
_RESULTS_SECONDS = 5
_TIMEOUT_SECONDS = 600


def watch(options: Options, show: Callable[[Report], None]) -> None:
    """Outlasts a stopped server and an unmounted folder. Trouble is shown as a report's refusal."""
    grace, last, pass_due, results_due = Grace(), Report(), 0.0, 0.0
    for changed in _ticks(options.root):
        now = time.monotonic()
        is_pass = changed or now >= pass_due
        if not (is_pass or (options.write_back and not last.refusal and now >= results_due)):
            continue
        report = Report() if is_pass else replace(last, outcomes=[])
        try:
            with owner_client(timeout=_TIMEOUT_SECONDS) as orbit:
                if is_pass:
                    sync_once(orbit.api, options, grace, report)
                    pass_due = time.monotonic() + (_TICK_SECONDS if report.unfinished else _PASS_SECONDS)
                write_results(orbit.api, options, report)
        except (CommandError, OrbitError, OSError) as error:
            report.refusal = str(error)
        if report.refusal:
            pass_due = time.monotonic() + _RETRY_SECONDS
        elif report.folder_id and not report.unfinished:
            # The options are Orbit's now. A later `orbit sync --exclude` must not be undone from here.
            options = replace(options, project=report.project, trust=None, exclude=None, archive_missing=False)
        last, results_due = report, time.monotonic() + _RESULTS_SECONDS
        show(report)


def _ticks(root: Path) -> Iterator[bool]:
    """Whether something has changed, at once and at least every tick. A watch ends with its disk, so it is renewed."""

    def matters(_change: watchfiles.Change, path: str) -> bool:
        return "/." not in path.removeprefix(str(root)).removesuffix(f"/{IGNORE_FILE}")

    polling = None
    while True:
        if (watched := _which(root)) is None:
            yield False
            time.sleep(_TICK_SECONDS)
            continue
        events = watchfiles.watch(
            root,
            watch_filter=matters,
            debounce=400,
            rust_timeout=int(1000 * _TICK_SECONDS),
            yield_on_timeout=True,
            ignore_permission_denied=True,
            force_polling=polling,
            poll_delay_ms=2000,
        )
        try:
            with closing(events), suppress(FileNotFoundError):
                # The first tick comes once the watch is in place, so no change falls between it and the first pass.
                for number, changes in enumerate(events):
                    yield bool(changes) or number == 0
                    if _which(root) != watched:
                        break
        except (OSError, RuntimeError):
            # The system has no watches left.
            polling = True
            yield True
            time.sleep(_TICK_SECONDS)


def _which(root: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(root)
    except OSError:
        return None
    return status.st_dev, status.st_ino
