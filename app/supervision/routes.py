from pydantic import BaseModel

from app.access.routing import AgentRoute, CurrentKey, CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.agents.service import identify
from app.core.arguments.fields import Slug
from app.messages.delivery import waiting_for
from app.notifications.schemas import NoticeView
from app.runners.schemas import RunRequested
from app.supervision.wake_listeners import run_now
from app.tasks.ready import count_pending

owner_router = api_router(OwnerRoute, "agents")
agent_router = api_router(AgentRoute, "agents")


class Pending(BaseModel):
    agent_id: str
    pending: bool
    messages: int
    tasks: int
    paused: bool


@owner_router.post("/agents/{agent_id}/wake", status_code=202)
def wake_agent(runtime: CurrentRuntime, owner: CurrentOwner, agent_id: Slug) -> NoticeView | RunRequested:
    """Run now: has a runner start the agent or, if none has it, calls its `wake_url`."""
    return runtime.write(run_now, owner, agent_id)


@agent_router.get("/agents/{agent_id}/pending")
def read_pending(runtime: CurrentRuntime, by: CurrentKey, agent_id: Slug) -> Pending:
    """Whether a run would be given any message, and how many tasks are ready for it. Asking opens no run."""
    with runtime.database.read() as session:
        agent_id, agent = identify(session, by, agent_id, hold=False)
        messages, paused = len(waiting_for(session, by, agent_id)), agent is not None and agent.paused
        tasks = count_pending(session, by, agent_id, agent)
    return Pending(
        agent_id=agent_id, pending=messages > 0 and not paused, messages=messages, tasks=tasks, paused=paused
    )
