"""What the scripts read from Notes, and the one way to change it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from mac_agent import skipped
from mac_agent.macos.automation import automation
from mac_agent.macos.scripts import Script
from mac_protocol.errors import Changed, NotFound

NOTES = automation("Notes", "com.apple.Notes")
READ = Script(Path(__file__).with_name("read.js"), NOTES)
CHANGE = Script(Path(__file__).with_name("change.js"), NOTES)
SECONDS = 45


@dataclass(frozen=True)
class Heading:
    id: str
    title: str
    modified: datetime
    locked: bool


@dataclass(frozen=True)
class Note(Heading):
    created: datetime
    shared: bool
    html: str  # without the data of embedded files
    attachments: int


def no_such_note() -> NotFound:
    return NotFound("There is no note with this id. It may have been deleted: use search_notes again.")


def _heading(row: dict[str, Any]) -> Heading:
    return Heading(row["id"], row["title"] or "", datetime.fromisoformat(row["modified"]), bool(row["locked"]))


def headings() -> list[Heading]:
    """Every note, those in the trash included, newest first."""
    rows = skipped.present("notes", READ.run({"action": "notes"}, timeout=SECONDS))
    found = skipped.each("notes", rows, _heading)
    return sorted(found, key=lambda heading: heading.modified, reverse=True)


def note(note_id: str) -> Note:
    row = READ.run({"action": "note", "id": note_id}, timeout=SECONDS)
    if row is None:
        raise no_such_note()
    return Note(id=note_id, **row | {name: datetime.fromisoformat(row[name]) for name in ("created", "modified")})


def change(action: str, **given: Any) -> dict[str, str]:
    answer: dict[str, str] | None = CHANGE.change({"action": action, **given}, timeout=SECONDS)
    if answer is None:
        raise Changed("The note or folder was changed or deleted a moment ago, so nothing was done.")
    return answer
