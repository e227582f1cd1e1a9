"""Picking the pairs of sentences that are worth the model's time: the nearest in meaning, or else in words."""

import heapq
import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from app.conflicts.detector.claims import Claim
from app.index.arrays import Array
from app.index.meaning.calibration import Calibration
from app.index.meaning.encoders import Encoder

_NEAR, _FOR_A_SENTENCE = 0.35, 3
_TERM_SLOTS = 2048

# The clauses of one sentence.
Statement = list[Claim]


class Embedding(NamedTuple):
    encoder: Encoder
    calibration: Calibration
    between_texts: Callable[[], None] = lambda: None


def statements(claims: Sequence[Claim]) -> dict[str, Statement]:
    found: dict[str, Statement] = {}
    for claim in claims:
        found.setdefault(claim.text, []).append(claim)
    return found


def nearest(
    existing: list[Statement], new: list[Statement], embedding: Embedding | None, most_embedded: int
) -> list[tuple[int, int]]:
    """Places in the two lists, the closest pair first."""
    if not (existing and new):
        return []
    (rows, ours), (columns, theirs) = (
        _vectors(some, others, embedding, most_embedded) for some, others in ((existing, new), (new, existing))
    )
    closeness = embedding.calibration.closeness(theirs @ ours.T) if embedding else theirs @ ours.T
    best = np.argsort(-closeness, kind="stable")[:, :_FOR_A_SENTENCE].tolist()
    pairs = [(closeness[at, row], rows[row], column) for at, column in enumerate(columns) for row in best[at]]
    return [(row, column) for close, row, column in sorted(pairs, key=lambda each: -each[0]) if close >= _NEAR]


def _vectors(
    some: list[Statement], others: list[Statement], embedding: Embedding | None, most: int
) -> tuple[list[int], Array]:
    """Vectors are kept, so each check adds a limited number: first for what shares words with the other side."""
    missing = [at for at, each in enumerate(some) if not embedding or each[0].vector is None]
    if len(missing) > most:
        words = {term for each in others for term in _terms(each)}
        missing = heapq.nlargest(most, missing, lambda at: len(words & (its := _terms(some[at]))) / (len(its) + 1))
    if not embedding:
        return missing, np.array([_by_terms(some[at]) for at in missing])
    encoder = embedding.encoder
    for first, *_ in (some[at] for at in missing):
        embedding.between_texts()
        first.vector = encoder.encode_passages([first.text])[0] * encoder.reads(first.text)
    places = [at for at, each in enumerate(some) if each[0].vector is not None]
    return places, np.array([some[at][0].vector for at in places])


def _terms(statement: Statement) -> set[str]:
    return {term for claim in statement for term in claim.terms}


def _by_terms(statement: Statement) -> Array:
    vector = np.zeros(_TERM_SLOTS, np.float32)
    vector[[zlib.crc32(term.encode(errors="replace")) % _TERM_SLOTS for term in _terms(statement)]] = 1
    return vector / np.linalg.norm(vector)
