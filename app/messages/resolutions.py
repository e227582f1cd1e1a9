"""Answering an agent's question from the Inbox."""

from sqlalchemy import delete, select

from app.core.errors import Conflict, Invalid
from app.core.principal import Owner
from app.core.storage.session import Session
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.messages.models import Delivery, Message
from app.messages.schemas import MessageCreate
from app.messages.sending import send_message
from app.runs.acting import as_owner


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> Snapshot:
    if how.resolution == "dismiss":
        return {}
    if how.text is None:
        raise Invalid("text is required with reply.")
    reply = MessageCreate.parse({"text": how.text, "reply_to": item.subject_id})
    return {"reply_id": send_message(session, as_owner(owner), reply).id}


def _undo(session: Session, owner: Owner, _item: InboxItem, snapshot: Snapshot) -> None:
    if reply_id := snapshot.get("reply_id"):
        copies = session.scalars(select(Delivery).filter_by(message_id=reply_id).with_for_update())
        if any(copy.state != "waiting" for copy in copies):
            raise Conflict("The agent has already been given this reply, so it cannot be undone. Send another message.")
        session.execute(delete(Message).where(Message.id == reply_id))


QUESTION_ITEMS = InboxKind("question", ("reply", "dismiss"), _resolve, _undo)
