"""Embedding in the background, and getting ready to search."""

import math

import numpy as np
from sqlalchemy import bindparam, delete, exists, select

from app.core.background.jobs import NotYet, background_loop, job, surviving
from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.events import Renamed
from app.index.arrays import Array
from app.index.keywords.mirror import Mirror
from app.index.meaning.encoders import Encoder, chosen_model
from app.index.meaning.loaded_models import Embedder, Meaning
from app.index.meaning.spaces import EMBED, queue_unembedded
from app.index.memory import release_freed_memory
from app.index.models import IndexedDocument, PassageVector
from app.index.store import read_again
from app.index.text.passages import in_context, split

_BATCH = 8

_UNEMBEDDED = select(IndexedDocument.key, IndexedDocument.title, IndexedDocument.text).where(
    IndexedDocument.id == bindparam("id"),
    ~exists().where(PassageVector.document_key == IndexedDocument.key, PassageVector.space == bindparam("space")),
)
_FORGET = delete(PassageVector).where(PassageVector.document_key == bindparam("key"))
_HOLD = select(IndexedDocument.key).where(IndexedDocument.key == bindparam("key")).with_for_update(read=True)


@background_loop
def warm_up_search(runtime: Runtime) -> None:
    with surviving("Getting search ready"):
        runtime.component(Meaning)
        with runtime.database.read() as session, runtime.component(Mirror).current(session):
            pass
        release_freed_memory()


@job(EMBED, indexing=True)
def embed_document(runtime: Runtime, id: str) -> None:
    if not (meaning := runtime.component(Meaning)).embedder:
        return
    # What the former model embeds is queued again once the chosen one has loaded.
    if not (embedder := meaning.usable(math.inf)):
        raise NotYet
    _embed(runtime, embedder, id)
    # The chosen model arrived meanwhile, and saw this job as the one that would do its work.
    if (chosen := meaning.usable(0)) and chosen is not embedder:
        _embed(runtime, chosen, id)


def _embed(runtime: Runtime, embedder: Embedder, id: str) -> None:
    with runtime.database.read() as session:
        row = session.connection().execute(_UNEMBEDDED, {"id": id, "space": embedder.space}).first()
    if not row:
        return
    texts = [in_context(row.title, row.text, passage) for passage in split(row.text)]
    batches = [_encode(runtime, embedder.encoder, texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)]
    with runtime.database.write(brief=True) as session:
        # A version that was replaced meanwhile has a job of its own.
        if session.connection().scalar(_HOLD, {"key": row.key}):
            session.connection().execute(_FORGET, {"key": row.key})
            embedder.store.add(session, row.key, np.concatenate(batches))


def _encode(runtime: Runtime, encoder: Encoder, texts: list[str]) -> Array:
    if runtime.stopping.is_set():
        raise NotYet
    with runtime.traffic.giving_way(holds_interpreter=False):
        return encoder.encode_passages(texts)


def follow_a_move(session: Session, _event: Renamed) -> None:
    read_again(session)


@sweep(seconds=3600)
def queue_missing_vectors(runtime: Runtime) -> None:
    """Runs at the start too, so `index_pending` shows a change of model before the model has loaded."""
    if (model := chosen_model(runtime.settings)) and runtime.settings.run_jobs:
        runtime.write(queue_unembedded, model)
