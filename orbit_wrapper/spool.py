"""Reports that could not be sent. Each waits in the spool for a run with its server and key, and goes out before it."""

import fcntl
import json
import re
import time
from dataclasses import asdict, replace
from pathlib import Path

from orbit_client import Orbit, Paused, Refused, Unreachable
from orbit_client.names import same_name
from orbit_client.private_files import replacing
from orbit_wrapper import spool_folder
from orbit_wrapper.destination import Destination
from orbit_wrapper.report import NEVER_ACCEPTED, Report
from orbit_wrapper.terminal import complain

# A long backlog goes out over several runs. None of them starts on another report after sending for this long.
_SENDING_SECONDS = 10
_FRACTION = re.compile(r"\.\d+")


def waiting() -> list[Path]:
    return sorted(spool_folder.path().glob("*.json"))


def set_aside() -> list[Path]:
    return sorted(spool_folder.path().glob("*.refused"))


def keep(report: Report, suffix: str = ".json") -> Path:
    """The report's files are copied first, so that a report which exists has them."""
    path = spool_folder.created() / f"{time.time_ns()}-{report.run_id}{suffix}"
    names = {}
    for ref, source in report.files.items():
        names[ref] = ref
        try:
            spool_folder.copy_in(Path(source), ref)
        except OSError as error:
            complain(f"The file {ref} is lost, because it could not be spooled: {error}.")
    with replacing(path) as file:
        file.write(json.dumps(asdict(replace(report, files=names))).encode())
    return path


def send_waiting(orbit: Orbit, agent_id: str) -> None:
    """Oldest first, before a run of `agent_id`. A paused agent's reports stay, as do those that Orbit turns away."""
    held: set[str] = set()
    seconds = 0.0
    for path in waiting():
        if seconds > _SENDING_SECONDS:
            return
        try:
            with path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                report = _read_if_ours(path, orbit, agent_id)
                if report and report.agent_id not in held:
                    began = time.monotonic()
                    if not _send(orbit, path, report):
                        held.add(report.agent_id)
                    seconds += time.monotonic() - began
        except (BlockingIOError, FileNotFoundError):
            continue  # Another job that started in the same minute has it.
        except OSError as error:
            complain(f"Cannot use {path}: {error.strerror}.")


def _read_if_ours(path: Path, orbit: Orbit, agent_id: str) -> Report | None:
    try:
        report = Report(**json.loads(path.read_bytes()))
        if report.destination is None:
            # Version 1.0.0 noted no server or key. The same agent's next run is the one that is likely to have them.
            return report if same_name(report.agent_id, agent_id) else None
        return report if Destination(**report.destination).is_reached_by(orbit) else None
    except (ValueError, TypeError) as error:
        _set_aside(path, f"It is damaged: {error}.")
        return None


def _send(orbit: Orbit, path: Path, report: Report) -> bool:
    """False if the report still waits."""
    files = {ref: path.with_name(name) for ref, name in report.files.items()}
    report.files = {ref: str(file) for ref, file in files.items()}
    report.summary = f"Reported late; it ran at {_FRACTION.sub('', report.started_at)}. {report.summary}"
    try:
        report.send_rest(orbit, complain, late=True)
    except (Paused, Refused) as error:
        if not (isinstance(error, Refused) and error.status in NEVER_ACCEPTED):
            return False
        _set_aside(path, error.detail)
    except Unreachable:
        # A proxy that turns away one large file must not keep every later job from its context.
        if not (report.opened and report.files):
            raise
        return False
    else:
        for sent in (path, *files.values()):
            sent.unlink(missing_ok=True)
    return True


def _set_aside(path: Path, reason: str) -> None:
    complain(f"An earlier report cannot be sent, and is kept as {path.rename(path.with_suffix('.refused'))}. {reason}")
