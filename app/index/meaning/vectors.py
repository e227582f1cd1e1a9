"""What the two vector stores have in common."""

from dataclasses import dataclass
from typing import Protocol

from app.core.storage.session import Session
from app.index.arrays import Array


@dataclass(frozen=True)
class Probe:
    vector: Array
    # The keys of the documents that pass the filters, how many passages they have, and how many all documents have.
    passing: Array
    passing_passages: int
    all_passages: int
    # The keys of documents whose passages are wanted however far they are.
    chosen: Array
    # How many of the nearest passages are wanted.
    depth: int


class VectorStore(Protocol):
    def add(self, session: Session, key: int, vectors: Array) -> None: ...

    def search(self, session: Session, probe: Probe) -> tuple[Array, Array, Array]:
        """Document keys, passage numbers and cosines. A passage may come twice."""
