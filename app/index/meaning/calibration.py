"""Putting every model's cosines on one scale. Unrelated texts have about 0 with some models and 0.8 with others."""

from dataclasses import dataclass

import numpy as np

from app.index.arrays import Array
from app.index.meaning.encoders import Encoder

# No question has anything to do with any statement.
_QUESTIONS = (
    "when is the rent due",
    "train times to the airport",
    "Who won the chess tournament?",
    "database backup failed",
    "How do vaccines work?",
    "marketing budget",
)
_STATEMENTS = (
    "Knead the dough for ten minutes, then leave it to rise under a damp cloth.",
    "The glacier has retreated by two kilometres since it was first surveyed.",
    "She tuned the violin and played the slow movement from memory.",
    "Tomatoes need full sun and regular watering.",
    "The committee put off its vote on the new fishing quotas until spring.",
    "Sand the door lightly between the first and the second coat of paint.",
)


@dataclass(frozen=True)
class Calibration:
    unrelated: float
    # The part that all the model's vectors have in common.
    centre: Array
    fingerprint: Array

    def closeness(self, cosines: Array) -> Array:
        """0 for unrelated texts, and 1 for the same text."""
        closeness: Array = ((cosines - self.unrelated) / (1 - self.unrelated)).clip(0, 1)
        return closeness


def calibrate(encoder: Encoder) -> Calibration:
    questions = np.array([encoder.encode_query(question) for question in _QUESTIONS])
    statements = encoder.encode_passages(_STATEMENTS)
    unrelated = max(float((questions @ statements.T).mean()), 0)
    mean = np.concatenate([questions, statements]).mean(axis=0)
    return Calibration(unrelated, mean / np.linalg.norm(mean) * np.sqrt(unrelated, dtype=np.float32), statements[0])
