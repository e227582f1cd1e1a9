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
from app.core.background.jobs import JobKind
from app.core.runtime import Runtime
from app.core.storage.models import Job
from app.inbox.service import count_items
from app.notifications.models import Notice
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
            items = count_items(session, "needs_action")
        jobs = GaugeMetricFamily("orbit_jobs_waiting", "Background jobs not yet done", labels=["kind"])
        for kind in self._runtime.wiring.of(JobKind):
            jobs.add_metric([kind], waiting.get(kind, 0))
        yield jobs
        yield GaugeMetricFamily("orbit_runs_open", "Runs under way", runs)
        yield GaugeMetricFamily("orbit_notices_waiting", "Notices not yet delivered", notices)
        yield GaugeMetricFamily("orbit_inbox_needs_action", "Inbox items that need the owner", items)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(runtime: CurrentRuntime) -> Response:
    registry = CollectorRegistry()
    registry.register(_Backlogs(runtime))
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REGISTRY)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
