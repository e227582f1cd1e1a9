"""Prometheus metrics."""

import os
from collections.abc import Iterator

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from app.access.routing import CurrentRuntime, OwnerRoute
from app.agents.models import Agent
from app.core.background.jobs import JobKind
from app.core.runtime import Runtime
from app.core.storage.models import Job
from app.costs.totals import Spend, month_spend
from app.inbox.service import count_items
from app.notifications.models import Notice
from app.projects.models import Project
from app.runs.models import Run
from app.runs.service import has_status

router = APIRouter(route_class=OwnerRoute, tags=["status"])


class _Backlogs(Collector):
    """Read from the database, so every server gives the same figures."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def collect(self) -> Iterator[Metric]:
        with self._runtime.database.read() as session:
            waiting = dict(session.execute(select(Job.kind, func.count()).group_by(Job.kind)).all())
            runs = session.scalar(select(func.count()).where(has_status(session, "running")))
            notices = session.scalar(select(func.count()).where(Notice.state == "pending"))
            spent = {
                "agent": month_spend(session, Run.agent_id, session.scalars(select(Agent.id)).all()),
                "project": month_spend(session, Run.project, session.scalars(select(Project.slug)).all()),
            }
            items = count_items(session, "needs_action")
        jobs = GaugeMetricFamily("orbit_jobs_waiting", "Background jobs not yet done", labels=["kind"])
        for kind in self._runtime.wiring.of(JobKind):
            jobs.add_metric([kind], waiting.get(kind, 0))
        yield jobs
        yield GaugeMetricFamily("orbit_runs_open", "Runs under way", runs)
        yield GaugeMetricFamily("orbit_notices_waiting", "Notices not yet delivered", notices)
        yield GaugeMetricFamily("orbit_inbox_needs_action", "Inbox items that need the owner", items)
        for kind, spends in spent.items():
            yield from _spend_gauges(kind, spends)


def _spend_gauges(kind: str, spends: dict[str, Spend]) -> Iterator[Metric]:
    cost = GaugeMetricFamily(f"orbit_{kind}_month_cost_usd", "The known cost of this month's runs", labels=[kind])
    lacking = GaugeMetricFamily(f"orbit_{kind}_month_runs_without_cost", "The runs that it lacks", labels=[kind])
    for name, spend in spends.items():
        cost.add_metric([name], spend.cost_usd)
        lacking.add_metric([name], spend.runs_without_cost)
    yield from (cost, lacking)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(runtime: CurrentRuntime) -> Response:
    registry = CollectorRegistry()
    registry.register(_Backlogs(runtime))
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REGISTRY)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
