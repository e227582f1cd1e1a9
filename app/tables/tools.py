from collections.abc import Callable

from sqlalchemy import select

from app.citations.marks import outdated
from app.core.arguments.slugs import EVERY_PROJECT
from app.core.tools.registry import Call, tool
from app.projects.service import GENERAL
from app.runs.acting import act, check_sure_of_its_run, reader
from app.runs.items import record_read
from app.tables import service
from app.tables.models import Table
from app.tables.modes import Batch
from app.tables.proposals import write_or_propose
from app.tables.reading import read_page
from app.tables.schemas import RowsRead, TableGet, TableList, Tables, TableWrite, Written
from app.tables.writing import item_of


@tool("table_write", writes=True, slow=True)
def table_write(call: Call, args: TableWrite) -> Callable[[], Written]:
    """Keep a tracker that lasts across runs (leads, a queue, a log) as a table. The first write creates it, and new
    columns just appear. Give key so that a repeat makes no duplicates. mode: upsert merges the given cells into the
    row with that key (the default with a key), append skips keys already there, replace swaps the whole table, delete
    removes rows by key. All or nothing, up to 10,000 rows; every write is a version.
    """
    batch = Batch(args.rows)
    batch.check()

    def write() -> Written:
        session, actor = call.begin(), act(call, args, args.project, drastic=args.mode not in (None, "append"))
        if args.mode is None and actor.agent and actor.agent.paused:
            # With a key, the default is to upsert.
            keyed = select(Table.key).filter_by(project=actor.project, ref=args.table_ref)
            if args.key or session.scalar(keyed):
                check_sure_of_its_run(actor.agent, args.run_id)
        return write_or_propose(session, actor, args.table_ref, batch, args)

    return write


@tool("table_get", writes=False)
def table_get(call: Call, args: TableGet) -> RowsRead:
    """Read a table's rows. where maps a column to a value or to operators (ne, gt, gte, lt, lte, in, contains), such
    as {"stage": "won", "value": {"gte": 500}}; only keys heed case, and null finds empty cells. total counts every
    match. version reads an earlier state.
    """
    with call.runtime.database.read(snapshot=True) as session:
        actor = reader(session, call.by, args, args.project)
        table = service.get_table(session, call.by, actor.project, args.table_ref)
        service.refuse_if_archived(table)
        page, marks = read_page(session, table, args), outdated(session, actor, [table.id])
    record_read(call.runtime, actor, [item_of(table, page.snapshot.version)])
    return RowsRead(**page.answer(), outdated=marks.get(table.id))


@tool("table_list", writes=False)
def table_list(call: Call, args: TableList) -> Tables:
    """List a project's tables with their columns, key and size. Look here before starting a new one. project * lists
    all.
    """
    with call.runtime.database.read() as session:
        actor = reader(session, call.by, args, args.project)
        # As in a search, a caller with no project of its own is shown everything it may see.
        everywhere = args.project == EVERY_PROJECT or (not args.project and actor.project == GENERAL)
        return Tables(tables=service.summaries(session, call.by, None if everywhere else actor.project))
