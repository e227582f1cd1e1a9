from app.core.errors import Conflict, Invalid
from app.core.principal import Owner
from app.core.storage.session import Session
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.macs import answers, queue
from app.macs.ending import CARD, end
from mac_protocol.outcomes import DECLINED


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> None:
    call = queue.hold(session, item.subject_id)
    if not call.in_inbox or call.card is None or call.expires_at <= session.now:
        raise Conflict("This card has expired or was withdrawn, so nothing was done. The agent can ask again.")
    if how.resolution == "reject":
        end(session, owner, call, DECLINED)
        return
    editable = [field["argument"] for field in call.card["fields"] if field["argument"]]
    for name in how.edits or {}:
        if name not in editable:
            raise Invalid(
                f"edits: {name[:60]!r} cannot be edited on this card. Editable: {', '.join(editable) or 'nothing'}."
            )
    answers.approve(session, call, how.edits or {})


MAC_CALL_ITEMS = InboxKind(CARD, ("approve", "reject"), _resolve, hold=queue.hold)
