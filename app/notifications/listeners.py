"""Which happenings become notices."""

from sqlalchemy import delete, select

from app.core.feed.publishing import Happening, listens
from app.core.storage.session import Session
from app.notifications.models import Notice
from app.notifications.outbox import subscribers, tell
from app.notifications.schemas import TOPIC_OF

# For each kind of happening, its page in the dashboard.
_PAGES = {
    "problem.raised": "/inbox/{item_id}",
    "problem.cleared": "/inbox/{item_id}",
    "inbox.opened": "/inbox/{item_id}",
    "entry.filed": "/vault/{id}",
    "decision.filed": "/decisions/{id}",
    "message.sent": "/agents",
}
_WHAT_WAITS = {
    "ratification": "{} asks you to review: ",
    "decision": "{} proposes a decision: ",
    "question": "{} asks: ",
}


@listens(*_PAGES)
def queue_notices(session: Session, happening: Happening) -> None:
    topic, page = TOPIC_OF[happening.kind], _PAGES[happening.kind]
    data = {"id": happening.subject_id, "agent_id": happening.agent_id, "project": happening.project}
    data |= happening.data or {}
    if data.pop("notify", True):
        lead = _WHAT_WAITS.get(str(data["kind"]), "").format(happening.agent_id) if topic == "needs_you" else ""
        for destination_id in subscribers(session, topic):
            tell(session, destination_id, happening.kind, lead + happening.text, page.format_map(data), data)


@listens("moved")
def follow_renamed_agent(session: Session, moved: Happening) -> None:
    """A recovery under the new name must queue behind its problem under the old one."""
    move = moved.data or {}
    if move["kind"] == "agent":
        for notice in session.scalars(select(Notice).filter_by(state="pending").where(Notice.type.like("problem.%"))):
            if (data := notice.payload["data"])["agent_id"] == move["old"]:
                notice.payload = notice.payload | {"data": data | {"agent_id": move["new"]}}


@listens("purged")
def erase_notices(session: Session, purged: Happening) -> None:
    sent_briefings = (Notice.type == "briefing") & (Notice.state != "pending")
    session.execute(delete(Notice).where((Notice.subject_id == purged.subject_id) | sent_briefings))
    # A briefing that is still to be sent may quote the subject too. It keeps its headline, which holds only counts.
    for notice in session.scalars(select(Notice).filter_by(type="briefing", state="pending")):
        data = notice.payload["data"]
        body = f"Something was purged before this briefing was delivered. Read the rest in Orbit.\n\n{data['url']}"
        notice.payload = notice.payload | {"data": data | {"body": body}}
