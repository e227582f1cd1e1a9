from sqlalchemy import func, select, update

from app.core.background.sweeps import sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.inbox.models import InboxItem
from app.macs import queue, service
from app.macs.ending import CARD, end, expiry_of
from app.macs.models import Mac, MacCall
from app.macs.views import CONTENT_KEPT

_BATCH = 5000


@sweep(seconds=30)
def expire_mac_calls(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        overdue = select(MacCall.id).where(MacCall.ended_at.is_(None), MacCall.expires_at <= session.now)
        call_ids = session.scalars(overdue).all()
    for call_id in call_ids:
        with runtime.database.write() as session:
            call = queue.hold(session, call_id)
            if call.ended_at is None and call.expires_at <= session.now:
                end(session, ORBIT, call, expiry_of(call))
                session.signal(service.topic(call.mac_id))


@sweep(seconds=30)
def mark_silent_macs(runtime: Runtime) -> None:
    """A Mac that falls asleep says no goodbye, and open pages learn of a change only from the feed."""
    with runtime.database.read() as session:
        silent = [mac.agent_id for mac in service.all_macs(session) if mac.connected and mac.silent_at(session.now)]
    for mac_id in silent:
        with runtime.database.write() as session:
            mac = service.get_mac(session, mac_id, hold=True)
            if mac.connected and mac.silent_at(session.now):
                mac.connected = False
                service.announce(session, ORBIT, mac, f"{mac_id} is offline")


@sweep(seconds=300)
def erase_mac_content(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        cutoff = session.now - CONTENT_KEPT
        session.execute(update(Mac).where(Mac.viewed_at <= cutoff).values(view=None, viewed_at=None))
        kept = MacCall.arguments.is_not(None)
        # Postgres takes a range with two ends to be narrow. With one, it may read every call that was ever made.
        earliest = select(func.min(MacCall.ended_at)).where(kept).correlate(None).scalar_subquery()
        old = select(MacCall.id).where(kept, MacCall.ended_at.between(earliest, cutoff)).limit(_BATCH)
        if call_ids := session.scalars(old).all():
            erased = dict.fromkeys(("arguments", "card", "edits", "outcome"))
            session.execute(update(MacCall).where(MacCall.id.in_(call_ids)).values(erased))
            cards = (InboxItem.kind == CARD, InboxItem.subject_id.in_(call_ids))
            session.execute(update(InboxItem).where(*cards).values(detail=None))
            session.has_erased = True
