"""What a run shipped and read."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Select, bindparam, delete, func, select

from app.agents.service import get_agent
from app.core.runtime import Runtime
from app.core.storage.prepared import Prepared, inserting
from app.core.storage.session import Session
from app.events import Purged
from app.runs.acting import Actor
from app.runs.lifecycle import keep_alive
from app.runs.models import Run, RunItem
from app.runs.schemas import Item

_RUN = Prepared(select(Run).where(Run.id == bindparam("id")))


@cache
def _of_run(relation: str) -> Prepared:
    """One for each relation. As a value, it would have the statement planned at every call, for a partial index."""
    return Prepared(_items(bindparam("run_key"), relation))


def _items(run_key: Any, relation: str) -> Select[Any]:
    shown = (getattr(RunItem, name) for name in Item.model_fields if name != "id")
    items = select(RunItem.subject_id.label("id"), *shown).filter_by(run_key=run_key, relation=relation)
    return items.order_by(RunItem.id)


def record(session: Session, actor: Actor, relation: str, items: Sequence[Item], at: datetime | None = None) -> None:
    shared = {"run_key": actor.run_key, "agent_id": actor.name, "relation": relation, "created_at": at or session.now}
    inserting(RunItem).run_for_each(session, [vars(item) | shared | {"subject_id": item.id} for item in items])


def record_shipped(session: Session, actor: Actor, item: Item) -> None:
    """Does nothing for the owner."""
    if not actor.is_owner:
        record(session, actor, "shipped", [item])


def record_read(runtime: Runtime, actor: Actor, items: Sequence[Item], relation: str = "read") -> None:
    """After the answer, so that reading takes no write lock. It also counts as a call that keeps the run alive.

    The relation `found` is for what only came up in a search.
    """

    def write(session: Session) -> None:
        agent = get_agent(session, actor.name, hold=True)
        run = _RUN.objects(session, Run, id=run_key)[0]
        keep_alive(session, actor.by, agent, run, named=actor.named_its_run, called_at=called_at)
        known = {(item.id, item.version) for item in items_of(session, run_key, relation)}
        record(session, actor, relation, [item for item in items if (item.id, item.version) not in known], called_at)

    # Not the time of the write: a run that read and then crashed would seem alive after its successor began.
    called_at = runtime.clock()
    if run_key := actor.run_key or "":
        runtime.write_later(write)


def items_of(session: Session, run_key: str, relation: str) -> list[Item]:
    return [Item(**row._asdict()) for row in _of_run(relation).rows(session, run_key=run_key)]


def read_before_shipping(session: Session, run_key: str, subject_id: str) -> list[Item]:
    """What the run had opened when it last filed this. Filing the same text again does not count."""
    shipped = {"run_key": run_key, "relation": "shipped", "subject_id": subject_id, "duplicate": False}
    shipped_at = session.scalar(select(func.max(RunItem.created_at)).filter_by(**shipped))
    read = _items(run_key, "read")
    rows = session.execute(read.where(RunItem.created_at <= shipped_at) if shipped_at else read)
    return [Item(**row._asdict()) for row in rows]


def found_only(session: Session, run_key: str) -> list[Item]:
    """What came up in the run's searches, and it never opened."""
    opened = {item.id for item in items_of(session, run_key, "read")}
    return [item for item in items_of(session, run_key, "found") if item.id not in opened]


def erase_titles(session: Session, purged: Purged) -> None:
    session.execute(delete(RunItem).where(RunItem.subject_id == purged.subject_id))
