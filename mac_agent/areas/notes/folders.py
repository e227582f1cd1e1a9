"""The tree of folders, and finding one by name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mac_agent import skipped
from mac_agent.areas._listing import names
from mac_agent.areas.notes import app
from mac_protocol.content import fold, line
from mac_protocol.errors import Ambiguous, NotFound, Unreadable
from mac_protocol.results import Target

# Scripts see the trash as an ordinary folder, so its name is all there is to go by.
_TRASH_NAMES = (
    "Recently Deleted|Zuletzt gelöscht|Suppressions récentes|Supprimés récemment|Eliminado recientemente|"
    "Eliminadas recientemente|Eliminados recientemente|Eliminati di recente|Recent verwijderd|Apagadas|"
    "Apagadas recentemente|Apagados recentemente|Senast raderade|Slettet for nylig|Nylig slettet|Äskettäin poistetut|"
    "Ostatnio usunięte|Naposledy smazáno|Son Silinenler|Недавно удаленные|Недавно видалені|最近削除した項目|"
    "最近删除|最近刪除|최근 삭제된 항목"
)
_TRASH = {fold(name) for name in _TRASH_NAMES.split("|")}


def is_trash_name(name: str) -> bool:
    return fold(name) in _TRASH


@dataclass(frozen=True)
class Folder:
    id: str
    account: str
    account_id: str
    parts: tuple[str, ...]
    parent: str | None
    shared: bool
    notes: Sequence[str]  # the ids of its own notes, without those of its subfolders
    partial: bool  # it holds something that could not be read

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def full_path(self) -> str:
        return f"{self.account}/{self.path}"

    @property
    def trash(self) -> bool:
        return is_trash_name(self.parts[0])

    @property
    def target(self) -> Target:
        return Target("folder", self.full_path, self.id)


def _descend(account: dict[str, Any], parent: str | None, above: tuple[str, ...]) -> Iterator[Folder]:
    for row in account["folders"]:
        if row and row["parent"] == parent:
            parts = (*above, row["name"] or "")
            yield Folder(
                row["id"],
                account["name"],
                account["id"],
                parts,
                parent,
                bool(row["shared"]),
                row["notes"],
                row["partial"],
            )
            yield from _descend(account, row["id"], parts)


class Folders:
    """Parents come before their children."""

    def __init__(self) -> None:
        answer = app.READ.run({"action": "folders"}, timeout=app.SECONDS)
        accounts = skipped.present("accounts", answer["accounts"])
        if answer["accounts"] and not accounts:
            raise Unreadable("Notes could not give the folders of any account.")
        skipped.at_least("folders", sum(account["folders"].count(None) for account in accounts))
        self.with_trash = [folder for account in accounts for folder in _descend(account, None, ())]
        self.all = [folder for folder in self.with_trash if not folder.trash]
        self.of_note = {note: folder for folder in self.all for note in folder.notes}
        self._default = answer["defaultFolder"]

    def default(self) -> Folder:
        for folder in self.all:
            if folder.id == self._default:
                return folder
        raise NotFound("Notes has no default folder. Name a folder, or ask the owner to set up an account in Notes.")

    def named(self, name: str) -> list[Folder]:
        """The folders with this name, path, or account and path."""
        wanted = fold(name)
        found = [each for each in self.all if wanted in (fold(each.name), fold(each.path), fold(each.full_path))]
        if not found:
            listed, count = names(folder.path for folder in self.all)
            raise NotFound(
                f'Notes has no folder "{line(name)}". Its folders: {listed}.', disclosed={"names of folders": count}
            )
        return found

    def one(self, name: str) -> Folder:
        found = self.named(name)
        found = [folder for folder in found if name in (folder.name, folder.path, folder.full_path)] or found
        if len(found) > 1:
            listed, count = names(folder.full_path for folder in found)
            raise Ambiguous(
                f'Several folders are called "{line(name)}". Name one of: {listed}.',
                disclosed={"names of folders": count},
            )
        return found[0]

    def holding(self, note_id: str) -> Folder:
        """A note in the trash counts as gone."""
        if note_id not in self.of_note:
            raise app.no_such_note()
        return self.of_note[note_id]

    def within(self, top: Folder) -> list[Folder]:
        """A folder and all below it."""
        return [top, *(below for child in self.all if child.parent == top.id for below in self.within(child))]
