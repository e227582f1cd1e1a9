from datetime import timedelta

from sqlalchemy import delete

from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.notifications.models import Notice

_LOG_KEPT = timedelta(days=30)


@sweep(seconds=3600)
def prune_delivery_log(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        session.execute(delete(Notice).where(Notice.state != "pending", Notice.created_at < session.now - _LOG_KEPT))
