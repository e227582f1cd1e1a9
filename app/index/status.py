from sqlalchemy import func, select

from app.core.storage.session import Session
from app.index.meaning.spaces import IS_WHOLE, embedded_keys
from app.index.models import IndexedDocument, PassageVector
from app.index.ranking.query import LiveIndex
from app.index.schemas import IndexStatus


def status(session: Session, live: LiveIndex) -> IndexStatus:
    meaning = live.meaning
    total = session.scalar(select(func.count(IndexedDocument.id)).where(IS_WHOLE)) or 0
    report = IndexStatus(model=meaning.model, state="off", embedded=0, total=total, reranker=meaning.reranker_model)
    if meaning.model and (loading := meaning.embedder):
        embedded = session.scalar(embedded_keys(meaning.model).with_only_columns(func.count(PassageVector.passage)))
        report.state, report.problem, report.embedded = loading.state, loading.problem, min(embedded or 0, total)
    report.former_in_use = bool((former := meaning.former) and former.loaded)
    if meaning.reranker:
        report.reranker_state = meaning.reranker.state
    return report
