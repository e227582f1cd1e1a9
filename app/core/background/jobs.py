"""The durable queue: a job is a row written in the caller's transaction, and deleted only once its work is done.

A crash between the work and the deletion runs the job again, so a handler must be safe to repeat.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, func, select, update

from app.core.errors import Unavailable
from app.core.runtime import Runtime
from app.core.storage.models import Job
from app.core.storage.prepared import inserting
from app.core.storage.session import Session

log = logging.getLogger(__name__)

Handler = Callable[[Runtime, str], None]

_BATCH = 32
_LONGEST_BACK_OFF_SECONDS = 3600


class NotYet(Exception):
    """Raised by a handler when no job of its kind can be done now, say while a model loads. Counts as no attempt."""


@dataclass(frozen=True)
class JobKind:
    name: str
    handler: Handler
    indexing: bool

    @property
    def topic(self) -> str:
        return f"job:{self.name}"


def job(name: str, *, indexing: bool = False) -> Callable[[Handler], JobKind]:
    """Declare a kind of job. Each kind has its own thread. `indexing` jobs count towards `index_pending`."""
    return lambda handler: JobKind(name, handler, indexing)


def enqueue(session: Session, kind: str, subject_id: str) -> None:
    inserting(Job).rows(session, kind=kind, subject_id=subject_id, run_at=session.now, attempts=0)
    session.signal(f"job:{kind}")


def waiting_for_index(session: Session) -> int:
    kinds = [kind.name for kind in session.wiring.of(JobKind).values() if kind.indexing]
    return session.scalar(select(func.count(Job.subject_id.distinct())).where(Job.kind.in_(kinds))) or 0


def work_once(runtime: Runtime, kind: JobKind) -> bool:
    """Do one batch of the due jobs of a kind. False if there was nothing to do."""
    with runtime.database.alone(kind.topic) as ours:
        if not ours:
            return False
        with runtime.database.read() as session:
            # A first attempt is due whatever its time says, so that a clock set back delays nothing.
            due = select(Job).where(Job.kind == kind.name, (Job.attempts == 0) | (Job.run_at <= session.now))
            batch = session.scalars(due.order_by(Job.run_at).limit(_BATCH)).all()
        done, failed = _attempt(runtime, kind, list(batch))
        if not (done or failed):
            return False
        with runtime.database.write(brief=True) as session:
            session.execute(delete(Job).where(Job.id.in_([each.id for each in done])))
            for each in failed:
                delay = timedelta(seconds=min(2 ** min(each.attempts + 1, 12), _LONGEST_BACK_OFF_SECONDS))
                retry = update(Job).where(Job.id == each.id)
                session.execute(retry.values(attempts=each.attempts + 1, run_at=session.now + delay))
        return True


def _attempt(runtime: Runtime, kind: JobKind, batch: list[Job]) -> tuple[list[Job], list[Job]]:
    done, failed = [], []
    for each in batch:
        if runtime.stopping.is_set():
            break
        try:
            with runtime.traffic.giving_way():
                kind.handler(runtime, each.subject_id)
        except NotYet:
            break
        except Unavailable:
            failed.append(each)
        except Exception:
            log.exception("The %s job for %s failed, and will be tried again.", kind.name, each.subject_id)
            failed.append(each)
        else:
            done.append(each)
    return done, failed


@dataclass(frozen=True)
class Loop:
    name: str
    function: Callable[[Runtime], None]


def background_loop(function: Callable[[Runtime], None]) -> Loop:
    """Declare a function that has a thread of its own from the start. It must return once `runtime.stopping` is set."""
    return Loop(function.__name__, function)


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """Log a failure and carry on: background work outlives any one fault."""
    try:
        yield
    except Unavailable:
        pass  # Logged where it was raised.
    except Exception:
        log.exception("%s failed.", what)
