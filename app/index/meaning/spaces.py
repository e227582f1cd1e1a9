"""Which model the stored vectors are from, and what a change of model sets off."""

import numpy as np
from sqlalchemy import Select, delete, exists, func, insert, literal, select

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


def former_space(session: Session, model: str) -> Space | None:
    """Of the other models, the one with the most vectors."""
    others = session.scalars(select(Space).where(Space.model != model)).all()
    if len(others) < 2:
        return next(iter(others), None)
    return max(
        others, key=lambda space: session.scalar(select(func.count()).where(PassageVector.space == space.id)) or 0
    )


def adopt(session: Session, model: str, fingerprint: Array) -> Space:
    """Make this the index's model, and queue what has no vectors from it. One former model keeps its own meanwhile."""
    session.lock(_LOCK)
    former = former_space(session, model)
    if not (space := find_space(session, fingerprint)):
        session.add(space := Space(model=model, fingerprint=fingerprint.astype("<f4").tobytes()))
        session.flush()
        if session.is_postgres:
            postgres_vectors.create_index(session, space.id, len(fingerprint))
    for other in set(session.scalars(select(Space.id))) - {space.id, former and former.id}:
        drop(session, other)
    space.model = model
    session.flush()
    queue_unembedded(session, model)
    return space


def drop(session: Session, space: int) -> None:
    session.lock(_LOCK)
    if session.is_postgres:
        postgres_vectors.drop_index(session, space)
    session.execute(delete(Space).filter_by(id=space))


def has_vectors(session: Session, space: int) -> bool:
    return bool(session.scalar(select(exists().where(PassageVector.space == space))))


def embedded_keys(model: str) -> Select[int]:
    """The documents that have vectors from this model."""
    spaces = select(Space.id).where(Space.model == model)
    return select(PassageVector.document_key).where(PassageVector.passage == 0, PassageVector.space.in_(spaces))


def queue_unembedded(session: Session, model: str) -> None:
    session.lock(_LOCK)
    embedded = embedded_keys(model).where(PassageVector.document_key == IndexedDocument.key).exists()
    waiting = select(IndexedDocument.id).where(IS_WHOLE, ~embedded)
    unqueued = waiting.except_(select(Job.subject_id).where(Job.kind == EMBED)).subquery()
    jobs = select(literal(EMBED), unqueued.c.id, literal(session.now, UtcTime), literal(0))
    session.execute(insert(Job).from_select(["kind", "subject_id", "run_at", "attempts"], jobs))
    session.signal(f"job:{EMBED}")
