from app.citations.footing import footing_of
from app.citations.schemas import Footing
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, Invalid, NotFound
from app.core.principal import find_visible
from app.core.tools.registry import Call, Output, tool
from app.entries.sources import Readable
from app.index.ranking.query import LiveIndex
from app.runs.acting import reader
from app.runs.items import record_read
from app.runs.models import Run
from app.runs.schemas import Item
from app.search.fitting import fit_within
from app.search.reading import read_one
from app.search.schemas import Found, GetInput, SearchInput
from app.search.searching import as_items, prepare_search, run_search, source_kind


class SearchOutput(Output, Found):
    pass


class GetOutput(Output, Footing, Readable):
    run_id: str | None
    total_chars: int
    next_offset: int | None


class SeveralOutput(Output):
    items: list[GetOutput]
    missing: list[str]


@tool("search", writes=False)
def search(call: Call, args: SearchInput) -> SearchOutput:
    """Search earlier results, knowledge, decisions, files and tables by keyword and meaning, before you start work. It
    covers your project and workspace-wide knowledge. Trust authoritative hits over conclusions, and those over
    exploratory ones. A decision binds only its scope. It understands "latest" and "last week". elsewhere names projects
    with better hits. Read a hit in full with orbit_get."""
    query = prepare_search(call.runtime, args)
    with call.runtime.traffic.taking_turns(), call.runtime.database.read() as session:
        actor = reader(session, call.by, args, args.project)
        found = run_search(session, call.runtime.component(LiveIndex), actor, args, query, asked=True)
    if args.max_chars:
        fit_within(found, args.max_chars, call.warnings)
    record_read(call.runtime, actor, as_items(found.hits) if actor.run else [], "found")
    return SearchOutput(**dict(found))


@tool("get", writes=False)
def get(call: Call, args: GetInput) -> GetOutput | SeveralOutput:
    """Read an entry, decision, task, file, table or message in full, by id, or by ref with project and kind. If
    next_offset is set, there is more: call again with it as offset."""
    return _get_several(call, args, args.ids) if args.ids else _get_one(call, args)


def _get_several(call: Call, args: GetInput, ids: list[str]) -> SeveralOutput:
    if args.id or args.ref or args.version or args.changed_since or args.offset:
        raise Invalid("With ids, leave out id, ref, version, changed_since and offset. They are for one item.")
    items, missing = [], []
    for each in dict.fromkeys(ids):
        try:
            items.append(_get_one(call, args.model_copy(update={"id": each, "version": None})))
        except (NotFound, Conflict) as error:
            missing.append(each)
            warn(error.detail)
    # They share max_chars evenly, and what a short one leaves goes to the longer ones.
    room = args.max_chars
    for done, item in enumerate(sorted(items, key=lambda item: item.total_chars)):
        item.content = item.content[: room // (len(items) - done)]
        item.next_offset = len(item.content) if len(item.content) < item.total_chars else None
        room -= len(item.content)
    return SeveralOutput(items=items, missing=missing)


def _get_one(call: Call, args: GetInput) -> GetOutput:
    with call.runtime.database.read(snapshot=True) as session:
        actor = reader(session, call.by, args, args.project, by_id=args.id is not None)
        found = read_one(session, actor, args)
        run = find_visible(session, actor.by, Run, found.run_key or "")
        footing = footing_of(session, actor, found.id, found.version)
    item = Item(**found.model_dump(include=set(Item.model_fields)) | {"kind": source_kind(found.kind)})
    record_read(call.runtime, actor, [item])
    total, end = len(found.content), args.offset + args.max_chars
    if args.offset > total:
        warn(f"offset is past the end: the text has {total:,} characters.")
    return GetOutput(
        **dict(found) | dict(footing) | {"content": found.content[args.offset : end]},
        run_id=run.run_id if run else None,
        total_chars=total,
        next_offset=end if end < total else None,
    )
