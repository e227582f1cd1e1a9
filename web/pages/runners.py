"""Stopping a run, and forgetting a runner. The Agents page lists the runners."""

from fastapi import Response

from app.runners.registry import forget_runner
from app.runners.stopping import stop_run
from web.routing import page_router
from web.visit import CurrentVisit

router = page_router()


@router.post("/runs/{run_key}/stop")
def stop(visit: CurrentVisit, run_key: str) -> Response:
    visit.runtime.write(stop_run, visit.owner, run_key)
    return visit.back("Stopped the run")


@router.post("/runners/{runner_id}/forget")
def forget(visit: CurrentVisit, runner_id: str) -> Response:
    return visit.back(f"Forgot {visit.runtime.write(forget_runner, visit.owner, runner_id).name}")
