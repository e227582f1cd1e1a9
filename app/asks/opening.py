"""Putting a question to the owner."""

from app.asks.links import add_to_notices
from app.asks.models import KIND, Ask
from app.asks.resuming import checked_resume_url
from app.asks.schemas import AskCreate
from app.core.arguments.fields import one_line
from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.core.ids import new_id
from app.core.storage.session import Session
from app.events import AskOpened, publish
from app.inbox.service import NewItem, open_item, short_title
from app.runs.acting import Actor
from app.tasks.asking import ask_opened
from app.tasks.models import Task
from app.tasks.store import get_task, held_by, hold_tasks

_FOR_A_DRAFT = ["approve", "reject"]


def open_ask(session: Session, actor: Actor, wanted: AskCreate) -> Ask:
    if not wanted.question:
        raise Invalid("question is required. To go on waiting for an earlier ask, send its id.")
    options = wanted.options or (_FOR_A_DRAFT if wanted.draft else [])
    expires_at = session.moment(wanted.expires_at, end_of_day=True, ahead=True)
    if expires_at and expires_at <= session.now:
        now = session.now.astimezone(session.settings.zone).isoformat(timespec="seconds")
        raise Invalid(f"expires_at is in the past, so the owner could never answer. It is now {now}.")
    task = _task_for(session, actor, wanted.task_id)
    ask = Ask(
        id=new_id("ask"),
        agent_id=actor.name,
        project=task.project if task else actor.project,
        run_key=actor.run_key,
        task_id=task.id if task else None,
        question=wanted.question,
        options=options,
        default=wanted.default and offered(options, wanted.default, "default"),
        draft=wanted.draft,
        expires_at=expires_at,
        resume_url=wanted.resume_url and checked_resume_url(actor, wanted.resume_url),
        created_at=session.now,
        status="pending",
    )
    if ask.default and not expires_at:
        warn("default applies only at expires_at. Without that, the ask waits until the owner acts.")
    session.add(ask)
    session.flush()
    if task:
        ask_opened(session, task.id)
    title = short_title(ask.question)
    publish(session, AskOpened(actor.by, title, ask.id, actor.name, ask.project, ask.run_key, task_id=ask.task_id))
    detail = {
        "options": options,
        "default": ask.default,
        "has_draft": ask.draft is not None,
        "expires_at": expires_at and expires_at.isoformat(),
        "task_id": ask.task_id,
    }
    open_item(session, actor.by, NewItem(KIND, ask.id, title, 1, actor.name, ask.project, True, detail))
    add_to_notices(session, ask, detail)
    return ask


def offered(options: list[str], chosen: str, argument: str) -> str:
    """The option as it was offered. Letter case matters only where it tells two options apart."""
    chosen = one_line(chosen)
    alike = [chosen] if chosen in options else [each for each in options if each.casefold() == chosen.casefold()]
    if len(alike) != 1:
        choices = f"The options are: {', '.join(options)}." if options else "This ask has no options."
        raise Invalid(f"{argument}: {chosen!r} was not offered. {choices} Nothing was done.")
    return alike[0]


def _task_for(session: Session, actor: Actor, task_id: str | None) -> Task | None:
    if task_id:
        hold_tasks(session)
        return get_task(session, actor.by, task_id, "task_id")
    if not (actor.run_key and held_by(session, actor.run_key)):
        return None
    hold_tasks(session)
    held = [task for task in held_by(session, actor.run_key) if actor.by.sees(task.project)]
    return held[0] if len(held) == 1 else None
