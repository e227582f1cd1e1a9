from sqlalchemy import select

from app.access.models import Key
from app.core.storage.session import Session
from app.events import AgentChanged, KeyCreated, MessageSent, listens
from app.macs import service
from app.macs.models import Mac


@listens(KeyCreated)
def check_mac_grant(session: Session, created: KeyCreated) -> None:
    if grant := session.get_one(Key, created.subject_id).mac_grant:
        service.check_grant(session, grant)


@listens(AgentChanged)
def wake_resumed_mac(session: Session, changed: AgentChanged) -> None:
    if changed.agent_id and "paused" in changed.fields:
        session.signal(service.topic(changed.agent_id))


@listens(MessageSent)
def wake_macs(session: Session, sent: MessageSent) -> None:
    if sent.agent_id is None:
        for mac_id in set(session.scalars(select(Mac.agent_id))).intersection(sent.recipients):
            session.signal(service.topic(mac_id))
