"""Tasks, newest first."""

from app.core.storage.session import Session
from app.listing.schemas import Listed, ListInput
from app.runs.acting import Actor
from app.tasks import service
from app.tasks.schemas import TaskQuery


def list_tasks(session: Session, actor: Actor, args: ListInput) -> Listed:
    filters = args.model_dump(include={"project", "status", "since", "until", "limit", "cursor"})
    page = service.list_tasks(session, actor.by, TaskQuery(agent_id=args.agent, **filters), brief=True)
    return Listed(items=[*page.items], next_cursor=page.next_cursor)
