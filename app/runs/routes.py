from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.arguments.fields import Slug
from app.core.storage.paging import Page, PageQuery
from app.runs import service, state
from app.runs.schemas import EventView, RunDetail, RunQuery, RunView, StateQuery, StateView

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


@router.get("/agents/{agent_id}/state")
def read_state(runtime: CurrentRuntime, agent_id: Slug, query: Annotated[StateQuery, Query()]) -> Page[StateView]:
    """What the agent keeps between its runs, in each project."""
    return runtime.read(state.list_states, agent_id, query.project)


@router.delete("/agents/{agent_id}/state")
def clear_state(
    runtime: CurrentRuntime, owner: CurrentOwner, agent_id: Slug, query: Annotated[StateQuery, Query()]
) -> Page[StateView]:
    """Erases it in `project`, or else in all, and returns what it was."""
    return runtime.write(state.clear_state, owner, agent_id, query.project)
