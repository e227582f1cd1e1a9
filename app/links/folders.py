"""Finding entries and files by the folder that they lie in."""

from collections import Counter

from sqlalchemy import ColumnElement, Select, and_, func, select, true

from app.core.storage.planning import has_a_row
from app.core.storage.session import Session
from app.entries.models import Entry
from app.links.models import Place
from app.links.syntax import folded


def parts_of(folder: str) -> list[str]:
    return [" ".join(part.split()) for part in folder.replace("\\", "/").split("/") if part.strip() not in ("", ".")]


def in_folder(folder: str) -> Select[str]:
    """The ids of all that lies in a folder or below it, in any project."""
    return select(Place.subject_id).where(_is_below(folder))


def subfolders(session: Session, folder: str, *conditions: ColumnElement[bool]) -> list[tuple[str, int]]:
    """The name of each folder directly inside this one, and how many of the entries that pass lie in it or below."""
    depth, counts = len(parts_of(folder)), Counter[str]()
    # Under IS they are only tested. Postgres would look a list of ids up anew for each place.
    meets = and_(true(), *conditions).is_(True)
    passes = has_a_row(select(Entry.id).where(Entry.id == Place.subject_id, meets).correlate(Place))
    placed = select(Place.folder, func.count()).where(_is_below(folder), passes)
    for path, count in session.execute(placed.group_by(Place.folder)):
        for name in parts_of(path)[depth : depth + 1]:
            counts[name] += count
    return sorted(counts.items(), key=lambda pair: folded(pair[0]))


def _is_below(folder: str) -> ColumnElement[bool]:
    return Place.key.startswith(folded("".join(f"{part}/" for part in parts_of(folder))), autoescape=True)
