"""Where a file goes that the owner picked in a browser, which tells Orbit nothing but its name."""

import re
from itertools import count
from pathlib import PurePosixPath

from sqlalchemy import select

from app.core.storage.session import Session
from app.files import blobs, filing
from app.files.models import File, FileVersion
from app.files.naming import ref_for
from app.files.schemas import Placement, Stored
from app.runs.acting import Actor


def add_picked_file(session: Session, actor: Actor, wanted: Placement, content: blobs.Kept, *, by_name: bool) -> Stored:
    """With `by_name`, the owner gave no ref. The same bytes under another name change nothing."""
    ref = _ref_by_name(session, actor.project, wanted.name or wanted.ref) if by_name else wanted.ref
    wanted = wanted.model_copy(update={"ref": ref})
    file = filing.hold_for_writing(session, actor.project, wanted)
    if file and file.sha256 == content.sha256:
        wanted.name = wanted.content_type = None
    return filing.add_file(session, actor, wanted, content)


def _ref_by_name(session: Session, project: str, name: str) -> str:
    """`C++ notes.md` and `C# notes.md` give the same ref, so the second is numbered."""
    first = ref_for(name)
    filing.lock_ref(session, project, first)
    ending = PurePosixPath(first).suffix
    stem = first.removesuffix(ending)
    numbered = re.compile(rf"{re.escape(stem)}(-\d+)?{re.escape(ending)}")
    similar = session.execute(
        select(File.ref, FileVersion.name)
        .join(FileVersion, FileVersion.file_id == File.id)
        .where(File.project == project, File.ref.startswith(stem, autoescape=True))
        .order_by((FileVersion.version == File.version).desc(), File.id)
    ).all()
    for ref, known_as in similar:
        if numbered.fullmatch(ref) and known_as.casefold() == name.casefold():
            return ref
    taken = {ref for ref, _ in similar}
    refs = (f"{stem}-{number}{ending}" if number > 1 else first for number in count(1))
    return next(ref for ref in refs if ref not in taken)
