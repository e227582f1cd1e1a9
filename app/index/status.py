from sqlalchemy import func, select

from app.core.storage.session import Session
from app.index.meaning.spaces import IS_WHOLE, embedded_keys
from app.index.models import IndexedDocument, PassageVector
from app.index.ranking.query import LiveIndex
from app.index.schemas import IndexStatus


def status(session: Session, live: LiveIndex) -> IndexStatus:
    meaning = live.meaning
    total = session.scalar(select(func.count(IndexedDocument.id)).where(IS_WHOLE)) or 0
    if not (meaning.model and (loading := meaning.embedder)):
        return IndexStatus(model=None, state="off", embedded=0, total=total)
    return IndexStatus(
        model=meaning.model,
        state="ready" if loading.loaded else "unavailable" if loading.problem else "loading",
        problem=loading.problem,
        embedded=min(
            session.scalar(embedded_keys(meaning.model).with_only_columns(func.count(PassageVector.passage))) or 0,
            total,
        ),
        total=total,
    )
