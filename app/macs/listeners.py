from sqlalchemy import select

from app.access.models import Key
from app.core.feed.publishing import Happening, listens
from app.core.storage.session import Session
from app.macs import service
from app.macs.models import Mac


@listens("key.created")
def check_mac_grant(session: Session, created: Happening) -> None:
    if grant := session.get_one(Key, created.subject_id).mac_grant:
        service.check_grant(session, grant)


@listens("agent.changed")
def wake_resumed_mac(session: Session, changed: Happening) -> None:
    if changed.agent_id and changed.data and "paused" in changed.data["fields"]:
        session.signal(service.topic(changed.agent_id))


@listens("message.sent")
def wake_macs(session: Session, sent: Happening) -> None:
    if sent.data and sent.agent_id is None:
        for mac_id in set(session.scalars(select(Mac.agent_id))).intersection(sent.data["recipients"]):
            session.signal(service.topic(mac_id))
