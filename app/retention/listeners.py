from sqlalchemy import update

from app.agents.models import Agent
from app.core.storage.session import Session
from app.events import AgentChanged
from app.inbox.models import InboxItem


def file_waiting_results(session: Session, changed: AgentChanged) -> None:
    """The owner who stops reviewing an agent's results does not want those that have piled up either."""
    if "review_results" in changed.fields and not session.get_one(Agent, changed.agent_id).review_results:
        waiting = update(InboxItem).filter_by(group="ready_to_file", agent_id=changed.agent_id, kind="result")
        session.execute(
            waiting.values(state="filed", group=None, resolved_at=session.now, resolved_by=changed.by.label)
        )
