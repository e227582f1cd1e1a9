"""The entries that search is timed on, loaded straight into the index.

The first 5,000 are SciFact's abstracts, with their real vectors. Embedding 45,000 more would take an hour, so each of
those is made of halves of real passages, with the mean of their vectors. No two texts or vectors are the same.
"""

import hashlib
import random
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sqlalchemy import select, text

from app.core.runtime import Runtime
from app.core.settings import Settings
from app.core.storage.session import Session
from app.index import service
from app.index.arrays import Array
from app.index.meaning import postgres_vectors
from app.index.meaning.encoders import load_encoder
from app.index.meaning.loaded_models import Embedder, Meaning
from app.index.models import IndexedDocument, Space
from app.index.schemas import Document
from app.index.text.analysis import PASSAGE
from app.index.text.passages import in_context, split
from benchmarks.retrieval_sets import Entry

REAL = 5_000
# Projects, by the share of the entries that each has.
NARROW, TENTH = "hundredth", "tenth"


@dataclass(frozen=True)
class Embedded:
    title: str
    text: str
    vectors: Array


def project_of(number: int) -> str:
    return NARROW if number % 100 == 0 else TENTH if number % 10 == 1 else "rest"


def embedded(entries: list[Entry]) -> list[Embedded]:
    """Vectors are kept in the temporary folder for the next run."""
    texts = [[in_context(each.title, each.text, passage) for passage in split(each.text)] for each in entries]
    flat = [passage for passages in texts for passage in passages]
    model = Settings().embedding_model
    digest = hashlib.sha256(repr([model, flat]).encode()).hexdigest()
    kept = Path(tempfile.gettempdir(), f"orbit-vectors-{digest[:16]}.npy")
    if not kept.exists():
        np.save(kept, load_encoder(model).encode_passages(flat))
    vectors = np.split(np.load(kept), np.cumsum([len(passages) for passages in texts])[:-1])
    return [Embedded(each.title, each.text, own) for each, own in zip(entries, vectors, strict=True)]


def recombined(real: list[Embedded], count: int) -> Iterator[Embedded]:
    chance = random.Random(0)
    passages = [
        (each.text[passage.start : passage.end], vector)
        for each in real
        for passage, vector in zip(split(each.text), each.vectors, strict=True)
    ]
    for _ in range(count):
        texts, vectors = zip(*chance.sample(passages, 4), strict=True)
        halves = [
            words[: len(words) // 2] if place % 2 else words[len(words) // 2 :]
            for place, words in enumerate(map(str.split, texts))
        ]
        content = "\n\n".join(" ".join(halves[at] + halves[at + 1]) for at in (0, 2))
        means = np.array([vectors[0] + vectors[1], vectors[2] + vectors[3]])[: len(split(content))]
        yield Embedded(chance.choice(real).title, content, means / np.linalg.norm(means, axis=1, keepdims=True))


def embedder_of(runtime: Runtime) -> Embedder:
    loading = runtime.component(Meaning).embedder
    return (loading and loading.within(600)) or sys.exit("The embedding model did not load.")


def load_into(runtime: Runtime, entries: list[Embedded], first_number: int) -> None:
    embedder = embedder_of(runtime)
    with runtime.database.write() as session:
        for number, entry in enumerate(entries, first_number):
            id = f"ent_{number}"
            document = Document(
                id, "report", entry.title, None, "exploratory", project_of(number), "filer", session.now
            )
            service.put(session, document, service.analyse(entry.title, entry.text), new=True)
        keys = session.scalars(select(IndexedDocument.key).order_by(IndexedDocument.key)).all()[-len(entries) :]
        _store_vectors(session, embedder, zip(keys, (entry.vectors for entry in entries), strict=True))


def give_random_vectors(runtime: Runtime) -> None:
    """To every passage of a vault that has none yet, for benchmarks that do not judge what is found."""
    embedder, chance = embedder_of(runtime), np.random.default_rng(0)

    def vectors(passages: bytes) -> Array:
        drawn = chance.standard_normal((len(passages) // PASSAGE.itemsize, len(embedder.calibration.centre)), "f4")
        scaled: Array = drawn / np.linalg.norm(drawn, axis=1, keepdims=True)
        return scaled

    with runtime.database.write() as session:
        rows = session.execute(select(IndexedDocument.key, IndexedDocument.passages)).all()
        _store_vectors(session, embedder, ((key, vectors(passages)) for key, passages in rows))


def _store_vectors(session: Session, embedder: Embedder, by_key: Iterable[tuple[int, Array]]) -> None:
    space = session.scalars(select(Space.id)).one()
    if session.is_postgres:
        # Building the graph once is several times quicker than growing it row by row.
        postgres_vectors.drop_index(session, space)
    for key, vectors in by_key:
        embedder.store.add(session, key, vectors)
    session.execute(text("DELETE FROM jobs"))
    if session.is_postgres:
        session.execute(text("SET LOCAL maintenance_work_mem = '1GB'"))
        postgres_vectors.create_index(session, space, len(embedder.calibration.centre))
        session.execute(text("ANALYZE"))
