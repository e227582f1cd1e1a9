"""Deleting by each agent's `keep_days`. The search is done in a reading transaction, and the deleting in short ones."""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import select

from app.agents.models import Agent
from app.agents.service import get_agent
from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.retention.history import delete_events, delete_runs, old_events, old_runs, runs_in_use
from app.retention.results import cited_entries, delete_results, old_results

Deleting = Callable[[Session, str, datetime, Collection[Any]], None]


@sweep(seconds=3600)
def delete_what_is_old(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        limited = session.scalars(select(Agent).where(Agent.keep_days.is_not(None)))
        before = {agent.id: _kept_from(session, agent) or session.now for agent in limited}
        results = {name: set(session.scalars(old_results(name, at))) for name, at in before.items()}
        cited = cited_entries(session) if any(results.values()) else set()
    for agent_id, entry_ids in results.items():
        _in_batches(runtime, delete_results, agent_id, sorted(entry_ids - cited), 25)
    # After the results, which may have been all that kept a run.
    with runtime.database.read() as session:
        runs = {name: old_runs(session, name, at) for name, at in before.items()}
        in_use = runs_in_use(session) if any(runs.values()) else set()
        events = {name: old_events(session, name, at) for name, at in before.items()}
    for agent_id in before:
        _in_batches(runtime, delete_events, agent_id, events[agent_id], 500)
        _in_batches(runtime, delete_runs, agent_id, sorted(runs[agent_id] - in_use), 200)


def _kept_from(session: Session, agent: Agent) -> datetime | None:
    return session.now - timedelta(days=agent.keep_days) if agent.keep_days else None


def _in_batches(runtime: Runtime, delete: Deleting, agent_id: str, ids: list[Any], size: int) -> None:
    for start in range(0, len(ids), size):
        with runtime.traffic.giving_way(), runtime.database.write() as session:
            # The owner may have changed their mind since the last batch.
            before = _kept_from(session, get_agent(session, agent_id, hold=True))
            if before is None or runtime.stopping.is_set():
                return
            delete(session, agent_id, before, ids[start : start + size])
