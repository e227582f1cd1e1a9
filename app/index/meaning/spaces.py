"""Which model the stored vectors are from, and what a change of model sets off."""

import numpy as np
from sqlalchemy import Select, delete, exists, insert, literal, select

from app.core.storage.columns import UtcTime
from app.core.storage.models import Job
from app.core.storage.session import Session
from app.index.arrays import Array
from app.index.meaning import postgres_vectors
from app.index.models import IndexedDocument, PassageVector, Space
from app.index.schemas import PART_MARK

EMBED = "embed"
IS_WHOLE = ~IndexedDocument.id.contains(PART_MARK)

# The same weights give slightly different numbers on another processor.
_SAME_WEIGHTS = 0.98
_LOCK = "search spaces"


def find_space(session: Session, fingerprint: Array) -> Space | None:
    """Known by what the model does, so the same weights under another name keep their vectors."""
    for space in session.scalars(select(Space)):
        stored = np.frombuffer(space.fingerprint, "<f4")
        if len(stored) == len(fingerprint) and stored @ fingerprint > _SAME_WEIGHTS:
            return space
    return None


def adopt(session: Session, model: str, fingerprint: Array) -> Space:
    """Make this the index's model: drop the vectors of any other, and queue what has none."""
    session.lock(_LOCK)
    if not (space := find_space(session, fingerprint)):
        if session.is_postgres:
            for old in session.scalars(select(Space.id)).all():
                postgres_vectors.drop_index(session, old)
        session.execute(delete(Space))
        session.add(space := Space(model=model, fingerprint=fingerprint.astype("<f4").tobytes()))
        session.flush()
        if session.is_postgres:
            postgres_vectors.create_index(session, space.id, len(fingerprint))
    space.model = model
    session.flush()
    queue_unembedded(session, model)
    return space


def embedded_keys(model: str) -> Select[int]:
    """The documents that have vectors from this model."""
    return select(PassageVector.document_key).where(PassageVector.passage == 0, exists().where(Space.model == model))


def queue_unembedded(session: Session, model: str) -> None:
    session.lock(_LOCK)
    embedded = embedded_keys(model).where(PassageVector.document_key == IndexedDocument.key).exists()
    waiting = select(IndexedDocument.id).where(IS_WHOLE, ~embedded)
    unqueued = waiting.except_(select(Job.subject_id).where(Job.kind == EMBED)).subquery()
    jobs = select(literal(EMBED), unqueued.c.id, literal(session.now, UtcTime), literal(0))
    session.execute(insert(Job).from_select(["kind", "subject_id", "run_at", "attempts"], jobs))
    session.signal(f"job:{EMBED}")
