"""News is queued for each run when it happens, so that a call with none costs one look at an empty key."""

from datetime import timedelta

from sqlalchemy import ColumnElement, delete, literal, select, true

from app.core.background.sweeps import sweep
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.columns import UtcTime
from app.core.storage.session import Session
from app.events import DecisionChanged, DecisionFiled, Event, MessageSent
from app.news.models import Untold
from app.runs.models import Run

# A run that has been silent for longer is not expected back.
_SILENT_FOR = timedelta(days=1)


def queue_message(session: Session, sent: MessageSent) -> None:
    if isinstance(sent.by, Owner) and sent.recipients:
        _queue(session, sent, Run.agent_id.in_(sent.recipients))


def queue_decision(session: Session, made: DecisionFiled | DecisionChanged) -> None:
    """For every open run. Whether it is in the scope is settled when it is told."""
    if isinstance(made.by, Owner):
        _queue(session, made, true())


def forget_news(session: Session, run: Run, given_ids: list[str]) -> None:
    """For what a further heartbeat has just given the run."""
    session.execute(delete(Untold).where(Untold.run_key == run.id, Untold.subject_id.in_(given_ids)))


@sweep(seconds=600)
def prune_news(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        session.execute(delete(Untold).where(Untold.run_key.not_in(select(Run.id).where(_may_call(session)))))


def _may_call(session: Session) -> ColumnElement[bool]:
    return Run.status.in_(("running", "incomplete")) & (Run.deadline_at > session.now - _SILENT_FOR)


def _queue(session: Session, event: Event, among: ColumnElement[bool]) -> None:
    rows = select(Run.id, literal(event.subject_id), literal(session.now, UtcTime)).where(_may_call(session), among)
    new = session.upsert(Untold).from_select(["run_key", "subject_id", "created_at"], rows)
    session.connection().execute(new.on_conflict_do_nothing())
