from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.arguments.slugs import EVERY_PROJECT
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.index.ranking.query import LiveIndex
from app.projects.service import GENERAL, visible_slug
from app.runs.acting import as_owner
from app.search.fitting import fit_within
from app.search.schemas import Found, Search
from app.search.searching import prepare_search, run_search

router = api_router(OwnerRoute, "search")


def owner_search(runtime: Runtime, owner: Owner, wanted: Search) -> Found:
    query = prepare_search(runtime, wanted)
    with runtime.database.read() as session:
        named = wanted.project if wanted.project != EVERY_PROJECT else None
        return run_search(
            session,
            runtime.component(LiveIndex),
            as_owner(owner, visible_slug(session, owner, named or GENERAL)),
            wanted,
            query,
            asked=True,
        )


@router.get("/search")
def search_vault(runtime: CurrentRuntime, owner: CurrentOwner, wanted: Annotated[Search, Query()]) -> Found:
    """`orbit_search` as the owner, who also finds decisions that are meant for single agents."""
    found = owner_search(runtime, owner, wanted)
    if wanted.max_chars:
        fit_within(found, wanted.max_chars, [])
    return found
