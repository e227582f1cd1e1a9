from datetime import datetime
from typing import Any

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import BigInteger, ForeignKey, Index, LargeBinary, text
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, ScopeText, Serial


def _stamp_index() -> Index:
    return Index(None, "stamp", sqlite_where=text("stamp IS NOT NULL"))


class IndexedDocument(Base):
    """One version of a document. A new version is a new row with a new key, so nothing kept by key goes stale."""

    __tablename__ = "search_documents"
    __table_args__ = (_stamp_index(), {"sqlite_autoincrement": True})

    key: Mapped[int] = mapped_column(Serial, primary_key=True)
    # Postgres only: the transaction that wrote the row. See `changes`.
    stamp: Mapped[int | None] = mapped_column(BigInteger)
    id: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    title: Mapped[str]
    ref: Mapped[str | None]
    note_path: Mapped[str | None]
    trust: Mapped[str]
    project: Mapped[str | None] = mapped_column(ProjectSlug)
    author: Mapped[str] = mapped_column(AgentSlug)
    created_at: Mapped[datetime]
    version: Mapped[int]
    tags: Mapped[list[str]]
    expires_at: Mapped[datetime | None]
    audience: Mapped[str | None] = mapped_column(ScopeText)
    # Arrays of `analysis.PASSAGE` and `analysis.POSTING`.
    passages: Mapped[bytes] = mapped_column(LargeBinary)
    postings: Mapped[bytes] = mapped_column(LargeBinary)
    # See `likeness`.
    sketch: Mapped[bytes] = mapped_column(LargeBinary)
    text: Mapped[str]


class Removal(Base):
    """Tells each server process to forget a document."""

    __tablename__ = "search_removals"
    __table_args__ = (_stamp_index(), {"sqlite_autoincrement": True, "info": {"derived": True}})

    key: Mapped[int] = mapped_column(Serial, primary_key=True)
    stamp: Mapped[int | None] = mapped_column(BigInteger)
    # None for all of them, which are then read again.
    id: Mapped[str | None]


class Space(Base):
    """An embedding model whose vectors the index holds. There are two while one takes over from another."""

    __tablename__ = "search_spaces"
    __table_args__ = ({"sqlite_autoincrement": True, "info": {"derived": True}},)

    id: Mapped[int] = mapped_column(primary_key=True)
    model: Mapped[str]
    # The model's vector for a fixed text, as float32. It shows when a name has come to stand for other weights.
    fingerprint: Mapped[bytes] = mapped_column(LargeBinary)


class PassageVector(Base):
    """All of a document's vectors are in one space. On Postgres each space has a partial HNSW index."""

    __tablename__ = "search_vectors"
    __table_args__ = ({"info": {"derived": True}},)

    document_key: Mapped[int] = mapped_column(
        Serial, ForeignKey(IndexedDocument.key, ondelete="CASCADE"), primary_key=True
    )
    passage: Mapped[int] = mapped_column(primary_key=True)
    space: Mapped[int] = mapped_column(ForeignKey(Space.id, ondelete="CASCADE"))
    # Of length 1. On SQLite, the bytes of float16 numbers.
    vector: Mapped[Any] = mapped_column(LargeBinary().with_variant(HALFVEC(), "postgresql"))
