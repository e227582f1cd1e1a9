"""A task as text, for search, `orbit_get` and an export."""

from sqlalchemy import select

from app.core.storage.session import Session
from app.index import service as index
from app.index.schemas import Document
from app.tasks.models import Note, Task

# The text is analysed under the write lock, so a task with very many notes is found by its details and latest notes.
_MOST_NOTES = 30
_MOST_CHARS = 100_000


def text_of(session: Session, task: Task, most_notes: int | None = None) -> str:
    latest = select(Note).filter_by(task_id=task.id, kind="note").order_by(Note.id.desc()).limit(most_notes)
    notes = [
        f"**{note.author}, {note.created_at.astimezone(session.settings.zone):%Y-%m-%d %H:%M}:** {note.text}"
        for note in reversed(session.scalars(latest).all())
    ]
    return "\n\n".join([task.details or task.title, *(["## Notes", *notes] if notes else [])])


def index_task(session: Session, task: Task, *, new: bool = False) -> None:
    text = (task.details or task.title) if new else text_of(session, task, _MOST_NOTES)[:_MOST_CHARS]
    # What someone wants done is no finding, whoever wrote it.
    document = Document(
        task.id, "task", task.title, task.ref, "exploratory", task.project, task.created_by, task.created_at
    )
    index.put(session, document, index.analyse(task.title, text), new=new)
