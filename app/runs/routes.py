from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentRuntime, OwnerRoute, api_router
from app.core.storage.paging import Page, PageQuery
from app.runs import service
from app.runs.schemas import EventView, RunDetail, RunQuery, RunView

router = api_router(OwnerRoute, "runs")


@router.get("/runs")
def list_runs(runtime: CurrentRuntime, query: Annotated[RunQuery, Query()]) -> Page[RunView]:
    return runtime.read(service.list_runs, query)


@router.get("/runs/{run_key}")
def get_run(runtime: CurrentRuntime, run_key: str) -> RunDetail:
    runtime.settle()
    with runtime.database.read() as session:
        return service.run_detail(session, service.get_run(session, run_key))


@router.get("/runs/{run_key}/events")
def list_run_events(runtime: CurrentRuntime, run_key: str, query: Annotated[PageQuery, Query()]) -> Page[EventView]:
    with runtime.database.read() as session:
        return service.list_events(session, service.get_run(session, run_key), query)
