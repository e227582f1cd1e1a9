"""Reading an item's sources, and what cites it. A reader is shown only the items that it could read itself."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import TypeVar

from sqlalchemy import func, select

from app.citations.marks import outdated
from app.citations.models import Citation
from app.citations.schemas import Cited, Footing, Linked
from app.citations.subjects import Subject, find_subject
from app.core.storage.session import Session
from app.runs.acting import Actor

MOST_USES = 50

Detail = TypeVar("Detail", bound=Footing)


def footing_of(session: Session, reader: Actor, item_id: str, version: int) -> Footing:
    if (subject := find_subject(session, reader, item_id)) is None:
        return Footing()
    # The links of workspace-wide knowledge belong, like its reasoning, to the project that it came from.
    sources = [
        each for each in sources_of(session, reader, item_id, version) if each.id or reader.by.sees(subject.project)
    ]
    uses = islice(citing(session, reader, item_id), MOST_USES)
    return Footing(
        sources=sources,
        used_by=[Linked(id=each.id, kind=each.kind, title=each.title, version=each.version) for each, _ in uses],
        outdated=outdated(session, reader, [item_id]).get(item_id),
    )


def with_footing(session: Session, reader: Actor, detail: Detail) -> Detail:
    """`detail` has an `id` and a `version`."""
    named = vars(detail)
    return detail.model_copy(update=dict(footing_of(session, reader, named["id"], named["version"])))


def sources_of(session: Session, reader: Actor, item_id: str, version: int) -> Iterator[Cited]:
    cited = select(Citation).filter_by(item_id=item_id, version=version).order_by(Citation.position)
    for row in session.scalars(cited).all():
        if row.source_id is None:
            yield Cited(kind="url", url=row.url)
        elif found := find_subject(session, reader, row.source_id):
            versions = {"version": row.source_version, "latest_version": found.version}
            yield Cited(kind=found.kind, id=found.id, title=found.title, **versions)


def citing(session: Session, reader: Actor, source_id: str) -> Iterator[tuple[Subject, int]]:
    """The standing items whose current version cites this one, newest first, each with the version that it cites."""
    rows = select(Citation.item_id, Citation.version, Citation.source_version).filter_by(source_id=source_id)
    # After its prefix, an id sorts by when it was made.
    newest_first = rows.order_by(func.substr(Citation.item_id, 5).desc())
    session.flush()
    # The session would build every row, and most readers stop after the first few.
    with session.connection().execute(newest_first) as found:
        for item_id, of_item in groupby(found, lambda row: row.item_id):
            cited = {row.version: row.source_version for row in of_item}
            if (item := find_subject(session, reader, item_id)) and item.stands and item.version in cited:
                yield item, cited[item.version]
