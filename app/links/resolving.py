"""Which entry or file a link means, and which entries link to one. A reader gets only what they may read."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, null, select

from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.principal import Principal
from app.core.storage.session import Session
from app.entries.models import IS_ACTIVE, Entry
from app.entries.sources import Linked
from app.files.models import File
from app.links.models import Mention, Place
from app.links.syntax import Link, links_in, path_key

# An agent's context is dear, and an index note can have thousands.
MOST_FOR_AGENTS = 50


@dataclass(frozen=True)
class _Target:
    id: str
    title: str
    # None for what belongs to the whole workspace.
    project: str | None
    root: str | None
    key: str | None
    # Its alias, ref, id or title, where that is what it was found by and not its file's name.
    called: str | None = None

    @property
    def linked(self) -> Linked:
        return Linked(id=self.id, title=excerpt(self.title, MAX_TITLE_CHARS))


def resolve(session: Session, by: Principal, entry: Entry, links: Collection[Link]) -> dict[Link, Linked]:
    """Those of an entry's links that lead somewhere."""
    if not links:
        return {}
    place = session.get(Place, entry.id)
    root, key = (place.root, place.key) if place else (None, None)
    targets = _targets(session, by, {entry.project}, links)
    best = {link: _best(link, entry.project, root, key, targets[link.name]) for link in links}
    return {link: target.linked for link, target in best.items() if target}


def links_of(session: Session, by: Principal, entry: Entry, text: str) -> list[Linked]:
    found = resolve(session, by, entry, links_in(text)).values()
    return list({each.id: each for each in found if each.id != entry.id}.values())


def backlinks_of(session: Session, by: Principal, entry: Entry) -> list[Linked]:
    """The newest first."""
    place = session.get(Place, entry.id)
    aliases = session.scalars(select(Mention.name).filter_by(entry_id=entry.id, kind="alias"))
    names = {entry.id, entry.ref, path_key(entry.title).rpartition("/")[2], place.name if place else None, *aliases}
    mentions = session.execute(
        select(Mention.kind, Mention.target, Entry.id, Entry.title, Entry.project, Place.root, Place.key)
        .join(Entry, Entry.id == Mention.entry_id)
        .outerjoin(Place, Place.subject_id == Entry.id)
        .where(Mention.name.in_(names - {None}), Mention.kind != "alias", Entry.id != entry.id)
        .where(IS_ACTIVE, by.visible(Entry.shown_project))
        .order_by(Entry.updated_at.desc(), Entry.id)
    ).all()
    if not mentions:
        return []
    links = [Link(row.kind, row.target) for row in mentions]
    targets = _targets(session, by, {row.project for row in mentions}, set(links))
    sources = {}
    for row, link in zip(mentions, links, strict=True):
        if (best := _best(link, row.project, row.root, row.key, targets[link.name])) and best.id == entry.id:
            sources[row.id] = Linked(id=row.id, title=excerpt(row.title, MAX_TITLE_CHARS))
    return list(sources.values())


def _best(link: Link, project: str, root: str | None, key: str | None, targets: list[_Target]) -> _Target | None:
    """As in Obsidian: the path from the note, then from the top, then the shortest path that ends so, then an alias."""
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(key or ""), link.target))
    from_top = link.target.lstrip("/")
    exact = (from_top, beside) if link.kind == "wiki" and "/" in link.target else (beside, from_top)

    def rank(target: _Target) -> int | None:
        if target.project not in (None, project):
            return None
        if target.called is not None:
            return 4 if link.kind == "wiki" and target.called == link.target else None
        if target.root == root and target.key in exact:
            return exact.index(target.key or "")
        if f"/{target.key}".endswith(f"/{from_top}"):
            return 2 if target.root == root else 5 if link.kind == "wiki" else None
        return None

    ranked = [(place, target) for target in targets if (place := rank(target)) is not None]
    best = min(ranked, key=lambda pair: (pair[0], not pair[1].project, len(pair[1].key or "")), default=None)
    return best[1] if best else None


def _targets(session: Session, by: Principal, projects: set[str], links: Collection[Link]) -> dict[str, list[_Target]]:
    """All that these links could mean, by name, the newest first."""
    found: dict[str, list[_Target]] = defaultdict(list)
    for name, target in _candidates(session, by, projects, links):
        found[name].append(target)
    return found


def _candidates(
    session: Session, by: Principal, projects: set[str], links: Collection[Link]
) -> Iterator[tuple[str, _Target]]:
    names = {link.name for link in links}
    readable = (IS_ACTIVE, by.visible(Entry.shown_project))
    entries: Any = select(Entry.id, Entry.title, Entry.shown_project).where(*readable).order_by(Entry.id.desc())
    files: Any = select(File.id, File.name, File.project).where(File.archived_at.is_(None), by.visible(File.project))
    for statement, key in ((entries, Entry.id), (files, File.id)):
        placed = statement.add_columns(Place.root, Place.key, Place.name).join(Place, Place.subject_id == key)
        for *fields, name in session.execute(placed.where(Place.name.in_(names))):
            yield name, _Target(*fields)
    if not (called := {link.target for link in links if link.kind == "wiki"}):
        return
    entries = entries.add_columns(null().label("root"), null().label("key"))
    aliased = entries.add_columns(Mention.target).join(Mention, Mention.entry_id == Entry.id)
    for row in session.execute(aliased.where(Mention.kind == "alias", Mention.name.in_(names))):
        yield row.target.rpartition("/")[2], _Target(*row)
    # SQLite lowers only ASCII letters, so a title's likely spellings are asked for too.
    spellings = {each for target in called for each in (target.capitalize(), target.title())}
    titled = func.lower(Entry.title).in_(called) | Entry.title.in_(spellings)
    near = Entry.project.in_(projects) | Entry.workspace_wide
    named = entries.add_columns(Entry.ref).where(near, titled | Entry.ref.in_(called) | Entry.id.in_(called))
    for subject_id, title, project, _, _, ref in session.execute(named):
        for name in {subject_id, ref, path_key(title)} & called:
            yield name.rpartition("/")[2], _Target(subject_id, title, project, None, None, name)
