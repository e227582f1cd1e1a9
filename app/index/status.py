"""How far the index is. Once it has loaded, this costs the same however many documents there are."""

from sqlalchemy import func, select

from app.core.storage.models import Job
from app.core.storage.session import Session
from app.index.meaning.spaces import EMBED, IS_WHOLE, embedded_keys
from app.index.models import IndexedDocument, PassageVector
from app.index.ranking.query import LiveIndex
from app.index.schemas import IndexStatus


def status(session: Session, live: LiveIndex) -> IndexStatus:
    meaning, total = live.meaning, _total(session, live)
    report = IndexStatus(model=meaning.model, state="off", embedded=0, total=total, reranker=meaning.reranker_model)
    if meaning.model and (loading := meaning.embedder):
        report.state, report.problem = loading.state, loading.problem
        embedded = total - _waiting(session, meaning.model) if loading.loaded else _embedded(session, meaning.model)
        report.embedded = min(max(embedded, 0), total)
    report.former_in_use = bool((former := meaning.former) and former.loaded)
    if meaning.reranker:
        report.reranker_state, report.reranker_problem = meaning.reranker.state, meaning.reranker.problem
    return report


def _total(session: Session, live: LiveIndex) -> int:
    if not live.mirror.has_loaded:
        return session.scalar(select(func.count(IndexedDocument.id)).where(IS_WHOLE)) or 0
    with live.mirror.current(session) as corpus:
        return int((corpus.catalog.current() & ~corpus.catalog.is_part.view).sum())


def _embedded(session: Session, model: str) -> int:
    return session.scalar(embedded_keys(model).with_only_columns(func.count(PassageVector.passage))) or 0


def _waiting(session: Session, model: str) -> int:
    """From the time that a model is adopted, each document without its vectors has a job."""
    embedded = embedded_keys(model).where(PassageVector.document_key == IndexedDocument.key).exists()
    queued = IndexedDocument.id.in_(select(Job.subject_id).where(Job.kind == EMBED))
    return session.scalar(select(func.count()).where(queued, ~embedded)) or 0
