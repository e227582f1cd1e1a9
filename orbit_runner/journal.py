"""A folder for each run that Orbit has not heard the end of. It is how a result survives a crash of either side."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from orbit_client import Orbit, Paused, Refused
from orbit_client.private_files import replacing, sync_folder
from orbit_wrapper.terminal import complain

_NEVER_ACCEPTED = (404, 409, 413, 422)
_UPLOAD_REFUSED = (401, 403, *_NEVER_ACCEPTED)


def runner_folder(home: Path, *names: str) -> Path:
    folder = home
    for name in ("", "runner", *names):
        (folder := folder / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def write_json(path: Path, value: object) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value).encode())


@contextmanager
def holding(folder: Path, *, wait: bool) -> Iterator[None]:
    """Lock a folder against other processes, which writes nothing in it. Raises BlockingIOError unless it may wait."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


class Journal:
    def __init__(self, home: Path, run_id: str) -> None:
        self.home, self.run_id, self.folder = home, run_id, runner_folder(home, "runs") / run_id

    @classmethod
    def begin(cls, home: Path, start: dict[str, Any]) -> Self:
        journal = cls(home, start["run_id"])
        journal.folder.mkdir(mode=0o700)
        write_json(journal.folder / "start.json", start)
        sync_folder(journal.folder.parent)
        return journal

    @classmethod
    def unfinished(cls, home: Path) -> list[Self]:
        return [cls(home, each.name) for each in sorted(runner_folder(home, "runs").glob("run_*"))]

    @cached_property
    def start(self) -> dict[str, Any]:
        """What Orbit said when it opened the run, with the agent's `settings` and the `scratch` folder."""
        return self._read("start.json")

    @property
    def report(self) -> dict[str, Any]:
        """Empty until the run is over."""
        return self._read("report.json")

    def keep(self, report: dict[str, Any]) -> None:
        write_json(self.folder / "report.json", report)

    def deliver(self, runner: Orbit, runner_id: str) -> None:
        """Send the report, and remove the folder. It may be repeated. Raises OrbitError if that might help."""
        report, path = self.report, f"/runner/runs/{self.run_id}/end"
        refused = [
            problem for ref, name in report.pop("files", {}).items() if (problem := self._upload(runner, ref, name))
        ]
        report["events"] = [*report.get("events", []), *({"message": each, "level": "warning"} for each in refused)]
        try:
            runner.api.json("POST", path, body=report | {"runner_id": runner_id}, repeatable=True)
        except Refused as refusal:
            if refusal.status not in _NEVER_ACCEPTED:
                raise
            refused.append(summary := f"Orbit refused the run's report. {refusal} {self._where_kept()}")
            if refusal.status != 404:
                runner.api.post(path, runner_id=runner_id, ending="failed", summary=summary)
        for problem in refused:
            complain(problem)
        if refused:
            self.folder.rename(runner_folder(self.home, "refused") / self.run_id)
        else:
            shutil.rmtree(self.folder)

    def _upload(self, runner: Orbit, ref: str, name: str) -> str | None:
        try:
            with closing(Orbit(runner.api.url, self.start["token"], retry_seconds=0)) as orbit:
                orbit.upload(self.folder / name, ref, name=ref)
        except (Refused, Paused, FileNotFoundError) as error:
            if isinstance(error, Refused) and error.status not in _UPLOAD_REFUSED:
                raise
            return f"The file {ref} was not stored. {error} {self._where_kept()}"
        return None

    def _where_kept(self) -> str:
        return f"It is kept in {self.home / 'runner' / 'refused' / self.run_id} on the runner's machine."

    def _read(self, name: str) -> dict[str, Any]:
        try:
            content: dict[str, Any] = json.loads((self.folder / name).read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        return content
