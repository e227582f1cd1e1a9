"""Creating, editing and deleting notes."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from mac_agent import dates
from mac_agent.areas._listing import MAX_NAMES, counted
from mac_agent.areas.notes import app, markup
from mac_agent.areas.notes.app import NOTES, Note
from mac_agent.areas.notes.folders import Folder, Folders
from mac_agent.areas.notes.reading import NoteId, note_item
from mac_agent.context import Context
from mac_agent.macos.process import MAX_ARGUMENT_BYTES
from mac_agent.tools import Arguments, tool
from mac_protocol.content import fold, line
from mac_protocol.errors import Ambiguous, Invalid, NotFound
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Result, Target

MAX_BODY_CHARS = 100_000
_SHARED = "It is shared, so other people will see the change."
Title = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=1000),
    AfterValidator(lambda title: " ".join(title.split())),
]


class CreateNote(Arguments):
    title: Title = Field(description="The note's first line.")
    body: str = Field(max_length=MAX_BODY_CHARS, description='Plain text, no Markdown ("- " for lists). May be empty.')
    folder: str | None = Field(None, max_length=1000, description="An existing folder; by default Notes' own default.")


class WhichNote(Arguments):
    id: NoteId | None = Field(None, description="As search_notes or create_note returned it.")
    title: Title | None = Field(None, description="Instead of id: the whole title of exactly one note.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.id) == bool(self.title):
            raise ValueError("Give either id or title")
        return self


class AppendNote(WhichNote):
    body: str = Field(min_length=1, max_length=MAX_BODY_CHARS, description="Plain text to add at the end.")


class RenameNote(WhichNote):
    new_title: Title = Field(description="Replaces the note's first line.")


class ReplaceInNote(WhichNote):
    find: str = Field(min_length=1, max_length=10_000, description="Text within one line; letter case counts.")
    replace_with: str = Field(max_length=MAX_BODY_CHARS, description="May be empty.")
    all_occurrences: bool = Field(False, description="Without it, text that occurs more than once is refused.")


class SetNoteBody(WhichNote):
    body: str = Field(max_length=MAX_BODY_CHARS, description="Plain text that replaces the note's text.")
    keep_title: bool = Field(True, description="If false, the first line of body becomes the title.")


def _find(context: Context, which: WhichNote) -> tuple[Note, Folder]:
    folders = Folders()
    if which.id:
        folder = folders.holding(which.id)
        return app.note(which.id), folder
    wanted, live = fold(which.title or ""), [note for note in app.headings() if note.id in folders.of_note]
    exact = [note for note in live if fold(note.title) == wanted]
    if len(exact) == 1:
        return app.note(exact[0].id), folders.of_note[exact[0].id]
    candidates = (exact or [note for note in live if wanted in fold(note.title)])[:MAX_NAMES]
    rows = "".join(
        f"\n- {line(note.title)} | {line(folders.of_note[note.id].name)} | "
        f"{dates.show(note.modified, context.zone)} | id: {note.id}"
        for note in candidates
    )
    if exact:
        raise Ambiguous(f"Several notes have this title. Give the id of one:{rows}", disclosed={"notes": len(exact)})
    similar = f" Similar titles:{rows}" if rows else ""
    raise NotFound(f"No note has exactly this title.{similar}", disclosed={"notes": len(candidates)})


def _rewritable(context: Context, which: WhichNote) -> tuple[Note, Folder]:
    note, folder = _find(context, which)
    markup.check_rewritable(note)
    return note, folder


def _check_size(html: str) -> None:
    if len(html.encode(errors="replace")) + html.count('"') > MAX_ARGUMENT_BYTES - 2048:
        raise Invalid(f"As HTML the note would exceed the {MAX_ARGUMENT_BYTES // 1024} KB a script can take. Split it.")


def _saved(context: Context, answer: dict[str, str], folder: Folder, what: str) -> Result:
    title, place = line(answer["title"]), line(folder.name)
    return Result(
        f'{what} "{title}" in the folder "{place}". id: {answer["id"]}',
        {"id": answer["id"], "title": title, "folder": place},
        [note_item(answer["id"], title, place, dates.show(context.clock(), context.zone))],
        disclosed={"notes": 1},
    )


def _target(note: Note) -> Target:
    return Target("note", line(note.title), note.id, note.modified.isoformat())


def _rewrite(context: Context, note: Note, folder: Folder, html: str, title: str, *fields: CardField) -> Plan:
    _check_size(html)
    if html == note.html:
        raise Invalid("This would not change the note.")

    def perform() -> Result:
        answer = app.change("rewrite", id=note.id, modified=note.modified.isoformat(), html=html)
        return _saved(context, answer, folder, "Changed the note")

    shared = note.shared or folder.shared
    about = [CardField("Note", note.title), CardField("Folder", folder.full_path)]
    card = Card(title, [*about, *fields], _SHARED if shared else "", "Save")
    return Plan(perform, card, [_target(note)], leaves_mac=shared)


@tool("notes", Risk.WRITE, needs=[NOTES])
def create_note(context: Context, arguments: CreateNote) -> Plan:
    """Creates a note in Notes and returns its id. It never creates a folder; see list_note_folders."""
    html = markup.titled(arguments.title, arguments.body)
    _check_size(html)
    folders = Folders()
    folder = folders.one(arguments.folder) if arguments.folder else folders.default()
    fields = [
        CardField("Title", arguments.title, "title"),
        CardField("Text", arguments.body, "body", "multiline"),
        CardField("Folder", folder.full_path, "folder", retargets=True),
    ]
    return Plan(
        lambda: _saved(context, app.change("create", folder=folder.id, html=html), folder, "Created the note"),
        Card("Create note", fields, _SHARED if folder.shared else "", "Create"),
        [folder.target],
        leaves_mac=folder.shared,
    )


@tool("notes", Risk.WRITE, needs=[NOTES])
def append_note(context: Context, arguments: AppendNote) -> Plan:
    """Adds lines to the end of a note. Like every edit, it refuses a note that is locked or has an attachment, image,
    table, link, heading or checklist, because Notes would destroy those."""
    note, folder = _rewritable(context, arguments)
    field = CardField("Add", arguments.body, "body", "multiline")
    return _rewrite(context, note, folder, markup.appended(note.html, arguments.body), "Add to note", field)


@tool("notes", Risk.WRITE, needs=[NOTES])
def rename_note(context: Context, arguments: RenameNote) -> Plan:
    """Changes a note's title, which is its first line. It refuses the same notes as append_note."""
    note, folder = _rewritable(context, arguments)
    field = CardField("New title", arguments.new_title, "new_title")
    return _rewrite(context, note, folder, markup.retitled(note.html, arguments.new_title), "Rename note", field)


@tool("notes", Risk.WRITE, needs=[NOTES])
def replace_in_note(context: Context, arguments: ReplaceInNote) -> Plan:
    """Replaces text inside a note and keeps the rest. It refuses the same notes as append_note."""
    note, folder = _rewritable(context, arguments)
    find, replacement = arguments.find, arguments.replace_with
    html, count = markup.replaced(note.html, find, replacement, everywhere=arguments.all_occurrences)
    fields = [
        CardField(f"Find ({counted(count, 'place')})", find),
        CardField("Replace with", replacement, "replace_with", "multiline"),
    ]
    return _rewrite(context, note, folder, html, "Replace in note", *fields)


@tool("notes", Risk.WRITE, needs=[NOTES])
def set_note_body(context: Context, arguments: SetNoteBody) -> Plan:
    """Replaces the whole text of a note. It refuses the same notes as append_note."""
    note, folder = _rewritable(context, arguments)
    if not (arguments.keep_title or arguments.body.strip()):
        raise Invalid("This would leave the note without any text. Use delete_note for that.")
    body = arguments.body
    html = markup.titled(markup.first_line(note.html), body) if arguments.keep_title else markup.paragraphs(body)
    fields = [CardField("New text", body, "body", "multiline"), CardField("Keep the title", arguments.keep_title)]
    return _rewrite(context, note, folder, html, "Replace a note's whole text", *fields)


@tool("notes", Risk.WRITE, needs=[NOTES])
def delete_note(context: Context, arguments: WhichNote) -> Plan:
    """Deletes a note. Notes moves it to Recently Deleted, where the owner can recover it."""
    note, folder = _find(context, arguments)

    def perform() -> Result:
        app.change("delete", id=note.id, modified=note.modified.isoformat())
        return Result(f'Deleted the note "{line(note.title)}".', {"id": note.id}, disclosed={"notes": 1})

    shared = note.shared or folder.shared
    fields = [CardField("Note", note.title), CardField("Folder", folder.full_path)]
    card = Card("Delete note", fields, _SHARED if shared else "", "Delete")
    return Plan(perform, card, [_target(note)], leaves_mac=shared)
