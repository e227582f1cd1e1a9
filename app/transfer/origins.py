"""Which entry or file came from which place, and the refs that new ones get."""

import hashlib
from itertools import count
from typing import Any

from sqlalchemy import ColumnElement, delete, select

from app.core.storage.paging import Page, paged
from app.core.storage.session import Session
from app.entries.models import Entry
from app.events import Purged
from app.files.models import File
from app.links.recording import put_in_place
from app.projects.aliases import current_slug
from app.projects.service import GENERAL
from app.transfer.models import Imported
from app.transfer.schemas import ImportCreate, ImportOutcome, ImportQuery, ImportView


def list_imports(session: Session, query: ImportQuery) -> Page[ImportView]:
    project = current_slug(session, "project", query.project or GENERAL)
    entries, files = (select(model.id).where(model.project == project) for model in (Entry, File))
    moved_away = Imported.origin.endswith(_hash(project))
    statement = select(Imported).where(Imported.subject_id.in_(entries) | Imported.subject_id.in_(files) | moved_away)
    return paged(session, statement, query, (Imported.subject_id,), ImportView.model_validate)


def place_of(wanted: ImportCreate) -> str:
    """The same whether a file is imported alone, with its folder or with a folder further up."""
    return f"{wanted.folder}/{wanted.path}"


def came_from(place: str) -> ColumnElement[bool]:
    start = _hash(place)
    return Imported.origin.between(start, start + "f" * len(start))


def find(session: Session, model: Any, place: str, project: str, was: str | None = None) -> tuple[Any, str | None]:
    """What came from this place, and the checksum that it had. One that was since moved to another project counts."""
    session.lock(f"import:{project}")
    in_project = (model.project == project) | Imported.origin.endswith(_hash(project))
    imported = select(model, Imported.sha256).join(Imported, Imported.subject_id == model.id).where(in_project)
    found = session.execute(imported.where(came_from(place))).first()
    if found is None and was:
        found = session.execute(imported.where(model.id == was)).first()
    return (found[0], found[1]) if found else (None, None)


def remember(session: Session, wanted: ImportCreate, place: str, project: str, subject_id: str, sha256: str) -> None:
    source = {"origin": _hash(place) + _hash(project), "folder": wanted.folder, "path": wanted.path, "sha256": sha256}
    session.merge(Imported(subject_id=subject_id, stamp=wanted.stamp, **source))
    put_in_place(session, subject_id, wanted.folder, wanted.path)


def outcome(subject_id: str, version: int, earlier: object) -> ImportOutcome:
    return ImportOutcome(status="updated" if earlier else "added", id=subject_id, version=version)


def free_ref(session: Session, model: Any, project: str, ref: str | None) -> str:
    """Two paths can have one slug, and an agent may have used it too."""
    refs = (f"{ref}-{number}" if number > 1 else f"{ref}" for number in count(1))
    return next(each for each in refs if not session.scalar(select(model.id).filter_by(project=project, ref=each)))


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def forget_import(session: Session, purged: Purged) -> None:
    session.execute(delete(Imported).where(Imported.subject_id == purged.subject_id))
