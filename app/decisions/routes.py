from collections.abc import Callable
from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.citations.footing import with_footing
from app.core.arguments.warnings import collect_warnings
from app.core.runtime import Runtime
from app.core.storage.paging import Page, PageQuery
from app.core.storage.session import Session
from app.decisions import changes, service
from app.decisions.models import Decision
from app.decisions.schemas import (
    DecisionCreate,
    DecisionDetail,
    DecisionQuery,
    DecisionUpdate,
    DecisionVersionView,
    DecisionView,
    Promotion,
    SavedDecision,
)
from app.runs.acting import as_owner

router = api_router(OwnerRoute, "decisions")


@router.get("/decisions")
def list_decisions(
    runtime: CurrentRuntime, owner: CurrentOwner, query: Annotated[DecisionQuery, Query()]
) -> Page[DecisionView]:
    return runtime.read(service.list_decisions, owner, query)


@router.post("/decisions", status_code=201)
def create_decision(runtime: CurrentRuntime, owner: CurrentOwner, wanted: DecisionCreate) -> SavedDecision:
    return _saved(runtime, lambda session: changes.file_decision(session, as_owner(owner), wanted))


@router.get("/decisions/{decision_id}")
def read_decision(runtime: CurrentRuntime, owner: CurrentOwner, decision_id: str) -> DecisionDetail:
    with runtime.database.read() as session:
        decision = changes.get_decision(session, as_owner(owner), decision_id)
        return with_footing(session, as_owner(owner), service.decision_detail(session, owner, decision))


@router.patch("/decisions/{decision_id}")
def update_decision(
    runtime: CurrentRuntime, owner: CurrentOwner, decision_id: str, change: DecisionUpdate
) -> SavedDecision:
    return _saved(runtime, lambda session: changes.update_decision(session, owner, decision_id, change))


@router.post("/decisions/{decision_id}/promote")
def promote_decision(runtime: CurrentRuntime, owner: CurrentOwner, decision_id: str, how: Promotion) -> SavedDecision:
    """Makes an agent's decision the owner's."""
    return _saved(runtime, lambda session: changes.promote_decision(session, owner, decision_id, how))


@router.get("/decisions/{decision_id}/versions")
def list_decision_versions(
    runtime: CurrentRuntime, owner: CurrentOwner, decision_id: str, query: Annotated[PageQuery, Query()]
) -> Page[DecisionVersionView]:
    with runtime.database.read() as session:
        return service.decision_history(session, changes.get_decision(session, as_owner(owner), decision_id), query)


def _saved(runtime: Runtime, save: Callable[[Session], Decision]) -> SavedDecision:
    with collect_warnings() as warnings, runtime.database.write() as session:
        return SavedDecision(**dict(service.decision_view(session, save(session))), warnings=warnings)
