"""Writing to the index."""

from dataclasses import fields, replace
from posixpath import splitext
from typing import Any

from sqlalchemy import bindparam, delete, insert, null, select, update

from app.core.arguments.slugs import OWNER
from app.core.background.jobs import enqueue
from app.core.credentials.finding import without
from app.core.principal import ORBIT
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import CredentialsIndexed, tell_listeners
from app.index.keywords.changes import THIS_TRANSACTION
from app.index.keywords.mirror import UNCOMMITTED
from app.index.meaning.encoders import chosen_model
from app.index.meaning.spaces import EMBED, queue_unembedded
from app.index.models import IndexedDocument, PassageVector, Removal
from app.index.schemas import PART_MARK, Document
from app.index.text.analysis import Analysed, analyse, with_labels

_ENTRY_KINDS = ("report", "note", "knowledge")
_DELETE = delete(IndexedDocument).where(IndexedDocument.id == bindparam("id"))


def _inserting(table: Any, stamp: Any) -> Prepared:
    """`inline` spares fetching the new key."""
    given = {column.name: bindparam(column.name, type_=column.type) for column in table.c if column.name != "key"}
    return Prepared(insert(table).inline().values(given | {"stamp": stamp}))


# By `session.is_postgres`.
_INSERT = {
    table: {False: _inserting(table.__table__, null()), True: _inserting(table.__table__, THIS_TRANSACTION)}
    for table in (IndexedDocument, Removal)
}


def put(session: Session, document: Document, analysed: Analysed, *, new: bool = False) -> None:
    """Add or replace a document. `new` promises that its id is not in the index."""
    if not new:
        _delete(session, document.id)
    if found := analysed.credentials:
        document = replace(document, title=without(document.title, found))
        about = (document.id.partition(PART_MARK)[0], None if document.author == OWNER else document.author)
        tell_listeners(session, CredentialsIndexed(ORBIT, "", *about, document.project, found=found))
    _insert(session, IndexedDocument, vars(document) | _derived(document, analysed))
    if chosen_model(session.settings) and PART_MARK not in document.id:
        enqueue(session, EMBED, document.id)


def put_again(session: Session, key: int) -> None:
    """Index a document afresh from its own row, if that is still there."""
    if row := session.get(IndexedDocument, key, with_for_update=True):
        document = Document(**{field.name: getattr(row, field.name) for field in fields(Document)})
        put(session, document, analyse(row.title, row.text))


def remove(session: Session, id: str) -> None:
    """The document's row and vectors are all that the index stores of it, so every removal is a purge."""
    if _delete(session, id):
        _insert(session, Removal, {"id": id})


def read_again(session: Session) -> None:
    """Have every process read the index afresh, after rows were changed in place."""
    _insert(session, Removal, {"id": None})


def rebuild(session: Session) -> None:
    """Work out again all that follows from the documents' text. For a database that no server has open."""
    for key in session.scalars(select(IndexedDocument.key)).all():
        values = derived_again(session.get_one(IndexedDocument, key)) | {"stamp": None}
        session.connection().execute(update(IndexedDocument).filter_by(key=key).values(values))
    read_again(session)
    session.execute(delete(PassageVector))
    if model := chosen_model(session.settings):
        queue_unembedded(session, model)


def derived_again(row: IndexedDocument) -> dict[str, Any]:
    """The columns that would be different if the document were indexed now."""
    derived = _derived(row, analyse(row.title, row.text, masking=False))
    return {name: value for name, value in derived.items() if value != getattr(row, name)}


def _derived(document: Document | IndexedDocument, analysed: Analysed) -> dict[str, Any]:
    """An entry is also found by its tags, its ref, and the path that it was imported from."""
    tags, postings = list(document.tags), analysed.postings
    if document.kind in _ENTRY_KINDS:
        tags = list(dict.fromkeys([*tags, *analysed.inline_tags]))
        given = [tag for tag in tags if tag not in analysed.inline_tags]
        path = splitext(document.note_path or "")[0].replace("/", " ")
        postings = with_labels(postings, " ".join(filter(None, [document.ref, path, *given])))
    return {name: getattr(analysed, name) for name in ("text", "passages", "sketch")} | {
        "postings": postings,
        "tags": tags,
    }


def _delete(session: Session, id: str) -> bool:
    # Without the lock, the second of two writers would not see the row that the first put in place of the old one.
    session.lock(f"search:{id}")
    return bool(session.connection().execute(_DELETE, {"id": id}).rowcount)


def _insert(session: Session, table: type[IndexedDocument] | type[Removal], values: dict[str, Any]) -> None:
    session.info[UNCOMMITTED] = True
    _INSERT[table][session.is_postgres].rows(session, **values)
