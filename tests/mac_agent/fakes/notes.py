"""Notes: `mac.fakes.notes.start()` installs it, `add(title, html)` files a note, and `all()` lists them."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.mac_agent.fakes.osascript import FakeOsascript


def _child(holder, kind, name, state):
    for existing in holder.setdefault(kind, []):
        if existing["name"] == name:
            return existing
    state["counter"] += 1
    holder[kind].append({"id": f"x-coredata://STORE/ICFolder/p{state['counter']}", "name": name})
    return holder[kind][-1]


def _folder(state, path):
    account, *names = path.split("/")
    folder = _child(state, "accounts", account, state)
    for name in names:
        folder = _child(folder, "folders", name, state)
    return folder


def _walk(holder, path):
    for folder in (each for each in holder.get("folders", []) if not each.get("deleted")):
        yield f"{path}/{folder['name']}", folder
        yield from _walk(folder, f"{path}/{folder['name']}")


class FakeNotes:
    def __init__(self, world):
        self.osascript = FakeOsascript(world)

    def start(self):
        self.osascript.app("Notes", {"counter": 0}, behaviour=Path(__file__).with_suffix(".js"))
        self.add_folder("iCloud/Notes")
        self.add_folder("iCloud/Recently Deleted")
        return self

    def add_folder(self, path, **properties):
        state = self.osascript.state("Notes")
        _folder(state, path).update(properties)
        self.osascript.set_state("Notes", state)

    def add(self, title, html="", folder="iCloud/Notes", **properties):
        """The new note's id. Each note is a minute newer than the one before."""
        state = self.osascript.state("Notes")
        notes = _folder(state, folder).setdefault("notes", [])
        state["counter"] += 1
        when = datetime(2026, 10, 1, tzinfo=UTC) + timedelta(minutes=state["counter"])
        note = {"id": f"x-coredata://STORE/ICNote/p{state['counter']}", "name": title, "passwordProtected": False}
        note |= {"body": f"<div>{title}</div>\n{html}", "creationDate": when, "modificationDate": when}
        notes.append(note | properties)
        self.osascript.set_state("Notes", state)
        return note["id"]

    def folders(self):
        accounts = self.osascript.state("Notes")["accounts"]
        return {path: folder for account in accounts for path, folder in _walk(account, account["name"])}

    def all(self):
        """Each note with its `name`, `body` and `folder`."""
        return [note | {"folder": path} for path, each in self.folders().items() for note in each.get("notes", [])]


def install(world):
    return FakeNotes(world)
