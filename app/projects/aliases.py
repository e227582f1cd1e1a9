"""Old slugs keep working."""

from typing import Literal

from sqlalchemy import bindparam, delete, select, update

from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.projects.models import Alias

Kind = Literal["agent", "project"]

_CURRENT = Prepared(select(Alias.slug).where(Alias.kind == bindparam("kind"), Alias.old_slug == bindparam("slug")))


def current_slug(session: Session, kind: Kind, slug: str) -> str:
    return _CURRENT.scalar(session, kind=kind, slug=slug) or slug


def leave_alias(session: Session, kind: Kind, old: str, new: str) -> None:
    """Aliases never form a chain: those that led to the old slug now lead to the new one."""
    session.execute(delete(Alias).where(Alias.kind == kind, Alias.old_slug == new))
    session.execute(update(Alias).where(Alias.kind == kind, Alias.slug == old).values(slug=new))
    session.add(Alias(kind=kind, old_slug=old, slug=new))
