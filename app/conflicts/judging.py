"""Choosing the inference model, which loads when the first pair needs it and not before."""

import logging
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from app.conflicts.detector.inference import DEFAULT_MODEL, InferenceModel, Question, load_inference_model
from app.conflicts.detector.process import ModelStopped
from app.conflicts.detector.shortlist import Embedding
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.index.meaning.encoders import chosen_model
from app.index.meaning.loaded_models import Embedder, Meaning
from app.index.meaning.loading import Loading

log = logging.getLogger(__name__)

# `orbit_check` holds a reader's thread while it waits for the model, and agents' other calls need those.
_CALLERS_AT_ONCE = 2
# Clients commonly give up after a minute, and an answer by rule is better than none.
_CALLERS_SECONDS = 30.0
# A job's usual rest goes by its own thread's time, which leaves out the model's process. This is nine times a pair's.
REST_SECONDS = 0.45


def chosen_conflict_model(settings: Settings) -> str | None:
    """Unless one is named, it is the default, except for an Orbit that is to run no models."""
    if name := (settings.conflict_model or "").strip():
        return None if name.lower() == "none" else name
    return DEFAULT_MODEL if chosen_model(settings) else None


class _Model(Loading[InferenceModel]):
    def __init__(self, runtime: Runtime) -> None:
        name = chosen_conflict_model(runtime.settings) or DEFAULT_MODEL
        self.places = threading.Semaphore(_CALLERS_AT_ONCE)
        super().__init__(runtime, f"the conflict model {name}", lambda: load_inference_model(name))

    def for_a_caller(self, work: Callable[[], list[float]]) -> list[float]:
        """Raises TimeoutError. The caller's place stays taken until the work ends, so that none piles up."""

        def holding_the_place() -> list[float]:
            try:
                return work()
            finally:
                self.places.release()

        aside = ThreadPoolExecutor(1, "orbit-model")
        answer = aside.submit(holding_the_place)
        aside.shutdown(wait=False)
        return answer.result(_CALLERS_SECONDS)

    def close(self) -> None:
        super().close()
        if self.loaded:
            self.loaded.close()


def inference_model(runtime: Runtime, patience_seconds: float) -> InferenceModel | None:
    """None if it is turned off, cannot be loaded, or is not there that long after it began to load."""
    return runtime.component(_Model).within(patience_seconds) if chosen_conflict_model(runtime.settings) else None


@dataclass
class Judge:
    """The models' part in one check. They are slow, so they do a limited amount."""

    runtime: Runtime
    questions: int
    most_embedded: int
    # How long after a model began to load it is still waited for. Endless for a background check.
    patience_seconds: float
    # Set if a question went unanswered.
    problem: str | None = None

    def __post_init__(self) -> None:
        if not chosen_conflict_model(self.runtime.settings):
            self.questions = 0

    def embedder(self) -> Embedder | None:
        """Never a former model, since the claims keep their vectors."""
        loading = self.runtime.component(Meaning).embedder
        return loading.within(self.patience_seconds) if loading else None

    def embedding(self) -> Embedding | None:
        embedder = self.embedder()
        return Embedding(embedder.encoder, embedder.calibration, self.runtime.traffic.step_aside) if embedder else None

    def margins(self, questions: Sequence[Question]) -> list[float]:
        return self._ask(lambda model: model.margins(questions), len(questions))

    def entailments(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The odds that the first of each pair implies the second."""
        return self._ask(lambda model: [model.odds(*pair)[1] for pair in pairs], len(pairs))

    def _ask(self, work: Callable[[InferenceModel], list[float]], pairs: int) -> list[float]:
        """Empty if the model does not answer."""
        if not pairs:
            return []
        loading, is_a_caller = self.runtime.component(_Model), self.patience_seconds < math.inf
        if not (model := loading.within(self.patience_seconds)):
            self.problem = f"is unavailable ({loading.problem})" if loading.problem else "is still loading"
        elif is_a_caller and not loading.places.acquire(blocking=False):
            self.problem = "is busy"
        else:
            try:
                return loading.for_a_caller(partial(work, model)) if is_a_caller else work(model)
            except TimeoutError:
                self.problem = "did not answer in time"
            except ModelStopped:
                self.problem = "is unavailable (its process stopped)"
                log.warning("The conflict model's process stopped or hung, so a text was checked by rule only.")
            finally:
                if not is_a_caller:
                    self.runtime.traffic.wait_for_a_lull(REST_SECONDS * pairs)
        return []
