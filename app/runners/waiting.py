"""A runner's long wait for work and stops. It holds neither a thread nor a connection."""

import asyncio
import time
from functools import partial
from itertools import count

from sqlalchemy import select

from app.access.models import Key
from app.core.errors import Unauthorized
from app.core.principal import AgentPrincipal
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.runners.approvals import ask_for_approval, unasked
from app.runners.models import OFFLINE_AFTER, TOPIC, Launch
from app.runners.queue import Queue
from app.runners.registry import calling_runner, note_seen, postings_of
from app.runners.schemas import News, Waiting
from app.runners.starting import posting_with_work
from app.runners.stopping import stop_for

_WAIT_SECONDS = 25
# A signal can be lost, as when Postgres drops the connection that listens.
_LOOK_EVERY_SECONDS = 5.0
# A burst of signals is answered by one look.
_BETWEEN_LOOKS_SECONDS = 0.05


async def wait_for_news(runtime: Runtime, by: AgentPrincipal, waiting: Waiting) -> News:
    deadline = time.monotonic() + (_WAIT_SECONDS if waiting.wait else 0)
    with runtime.bus.watch(TOPIC) as wait:
        for looks in count():
            look = await runtime.in_thread(partial(runtime.read, _Look, by, waiting))
            # A wait that is under way is no sign of life: its runner may have died or fallen asleep.
            if look.is_stale and not looks:
                await runtime.in_transaction(partial(note_seen, by=by, who=waiting))
            for name in look.to_approve:
                await runtime.in_transaction(partial(ask_for_approval, runner_id=waiting.runner_id, name=name))
            left = deadline - time.monotonic()
            if look.news != News() or left <= 0 or runtime.stopping.is_set():
                break
            await asyncio.sleep(_BETWEEN_LOOKS_SECONDS)
            await wait(min(left, look.again_in))
    return look.news


class _Look:
    def __init__(self, session: Session, by: AgentPrincipal, waiting: Waiting) -> None:
        if session.get_one(Key, by.key_id).revoked_at:
            raise Unauthorized("This runner's key has been revoked.")
        runner = calling_runner(session, by, waiting)
        postings = postings_of(session, runner.id)
        unended = session.scalars(select(Launch).filter_by(runner_id=runner.id, ended_at=None))
        live = {launch.run_key: launch for launch in unended}
        watched = [live[key] for key in waiting.running if key in live and key not in waiting.stopping]
        self.news = News(
            work=posting_with_work(session, waiting) is not None,
            stops={launch.run_key: stop.why for launch in watched if (stop := stop_for(session, launch))},
            over=[key for key in waiting.running if key not in live],
            unknown=[key for key in live if key not in waiting.running],
        )
        self.is_stale = session.now - runner.seen_at > OFFLINE_AFTER / 3
        self.to_approve = [each.name for each in postings if unasked(Queue.of(session, each))]
        times = [at for each in postings for at in (each.next_at, each.held_until) if at and at > session.now]
        self.again_in = min([_LOOK_EVERY_SECONDS, *((at - session.now).total_seconds() for at in times)])
