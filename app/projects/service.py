from collections.abc import Iterable
from typing import Any

from sqlalchemy import bindparam, select

from app.core.arguments.warnings import did_you_mean, warn
from app.core.errors import NotFound
from app.core.principal import Owner, Principal
from app.core.storage.paging import Page, paged
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import ProjectChanged, publish
from app.projects.aliases import current_slug
from app.projects.models import Project
from app.projects.schemas import ProjectQuery, ProjectUpdate, ProjectView

GENERAL = "general"

_IS_ARCHIVED = Prepared(select(Project.archived).where(Project.slug == bindparam("slug")))
_OVER_BUDGET_IN = Prepared(select(Project.over_budget_in).where(Project.slug == bindparam("slug")))
PROJECT_SLUGS = Prepared(select(Project.slug).where(Project.archived == bindparam("archived")).order_by(Project.slug))


def visible_slug(session: Session, by: Principal, slug: str) -> str:
    """The slug that a project goes by now, whether or not it exists yet."""
    current = current_slug(session, "project", slug)
    if not by.sees(current):
        raise by.no_such_project(slug)
    return current


def ensure_project(session: Session, by: Principal, slug: str) -> str:
    """The project to write to, created if this is its first write."""
    archived = _IS_ARCHIVED.scalar(session, slug=slug)
    if archived is None or not by.sees(slug):
        slug = visible_slug(session, by, slug)
        archived = _IS_ARCHIVED.scalar(session, slug=slug)
    if archived is None:
        if hint := did_you_mean(slug, project_slugs(session, by)):
            warn(f"Created the project {slug!r}.{hint}")
        new = session.upsert(Project).values(slug=slug, archived=False, created_at=session.now)
        session.execute(new.on_conflict_do_nothing())
    elif archived:
        warn(f"The project {slug!r} is archived, so default searches leave it out.")
    return slug


def visible_projects(session: Session, by: Principal) -> list[str]:
    """Archived ones too."""
    return list(session.scalars(select(Project.slug).where(by.visible(Project.slug))))


def project_slugs(session: Session, by: Principal, *, archived: bool = False) -> list[str]:
    slugs = PROJECT_SLUGS.scalars(session, archived=archived)
    return [slug for slug in slugs if by.sees(slug)]


def get_project(session: Session, by: Principal, slug: str) -> Project:
    project = session.get(Project, current_slug(session, "project", slug))
    if project is None:
        raise NotFound(f"There is no project {slug!r}.{did_you_mean(slug, project_slugs(session, by))}")
    return project


def list_projects(session: Session, query: ProjectQuery) -> Page[ProjectView]:
    statement = select(Project).filter_by(**query.changes(without=("limit", "cursor")))
    return paged(session, statement, query, (Project.slug,), ProjectView.model_validate, descending=False)


def update_project(session: Session, owner: Owner, slug: str, change: ProjectUpdate) -> ProjectView:
    project = get_project(session, owner, slug)
    if change.archived is not None and project.archived != change.archived:
        project.archived = change.archived
        text = f"{'Archived' if change.archived else 'Restored'} the project {project.slug}"
        publish(session, ProjectChanged(owner, text, project=project.slug))
    if "monthly_budget_usd" in change.model_fields_set and project.monthly_budget_usd != change.monthly_budget_usd:
        project.monthly_budget_usd = change.monthly_budget_usd
        publish(session, ProjectChanged(owner, f"Changed the budget of {project.slug}", project=project.slug))
    return ProjectView.model_validate(project)


def is_over_budget(session: Session, slug: str) -> bool:
    """No run opens in such a project. It ends with the month, before any sweep has come by."""
    return bool(_OVER_BUDGET_IN.scalar(session, slug=slug) == f"{session.now.astimezone(session.settings.zone):%Y-%m}")


def no_such_ref(session: Session, by: Principal, models: Iterable[Any], what: str, ref: str, project: str) -> NotFound:
    """Each model has the columns `ref` and `project`."""
    having = (select(model.project).where(model.ref == ref, by.visible(model.project)) for model in models)
    visible = sorted({slug for statement in having for slug in session.scalars(statement)} - {project})
    advice = f" These projects have it: {', '.join(visible[:50])}. Name one as project." if visible else ""
    return NotFound(f"There is no {what} with the ref {ref!r} in the project {project!r}.{advice}")
