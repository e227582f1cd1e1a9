"""Putting candidates to the inference model that the conflict check runs."""

import logging
from functools import partial

from app.conflicts.detector.inference import AdaptedModel
from app.conflicts.detector.process import ModelStopped
from app.conflicts.judging import inference_model
from app.core.runtime import Runtime
from app.corrections.matching.entailment import margins
from app.corrections.matching.weighing import Candidate

log = logging.getLogger(__name__)

# Marks are set once, and far better with the model, so its first download is worth waiting for.
_PATIENCE_SECONDS = 120


def judge_with_model(runtime: Runtime, candidates: list[Candidate]) -> list[float] | None:
    """None without the default model, which is the only one that the judge can read."""
    model = inference_model(runtime, _PATIENCE_SECONDS)
    if not isinstance(model, AdaptedModel):
        return None
    try:
        return margins(partial(model.process.call, "pooled"), candidates)
    except ModelStopped:
        log.warning("The inference model stopped, so a correction's marks are set without it.")
        return None
