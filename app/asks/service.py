"""Finding, showing and purging asks."""

from functools import partial
from typing import Any

from sqlalchemy import and_, delete, not_, select

from app.asks.models import Ask
from app.asks.schemas import AskQuery, AskView, Outcome, OwnersAsk
from app.core.errors import Conflict, NotFound
from app.core.principal import Owner, Principal, find_visible
from app.core.storage.paging import Page, paged
from app.core.storage.session import Session
from app.events import Purged, publish_purge
from app.projects.aliases import current_slug
from app.runs.acting import Actor
from app.tasks.asking import TaskPart


def get_ask(session: Session, actor: Actor, ask_id: str) -> Ask:
    """An agent has only its own."""
    ask = find_visible(session, actor.by, Ask, ask_id)
    if ask is None or not (actor.is_owner or ask.agent_id == actor.name):
        raise NotFound(f"id: {actor.name or 'a call with no agent_id'} has no ask with the id {ask_id[:200]!r}.")
    return ask


def outcome_of(session: Session, ask: Ask) -> Outcome:
    overdue = ask.is_overdue(session.now)
    return Outcome(
        **{name: getattr(ask, name) for name in ("id", "question", "options", "text", "task_id", "project")},
        status="expired" if overdue else ask.status,
        option=ask.default if overdue else ask.option,
        draft=ask.edited_draft or ask.draft,
        edited=ask.edited_draft is not None,
    )


def ask_view(session: Session, ask: Ask) -> AskView:
    stored = {name: getattr(ask, name) for name in AskView.model_fields.keys() - Outcome.model_fields.keys()}
    return AskView(**dict(outcome_of(session, ask)), **stored)


def owners_ask(session: Session, ask: Ask) -> OwnersAsk:
    return OwnersAsk(**dict(ask_view(session, ask)), original_draft=ask.draft, run_key=ask.run_key)


def list_asks(session: Session, query: AskQuery) -> Page[OwnersAsk]:
    statement = select(Ask).filter_by(**query.model_dump(include={"task_id"}, exclude_none=True))
    if query.agent_id:
        statement = statement.filter_by(agent_id=current_slug(session, "agent", query.agent_id))
    if query.project:
        statement = statement.filter_by(project=current_slug(session, "project", query.project))
    if query.status:
        overdue = and_(Ask.status == "pending", Ask.expires_at.is_not(None), Ask.expires_at <= session.now)
        stored = Ask.status == query.status
        statement = statement.where(stored | overdue if query.status == "expired" else stored & not_(overdue))
    return paged(session, statement, query, (Ask.id,), partial(owners_ask, session))


def _asks_of_task(session: Session, by: Principal, task_id: str) -> list[dict[str, Any]]:
    asks = select(Ask).where(Ask.task_id == task_id, by.visible(Ask.project)).order_by(Ask.id)
    return [ask_view(session, ask).model_dump(mode="json") for ask in session.scalars(asks)]


ASKS_OF_TASK = TaskPart("asks", _asks_of_task)


def purge_ask(session: Session, owner: Owner, ask: Ask) -> None:
    if ask.status == "pending":
        raise Conflict("This ask is pending, and its agent would wait for ever. Dismiss it first.")
    _erase(session, owner, ask.id)


def erase_asks_of_task(session: Session, purged: Purged) -> None:
    if isinstance(purged.by, Owner):
        for ask_id in session.scalars(select(Ask.id).filter_by(task_id=purged.subject_id)).all():
            _erase(session, purged.by, ask_id)


def _erase(session: Session, owner: Owner, ask_id: str) -> None:
    session.execute(delete(Ask).filter_by(id=ask_id))
    publish_purge(session, owner, "ask", ask_id)
    session.signal(topic_of(ask_id))


def topic_of(ask_id: str) -> str:
    return f"ask:{ask_id}"
