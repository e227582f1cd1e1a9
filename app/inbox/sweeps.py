from datetime import timedelta

from sqlalchemy import update

from app.core.background.sweeps import sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.inbox.models import InboxItem

FILED_AFTER = timedelta(days=7)


@sweep(seconds=300)
def file_old_items(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        old = (InboxItem.group == "ready_to_file", InboxItem.sorted_at <= session.now - FILED_AFTER)
        filed = {"state": "filed", "group": None, "resolved_at": session.now, "resolved_by": ORBIT.label}
        session.execute(update(InboxItem).where(*old).values(filed))
