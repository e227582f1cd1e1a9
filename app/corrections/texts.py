"""The texts that agents are served, from the search index, which holds every kind in one table."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import ColumnElement, or_, select, true

from app.citations.models import Correction
from app.core.storage.session import Session
from app.corrections.matching.mentions import Text
from app.index.models import IndexedDocument
from app.index.schemas import PART_MARK
from app.tables.models import Table

# With more, reading every text is quicker than having the database try each.
_MOST_SPELLINGS = 24
_ROWS_AT_ONCE = 500
# SQLite ignores the case of these characters only.
_PLAIN = re.compile(r"[ -~]+")
_DOCUMENTS = select(
    *(getattr(IndexedDocument, name) for name in ("id", "kind", "title", "text", "project", "audience"))
).where(IndexedDocument.kind != "task")


def texts_that_may_hold(
    session: Session, correction: Correction, spellings: Collection[str]
) -> Iterator[tuple[str, Text]]:
    """Each with its item's id. A table comes in several parts."""
    wanted = _DOCUMENTS.where(_holding(session, spellings), _within_reach(correction))
    with session.connection().execute(wanted.execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
        for row in rows:
            yield row.id.partition(PART_MARK)[0], _text(session, correction, row)


def texts_of(session: Session, correction: Correction, item_id: str) -> list[Text]:
    own = IndexedDocument.id == item_id
    if item_id.startswith("tbl_"):
        own |= IndexedDocument.id.startswith(f"{item_id}{PART_MARK}", autoescape=True)
    return [
        _text(session, correction, row) for row in session.execute(_DOCUMENTS.where(own, _within_reach(correction)))
    ]


def _within_reach(correction: Correction) -> ColumnElement[bool]:
    """A fact is wrong wherever it is repeated. A project's rule says nothing of other projects."""
    is_a_projects_rule = correction.scope and correction.scope.startswith("project:")
    return IndexedDocument.project == correction.project if is_a_projects_rule else true()


def _holding(session: Session, spellings: Collection[str]) -> ColumnElement[bool]:
    plain = {max(_PLAIN.findall(each), key=len, default="") for each in spellings}
    if "" in plain or len(plain) > _MOST_SPELLINGS:
        return true()
    shortest = [each for each in plain if not any(other in each for other in plain - {each})]
    columns = (IndexedDocument.text, IndexedDocument.title)
    test = "icontains" if session.is_postgres else "contains"
    return or_(*(getattr(column, test)(each, autoescape=True) for each in shortest for column in columns))


def _text(session: Session, correction: Correction, row: Any) -> Text:
    table_id, is_part, _ = row.id.partition(PART_MARK)
    body = row.text
    if is_part and (table := session.get(Table, table_id)):
        body = f"{' | '.join(table.columns)}\n{body}"
    if row.kind == "table":
        # So that a table of one column is still read as a table.
        body = body.replace("\n", " |\n") + " |"
    # A title that was made from the text says nothing more.
    title = "" if row.kind == "decision" or body.startswith(row.title.removesuffix("…")) else row.title
    is_at_home = None in (correction.project, row.project) or row.project == correction.project
    return Text(title, body, row.project or "", is_at_home)
