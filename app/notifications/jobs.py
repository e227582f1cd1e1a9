"""Working off the outbox. Each destination has its own thread, so a dead or slow one delays nothing else."""

import logging
import threading
import time
from contextlib import closing
from datetime import timedelta

from sqlalchemy import delete, func, select, update

from app.core.background.jobs import background_loop, surviving
from app.core.background.sweeps import sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.events import WakeFailed, tell_listeners
from app.notifications import channels
from app.notifications.apprise_process import AppriseProcess
from app.notifications.models import Destination, Notice
from app.notifications.order import LONGEST_RETRY, due_lines, is_due, overtaker, retry_delay
from app.notifications.outbox import OUTBOX_TOPIC, why_withheld

_LOG_KEPT = timedelta(days=30)

log = logging.getLogger(__name__)

GIVE_UP_AFTER = timedelta(days=3)
# A wake call that comes much later starts a run that nobody expects any more.
GIVE_UP_WAKING_AFTER = timedelta(minutes=15)
OUTDATED = "A later notice about the same thing has been delivered."
_LEASE = timedelta(seconds=channels.TIMEOUT_SECONDS * 3)
_LOOK_AGAIN_SECONDS = 2

_LANE = func.coalesce(Notice.destination_id, Notice.agent_id, "resume:" + Notice.resumes)


class Courier:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._threads: dict[str | None, threading.Thread] = {}

    def start_due(self) -> list[threading.Thread]:
        """Start a thread for each destination that has something due and none running. Returns those running."""
        self._threads = {lane: thread for lane, thread in self._threads.items() if thread.is_alive()}
        with self._runtime.database.read() as session:
            waiting = (Notice.next_attempt_at > session.now) & (
                Notice.next_attempt_at <= session.now + 2 * LONGEST_RETRY
            )
            due = select(_LANE).where(Notice.state == "pending", ~waiting).distinct()
            lanes = set(session.scalars(due)) - self._threads.keys()
        for lane in lanes:
            self._threads[lane] = threading.Thread(target=self._deliver, args=(lane,), name="outbox", daemon=True)
            self._threads[lane].start()
        return list(self._threads.values())

    def _deliver(self, lane: str) -> None:
        with surviving("Delivering notices"), closing(AppriseProcess()) as apprise:
            while not self._runtime.stopping.is_set() and self._round(lane, apprise):
                pass

    def _round(self, lane: str, apprise: AppriseProcess) -> bool:
        """Try what is due, for a short while, so that a new alarm never waits for a backlog. False if nothing was."""
        with self._runtime.database.read() as session:
            pending = select(Notice).where(Notice.state == "pending", _LANE.in_([lane])).order_by(Notice.id)
            lines = due_lines(session.scalars(pending).all(), session.now)
        tried, until = False, time.monotonic() + _LOOK_AGAIN_SECONDS
        for line in lines:
            for place, notice in enumerate(line):
                if self._runtime.stopping.is_set() or (tried and time.monotonic() > until):
                    return tried
                if place and not is_due(notice, self._runtime.clock()):
                    break
                state = attempt(self._runtime, notice, apprise)
                tried = tried or state is not None
                if state == "pending":
                    self._overtake(line[place:], apprise)
                if state in (None, "pending"):
                    break
        return tried

    def _overtake(self, line: list[Notice], apprise: AppriseProcess) -> None:
        news = overtaker(line[0], line[1:], self._runtime.clock())
        if news and attempt(self._runtime, news, apprise) == "delivered":
            passed = [notice.id for notice in line[: line.index(news)]]
            with self._runtime.database.write() as session:
                outdated = update(Notice).where(Notice.id.in_(passed), Notice.state == "pending")
                session.execute(outdated.values(state="withheld", last_error=OUTDATED))


def attempt(runtime: Runtime, seen: Notice, apprise: AppriseProcess, *, retry: bool = True) -> str | None:
    """Send a pending notice once, and give its new state, or None if another process has tried it since it was seen.

    It is marked delivered only afterwards, so a crash sends it again.
    """
    with runtime.database.write() as session:
        # A lease far in the future is from before the clock was set back. Another server's may be a little ahead.
        free = Notice.sending_until.is_(None) | ~Notice.sending_until.between(session.now, session.now + 10 * _LEASE)
        claim = update(Notice).filter_by(id=seen.id, state="pending", attempts=seen.attempts).where(free)
        notice = session.scalar(claim.values(sending_until=session.now + _LEASE).returning(Notice))
        if notice is None:
            return None
        if reason := why_withheld(session, notice):
            notice.state, notice.last_error, notice.sending_until = "withheld", reason, None
            return "withheld"
        destination = session.get(Destination, notice.destination_id) if notice.destination_id else None
    error = None
    try:
        channels.send(notice, destination, apprise)
    except channels.NotDelivered as refusal:
        error = str(refusal)[:500]
    except Exception as failure:
        log.exception("Could not send the notice %s.", notice.id)
        error = type(failure).__name__
    with runtime.database.write() as session:
        too_old = session.now - notice.created_at > (GIVE_UP_WAKING_AFTER if notice.agent_id else GIVE_UP_AFTER)
        state = "delivered" if error is None else "pending" if retry and not too_old else "failed"
        if state == "failed" and notice.agent_id:
            tell_listeners(session, WakeFailed(ORBIT, str(error), notice.id, notice.agent_id))
        session.execute(
            update(Notice)
            .filter_by(id=notice.id)
            .values(
                # One that was withheld during this attempt stays so.
                state=Notice.state if state == "pending" else state,
                attempts=Notice.attempts + 1,
                last_error=error,
                sending_until=None,
                next_attempt_at=session.now + retry_delay(notice.attempts + 1),
                delivered_at=None if error else session.now,
            )
        )
    return state


@background_loop
def deliver_notices(runtime: Runtime) -> None:
    queued = threading.Event()
    with runtime.bus.subscribed(OUTBOX_TOPIC, queued.set):
        while not runtime.stopping.is_set():
            queued.clear()
            with surviving("The outbox"):
                runtime.component(Courier).start_due()
            queued.wait(_LOOK_AGAIN_SECONDS)


@sweep(seconds=3600)
def prune_delivery_log(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        session.execute(delete(Notice).where(Notice.state != "pending", Notice.created_at < session.now - _LOG_KEPT))
