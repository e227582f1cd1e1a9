"""Which events become notices."""

from collections.abc import Mapping

from sqlalchemy import delete, select

from app.core.storage.session import Session
from app.events import (
    DecisionFiled,
    EntryFiled,
    InboxOpened,
    MessageSent,
    ProblemCleared,
    ProblemRaised,
    Purged,
    Renamed,
    TaskAdded,
    TaskChanged,
    TaskClaimed,
    TaskFinished,
)
from app.notifications.models import Notice
from app.notifications.outbox import subscribers, tell
from app.notifications.payloads import About, DecisionData, EntryData, ItemData, MessageData, RecoveryData, TaskData
from app.notifications.schemas import TOPIC_OF

AboutTask = TaskAdded | TaskClaimed | TaskChanged | TaskFinished
Noticed = AboutTask | ProblemRaised | ProblemCleared | InboxOpened | EntryFiled | DecisionFiled | MessageSent

_WHAT_WAITS = {
    "ratification": "{} asks you to review: ",
    "decision": "{} proposes a decision: ",
    "question": "{} asks: ",
    "ask": "{} asks: ",
    "task": "A task for you: ",
    "task_review": "{} hands in: ",
    "failed_task": "A task has failed: ",
    "start_request": "May {} start on this? ",
}


def queue_notices(session: Session, event: Noticed) -> None:
    if isinstance(event, ProblemRaised | ProblemCleared) and not event.notify:
        return
    lead = _WHAT_WAITS.get(event.item_kind, "").format(event.agent_id) if isinstance(event, InboxOpened) else ""
    for destination_id in subscribers(session, TOPIC_OF[event.kind]):
        page, data = _page_and_data(event)
        about = About(id=event.subject_id, agent_id=event.agent_id, project=event.project)
        tell(session, destination_id, event.kind, lead + event.text, page, {**about, **data})


def _page_and_data(event: Noticed) -> tuple[str, Mapping[str, object]]:
    match event:
        case ProblemRaised() | InboxOpened():
            return f"/inbox/{event.item_id}", ItemData(item_id=event.item_id, kind=event.item_kind)
        case ProblemCleared():
            return f"/inbox/{event.item_id}", RecoveryData(item_id=event.item_id, kinds=event.kinds)
        case EntryFiled():
            entry = EntryData(version=event.version, trust=event.trust, pending_review=event.pending_review)
            return f"/vault/{event.subject_id}", entry
        case DecisionFiled():
            decision = DecisionData(version=event.version, status=event.status, scope=event.scope)
            return f"/decisions/{event.subject_id}", decision
        case TaskAdded() | TaskClaimed() | TaskChanged() | TaskFinished():
            return f"/tasks/{event.subject_id}", TaskData(status=event.status, assignee=event.assignee)
        case MessageSent():
            return "/agents", MessageData({"from": event.sender, "to": event.to, "recipients": event.recipients})


def follow_renamed_agent(session: Session, moved: Renamed) -> None:
    """A recovery under the new name must queue behind its problem under the old one."""
    if moved.what == "agent":
        for notice in session.scalars(select(Notice).filter_by(state="pending").where(Notice.type.like("problem.%"))):
            if (data := notice.payload["data"])["agent_id"] == moved.old:
                notice.payload = notice.payload | {"data": data | {"agent_id": moved.new}}


def erase_notices(session: Session, purged: Purged) -> None:
    sent_briefings = (Notice.type == "briefing") & (Notice.state != "pending")
    session.execute(delete(Notice).where((Notice.subject_id == purged.subject_id) | sent_briefings))
    # A briefing that is still to be sent may quote the subject too. It keeps its headline, which holds only counts.
    for notice in session.scalars(select(Notice).filter_by(type="briefing", state="pending")):
        data = notice.payload["data"]
        body = f"Something was purged before this briefing was delivered. Read the rest in Orbit.\n\n{data['url']}"
        notice.payload = notice.payload | {"data": data | {"body": body}}
