from sqlalchemy import select, update

from app.core.background.jobs import NotYet, job
from app.core.runtime import Runtime
from app.tables.indexing import INDEX_JOB, analyse_part, put_part
from app.tables.models import Table, TablePart

_PARTS_PER_TRANSACTION = 16


@job(INDEX_JOB, indexing=True)
def index_stale_parts(runtime: Runtime, table_id: str) -> None:
    while _index_some(runtime, table_id):
        if runtime.stopping.is_set():
            raise NotYet


def _index_some(runtime: Runtime, table_id: str) -> bool:
    live = select(Table).where(Table.id == table_id, Table.archived_at.is_(None))
    waiting = select(TablePart).where(TablePart.table_id == table_id, TablePart.stale.is_not(None))
    with runtime.database.read(snapshot=True) as session:
        table = session.scalar(live)
        parts = session.scalars(waiting.limit(_PARTS_PER_TRANSACTION))
        analysed = [(each.part, each.stale, analyse_part(session, table, each.part)) for each in parts] if table else []
    if not analysed:
        return False
    with runtime.database.write() as session:
        if (table := session.scalar(live.with_for_update())) is None:
            return False
        for part, stale, text in analysed:
            # A part that was written since it was read has another mark, or none.
            done = update(TablePart).filter_by(table_id=table_id, part=part, stale=stale).values(stale=None)
            if session.connection().execute(done).rowcount:
                put_part(session, table, part, text)
    return True
