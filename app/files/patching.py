"""Appending to a text file, or replacing a passage of it."""

from app.core.arguments.fields import MAX_CONTENT_CHARS
from app.core.errors import Invalid, TooLarge
from app.core.storage.session import Session
from app.files import filing, proposals
from app.files.models import File, FileVersion
from app.files.rewriting import bytes_of, stored_within
from app.files.schemas import PutText, Stored
from app.runs.acting import Actor

_LONGEST_CHARACTER_BYTES = 4


def patch_file(session: Session, actor: Actor, wanted: PutText) -> Stored:
    file = filing.hold_for_writing(session, actor.project, wanted)
    text = wanted.patched(_text_of(session, _continued(session, actor, file)) if file else None, wanted.content)
    if len(data := text.encode()) > session.settings.max_upload_bytes:
        raise TooLarge(f"The file would be over the limit of {session.settings.max_upload_bytes:,} bytes.")
    known = filing.analysed(filing.name_for(wanted, file), text, None)
    with stored_within(session, data) as content:
        return filing.add_file(session, actor, wanted, content, text=known)


def _continued(session: Session, actor: Actor, file: File) -> File:
    """A second change that must wait for the owner builds on the first."""
    if actor.is_owner or not proposals.needs_review(session, actor, file):
        return file
    waiting = filing.find_file(session, file.project, proposals.ref_for(file, actor))
    return waiting if waiting and not waiting.archived_at else file


def _text_of(session: Session, file: File) -> str:
    if file.size > MAX_CONTENT_CHARS * _LONGEST_CHARACTER_BYTES:
        raise TooLarge(f"{file.ref!r} is too long to change in place. Upload it whole with orbit_file_init.")
    data = bytes_of(session, session.get_one(FileVersion, (file.id, file.version)))
    text = data.decode(errors="replace")
    if text.encode() != data or "\0" in text or text.startswith("%PDF"):
        raise Invalid(f"{file.ref!r} is not UTF-8 text, so append and find cannot change it. Send the whole file.")
    return text
