"""An ask that has ended comes in its agent's heartbeats, until a run that has seen it closes cleanly."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Select, bindparam, exists, select, update

from app.asks.ending import expire
from app.asks.models import KIND, Ask
from app.asks.schemas import Answer, Outcome
from app.asks.service import outcome_of
from app.core.arguments.fields import excerpt
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import RunClosed
from app.messages.delivery import other_runs_with
from app.runs.acting import Actor
from app.runs.items import items_of, record
from app.runs.models import RunItem
from app.runs.schemas import Item

_SEEN = "answer"

UNHEARD = Prepared(
    select(Ask.id, Ask.project, Ask.status)
    .where(Ask.agent_id == bindparam("agent"), Ask.acknowledged_at.is_(None))
    .where((Ask.status != "pending") | (Ask.expires_at <= bindparam("now")))
    .order_by(Ask.id)
)


def answers_for(session: Session, actor: Actor, longest: int) -> Iterator[Answer]:
    """Oldest first. Call it before reading tasks: it ends what has just expired, which may make a task ready."""
    rows = [row for row in UNHEARD.rows(session, agent=actor.name, now=session.now) if actor.by.sees(row.project)]
    for row in rows:
        if row.status == "pending":
            expire(session, row.id)
    return (_answer(session, actor, ask, longest) for row in rows if (ask := session.get(Ask, row.id)))


def _answer(session: Session, actor: Actor, ask: Ask, longest: int) -> Answer:
    answer = Answer(**dict(outcome_of(session, ask)), also_given_to=other_runs_with(session, actor, ask.id, _SEEN))
    if len(answer.model_dump_json()) > longest:
        answer.question = excerpt(answer.question, longest // 8)
    # Whole or not at all: half of a draft could be sent off, and half of a text could lose its condition.
    for part in ("draft", "text"):
        if getattr(answer, part) and len(answer.model_dump_json()) > longest:
            setattr(answer, part, None)
            answer.truncated = True
    return answer


def undelivered(agent_id: str) -> Select[Ask]:
    """The agent's asks that have ended, whose outcome no run has seen and no `resume_url` is sent."""
    seen = exists().where(RunItem.subject_id == Ask.id, RunItem.relation == _SEEN)
    unheard = select(Ask).filter_by(agent_id=agent_id, acknowledged_at=None, resume_url=None)
    return unheard.where(Ask.status != "pending", ~seen)


def note_given(session: Session, actor: Actor, answers: Sequence[Outcome]) -> None:
    if answers and actor.run_key:
        known = {item.id for item in items_of(session, actor.run_key, _SEEN)}
        record(session, actor, _SEEN, [Item(kind=KIND, id=one.id, version=1) for one in answers if one.id not in known])


def acknowledge_answers(session: Session, closed: RunClosed) -> None:
    if closed.status == "completed" and (seen := items_of(session, str(closed.run_key), _SEEN)):
        unheard = update(Ask).where(Ask.id.in_([item.id for item in seen]), Ask.acknowledged_at.is_(None))
        session.execute(unheard.values(acknowledged_at=session.now))
