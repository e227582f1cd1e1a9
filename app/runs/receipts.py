"""Which version of each decision, entry and message a run was given."""

import hashlib

from sqlalchemy import bindparam, insert, select

from app.core.storage.prepared import Prepared, update_now
from app.core.storage.session import Session
from app.runs.items import items_of
from app.runs.models import Receipt, ReceiptItem, Run
from app.runs.schemas import Given, ReceiptView

# A kind (`decision` or `entry`), an id and a version.
Line = tuple[str, str, int]

_KNOWN = Prepared(select(Receipt.id).where(Receipt.id == bindparam("id")))
_LINES = Prepared(
    select(ReceiptItem.kind, ReceiptItem.subject_id, ReceiptItem.version).where(
        ReceiptItem.receipt_id == bindparam("id")
    )
)


def add_to_receipt(session: Session, run: Run, instructions_version: int | None, given: set[Line]) -> None:
    lines = sorted(given | _lines(session, run))
    receipt_id = hashlib.blake2b(repr(lines).encode(), digest_size=16).hexdigest()
    if not _KNOWN.scalar(session, id=receipt_id):
        new = session.upsert(Receipt).values(id=receipt_id).on_conflict_do_nothing().returning(Receipt.id)
        if session.connection().scalar(new) and lines:
            rows = [{"receipt_id": receipt_id, "kind": k, "subject_id": i, "version": v} for k, i, v in lines]
            session.connection().execute(insert(ReceiptItem), rows)
    update_now(session, run, receipt_id=receipt_id, instructions_version=instructions_version)


def receipt_of(session: Session, run: Run) -> ReceiptView:
    lines = sorted(_lines(session, run))
    messages = items_of(session, run.id, "given") + items_of(session, run.id, "told")
    return ReceiptView(
        instructions_version=run.instructions_version,
        decisions=[Given(id=subject, version=version) for kind, subject, version in lines if kind == "decision"],
        knowledge=[Given(id=subject, version=version) for kind, subject, version in lines if kind == "entry"],
        messages=[Given(id=each, version=1) for each in dict.fromkeys(item.id for item in messages)],
    )


def _lines(session: Session, run: Run) -> set[Line]:
    rows = _LINES.rows(session, id=run.receipt_id) if run.receipt_id else ()
    return {(kind, subject_id, version) for kind, subject_id, version in rows}
