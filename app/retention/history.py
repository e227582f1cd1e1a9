"""Which of an agent's runs and events are old and unused, and deleting them."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Column, ColumnElement, delete, func, select

from app.core.feed.reading import newest_position, position_column
from app.core.storage.columns import Base
from app.core.storage.models import FeedItem
from app.core.storage.session import Session
from app.costs.totals import LACKS_COST, month_start
from app.events import Logged, RunClosed, RunOpened, RunReopened, RunWentSilent
from app.inbox.models import InboxItem
from app.runs.models import Run, RunItem

_EVENT_KINDS = [event.kind for event in (Logged, RunOpened, RunReopened, RunClosed, RunWentSilent)]
_OF_STANDING_PROBLEMS = select(InboxItem.subject_id).where(InboxItem.standing_since.is_not(None))


def old_runs(session: Session, agent_id: str, before: datetime) -> set[str]:
    found = set(session.scalars(select(Run.id).where(*_is_old(session, agent_id, before))))
    # The heartbeat's `last_run` and `last_success`. They also keep the agent in its projects.
    place = func.row_number().over(
        partition_by=(Run.project, Run.status == "completed"), order_by=(Run.started_at.desc(), Run.id.desc())
    )
    ranked = select(Run.id, place.label("place")).where(Run.agent_id == agent_id, Run.status != "running").subquery()
    return found - set(session.scalars(select(ranked.c.id).where(ranked.c.place == 1))) if found else found


def runs_in_use(session: Session) -> set[str]:
    """Those that something which is kept came from or waits for: a task's claim, an ask, an entry, a decision."""
    return {key for column in _references() for key in session.scalars(select(column).where(column.is_not(None)))}


def _references() -> Iterator[Column[Any]]:
    """Found by name, so that a new table is safe without code here. A row that cascades is part of its run."""
    for table in Base.metadata.sorted_tables:
        column = table.c.get("run_key")
        if column is None or table in (FeedItem.__table__, RunItem.__table__):
            continue
        if not any(key.ondelete == "CASCADE" for key in column.foreign_keys):
            yield column


def _is_old(session: Session, agent_id: str, before: datetime) -> list[ColumnElement[bool]]:
    counts_in_no_budget = (Run.started_at < month_start(session)) | (func.coalesce(Run.cost_usd, LACKS_COST) == 0)
    return [Run.agent_id == agent_id, Run.ended_at < before, counts_in_no_budget, Run.id.not_in(_OF_STANDING_PROBLEMS)]


def delete_runs(session: Session, agent_id: str, before: datetime, run_keys: Collection[str]) -> None:
    still_old = delete(Run).where(Run.id.in_(run_keys), *_is_old(session, agent_id, before))
    gone = session.scalars(still_old.returning(Run.id), execution_options={"synchronize_session": False}).all()
    session.execute(delete(RunItem).where(RunItem.run_key.in_(gone)))
    session.execute(delete(InboxItem).where(InboxItem.subject_id.in_(gone)))


def old_events(session: Session, agent_id: str, before: datetime) -> list[int]:
    wanted = select(FeedItem.id).where(
        FeedItem.agent_id == agent_id,
        FeedItem.kind.in_(_EVENT_KINDS),
        FeedItem.created_at < before,
        # The newest row stays, since the next position follows from it.
        position_column(session) < newest_position(session),
        func.coalesce(FeedItem.run_key, "").not_in(_OF_STANDING_PROBLEMS),
        func.coalesce(FeedItem.run_key, "").not_in(select(Run.id).filter_by(status="running", agent_id=agent_id)),
    )
    return list(session.scalars(wanted))


def delete_events(session: Session, agent_id: str, before: datetime, feed_ids: Collection[int]) -> None:
    session.execute(delete(FeedItem).where(FeedItem.id.in_(feed_ids), FeedItem.created_at < before))
