"""Sending a plan's steps: notes in batches, and other files one at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from app.cli.syncing.planning import Step
from app.core.arguments.fields import MAX_CONTENT_CHARS
from app.core.arguments.warnings import collect_warnings, warn
from app.transfer.note_text import TOO_LONG, note_text
from orbit_client import Refused
from orbit_client.api import Api

# A batch is one transaction, and agents' writes wait for it.
BATCH_STEPS = 25
_BATCH_CHARS = 500_000
OVERTAKEN = "sync_overtaken"
# A refusal of one file. Any other would meet every file.
_ABOUT_THE_FILE = (400, 409, 413, 422)
_LATEST_TIME = 2**33


@dataclass
class Outcome:
    path: str
    status: str
    id: str | None = None
    # Where it was before it was moved.
    was: str | None = None
    warnings: list[str] = field(default_factory=list)


def expected(step: Step) -> Outcome:
    was = step.item.path if step.item and step.item.path != step.path else None
    return Outcome(step.path, step.status, step.item.id if step.item else None, was)


class Sender:
    def __init__(self, api: Api, folder_id: str, revision: int, report: Callable[[Outcome], None]) -> None:
        self._api, self._route, self._revision, self._report = api, f"/sync/folders/{folder_id}", revision, report
        self._batch: list[tuple[Outcome, dict[str, Any]]] = []
        # A file changed between the scan and its turn, so another pass is needed.
        self.outdated = False

    def send(self, step: Step) -> None:
        outcome, file, item = expected(step), step.file, step.item
        change: dict[str, Any] = {"id": outcome.id, "path": step.path}
        if file:
            modified = datetime.fromtimestamp(min(max(file.modified, 0), _LATEST_TIME), UTC)
            change |= {"sha256": file.sha256, "stamp": file.stamp, "modified_at": modified}
        if file and step.action == "put" and not (item and item.sha256 == file.sha256):
            data = file.read()
            if file.problem or file.sha256 != change["sha256"]:
                self.outdated = True
                return
            with collect_warnings() as outcome.warnings:
                text = _text_of(data) if file.is_note else None
            if text is None:
                self._send_file(outcome, file.on_disk, change)
                return
            change["text"] = text
        self._batch.append((outcome, change | {"action": step.action}))
        if len(self._batch) >= BATCH_STEPS or sum(len(each.get("text", "")) for _, each in self._batch) > _BATCH_CHARS:
            self.flush()

    def flush(self) -> None:
        batch, self._batch = self._batch, []
        if not batch:
            return
        try:
            changes = [change for _, change in batch]
            self._note(
                [each for each, _ in batch],
                self._api.post(f"{self._route}/items", revision=self._revision, items=changes),
            )
        except Refused as refused:
            if len(batch) == 1 or not _is_about_a_file(refused):
                self._fail(batch[0][0], refused)
                return
            for one in batch:
                self._batch = [one]
                self.flush()

    def _send_file(self, outcome: Outcome, on_disk: str, change: dict[str, Any]) -> None:
        self.flush()
        query = change | {"revision": self._revision}
        try:
            with (
                open(on_disk, "rb") as content,
                self._api.stream("POST", f"{self._route}/files", query=query, content=content) as response,
            ):
                response.read()
                outcome.warnings += response.json().get("warnings", [])
                self._note([outcome], response.json())
        except OSError as error:
            self._report(Outcome(outcome.path, "failed", warnings=[f"{error.strerror}."]))
        except Refused as refused:
            self._fail(outcome, refused)

    def _note(self, outcomes: list[Outcome], applied: dict[str, Any]) -> None:
        self._revision = applied["revision"]
        for outcome, given in zip(outcomes, applied["outcomes"], strict=True):
            outcome.status, outcome.id = given["status"], given["id"]
            outcome.warnings += given["warnings"]
            self._report(outcome)

    def _fail(self, outcome: Outcome, refused: Refused) -> None:
        if not _is_about_a_file(refused):
            raise refused
        self._report(Outcome(outcome.path, "failed", warnings=[refused.detail]))


def _is_about_a_file(refused: Refused) -> bool:
    return refused.status in _ABOUT_THE_FILE and refused.code != OVERTAKEN


def _text_of(data: bytes) -> str | None:
    text = note_text(data, "sync")
    if text and len(text) > MAX_CONTENT_CHARS:
        warn(TOO_LONG)
        return None
    return text
