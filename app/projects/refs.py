"""Refs are unique within a project, so a miss says which projects have the ref."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import select

from app.core.errors import NotFound
from app.core.principal import Principal
from app.core.storage.session import Session


def no_such_ref(session: Session, by: Principal, models: Iterable[Any], what: str, ref: str, project: str) -> NotFound:
    """Each model has the columns `ref` and `project`."""
    having = (select(model.project).where(model.ref == ref, by.visible(model.project)) for model in models)
    visible = sorted({slug for statement in having for slug in session.scalars(statement)} - {project})
    advice = f" These projects have it: {', '.join(visible[:50])}. Name one as project." if visible else ""
    return NotFound(f"There is no {what} with the ref {ref!r} in the project {project!r}.{advice}")
