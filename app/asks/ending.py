"""The three ways in which an ask ends: the owner answers it, the owner dismisses it, or its time runs out."""

import re

from sqlalchemy import select

from app.asks.models import KIND, Ask
from app.asks.opening import offered
from app.asks.resuming import queue_resume
from app.asks.schemas import EditedDraft
from app.asks.service import outcome_of, topic_of
from app.core.background.sweeps import sweep
from app.core.errors import Conflict, Invalid
from app.core.principal import ORBIT, Owner, Principal
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.events import AskEnded, TaskFinished, publish
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.inbox.service import mark_resolved, open_items, short_title
from app.notifications.outbox import subscribers, tell
from app.tasks.asking import ask_ended
from app.tasks.store import hold_tasks


def hold_ask(session: Session, ask_id: str) -> Ask | None:
    if session.scalar(select(Ask.task_id).filter_by(id=ask_id)):
        hold_tasks(session)
    return session.get(Ask, ask_id, with_for_update=True, populate_existing=True)


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> None:
    ask = session.get_one(Ask, item.subject_id)
    if ask.is_overdue(session.now):
        raise Conflict("This ask has expired, so nothing was done. The agent can ask again.")
    text = how.text if how.text and how.text.strip() else None
    if how.resolution == "answer":
        if how.option:
            ask.option = offered(ask.options, how.option, "option")
        elif ask.options:
            raise Invalid(f"option is required: {', '.join(ask.options)}. If none fits, dismiss it with a text.")
        elif text is None:
            raise Invalid("text is required, since this ask has no options.")
        ask.edited_draft = _edited(ask, how.draft)
    ask.text = text
    _end(session, owner, ask, item, "answered" if how.resolution == "answer" else "dismissed")


def _edited(ask: Ask, draft: str | None) -> str | None:
    if draft is None or (ask.draft is None and not draft.strip()):
        return None
    if ask.draft is None:
        raise Invalid("draft: this ask has none to edit. Answer with text. Nothing was done.")
    if not draft.strip():
        raise Invalid("draft is empty. Put a text in it, or dismiss the ask. Nothing was done.")
    # A browser changes the line ends of a text that nobody touched.
    untouched = re.sub(r"\r\n?", "\n", draft) == re.sub(r"\r\n?", "\n", ask.draft)
    return None if untouched else EditedDraft.parse({"draft": draft}).draft


def expire(session: Session, ask_id: str) -> None:
    """Under the ask's lock, so that an answer which is just being stored either came first or is refused."""
    ask = hold_ask(session, ask_id)
    if ask and ask.is_overdue(session.now):
        [item] = open_items(session, ask.id, KIND)
        ask.option = ask.default
        _end(session, ORBIT, ask, item, "expired")
        mark_resolved(session, ORBIT, item, "expired", None)


def dismiss_asks_of_cancelled_task(session: Session, finished: TaskFinished) -> None:
    if finished.status != "cancelled":
        return
    pending = select(Ask).filter_by(task_id=finished.subject_id, status="pending").with_for_update()
    for ask in session.scalars(pending).all():
        [item] = open_items(session, ask.id, KIND)
        ask.text = "Its task was cancelled."
        _end(session, ORBIT, ask, item, "dismissed")
        mark_resolved(session, ORBIT, item, "dismiss", None)


def _end(session: Session, by: Principal, ask: Ask, item: InboxItem, status: str) -> None:
    ask.status, ask.ended_at = status, session.now
    session.flush()
    if ask.task_id:
        ask_ended(session, by, ask.task_id)
    title = short_title(f"{status.capitalize()}{f' ({ask.option})' if ask.option else ''}: {ask.question}")
    ended = AskEnded(
        by, title, ask.id, ask.agent_id, ask.project, ask.run_key, item_id=item.id, status=status, option=ask.option
    )
    publish(session, ended)
    outcome = outcome_of(session, ask).model_dump() | {"agent_id": ask.agent_id}
    for destination_id in subscribers(session, "asks"):
        tell(session, destination_id, ended.kind, title, f"/inbox/{item.id}", outcome)
    if ask.resume_url:
        queue_resume(session, ask, outcome)
    session.signal(topic_of(ask.id))


@sweep(seconds=5)
def expire_asks(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        overdue = session.scalars(select(Ask.id).where(Ask.status == "pending", Ask.expires_at <= session.now)).all()
    for ask_id in overdue:
        runtime.write(expire, ask_id)


ASK_ITEMS = InboxKind(
    KIND,
    ("answer", "dismiss"),
    _resolve,
    hold=hold_ask,
    arguments={"answer": ("option", "text", "draft"), "dismiss": ("text",)},
    in_batches=False,
)
