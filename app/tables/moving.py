"""Giving a table another ref, or moving it to another project. Its id and its versions stay."""

from sqlalchemy import update

from app.core.errors import Conflict
from app.core.principal import Owner
from app.core.storage.session import Session
from app.entries.models import Attachment
from app.events import TableChanged, publish
from app.inbox.models import InboxItem
from app.projects.service import ensure_project
from app.runs.models import RunItem
from app.tables import indexing
from app.tables.models import Table
from app.tables.service import find_table, table_with_id


def move_table(
    session: Session, owner: Owner, table_id: str, *, ref: str | None = None, project: str | None = None
) -> Table:
    table = table_with_id(session, owner, table_id, hold=True)
    ref = ref or table.ref
    project = ensure_project(session, owner, project) if project and project != table.project else table.project
    if (project, ref) == (table.project, table.ref):
        return table
    if taken := find_table(session, project, ref):
        raise Conflict(
            f"The project {project!r} already has {'an archived' if taken.archived_at else 'a'} table {ref!r}. "
            "Choose another name, or rename that table first."
        )
    text = f"Moved the table {table.project}/{table.ref} to {project}/{ref}"
    if project == table.project:
        text = f"Renamed the table {table.ref} to {ref}"
    # A table that was given no title goes by its ref.
    retitled = table.title == table.ref != ref
    table.project, table.ref, table.title = project, ref, ref if retitled else table.title
    session.flush()
    for model in (Attachment, RunItem):
        session.execute(update(model).filter_by(subject_id=table.id).values(project=project, ref=ref))
    session.execute(update(InboxItem).filter_by(subject_id=table.id).values(project=project))
    indexing.follow_move(session, table)
    if retitled:
        follow_title(session, table)
    publish(session, TableChanged(owner, text, table.id, project=project))
    return table


def follow_title(session: Session, table: Table) -> None:
    session.execute(update(Attachment).filter_by(subject_id=table.id).values(title=table.title))
    if not table.archived_at:
        indexing.index_again(session, table)
