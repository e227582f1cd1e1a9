"""Clearing what an agent keeps between runs. The panel on the agent's page shows it."""

from fastapi import Response

from app.runs.schemas import StateQuery
from app.runs.state import clear_state
from web.routing import page_router
from web.visit import CurrentVisit

router = page_router()


@router.post("/agents/{agent_id}/state/clear")
def clear(visit: CurrentVisit, agent_id: str) -> Response:
    cleared = visit.runtime.write(clear_state, visit.owner, agent_id, visit.from_form(StateQuery).project)
    return visit.back("Cleared the state" if cleared.items else "The state was already empty")
