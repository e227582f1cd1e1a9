"""Choosing the inference model, which loads when the first pair needs it and not before."""

from dataclasses import dataclass

from app.conflicts.detector.inference import DEFAULT_MODEL, InferenceModel
from app.conflicts.detector.rules import Clash
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.index.meaning.encoders import chosen_model
from app.index.meaning.loading import Loading


def chosen_conflict_model(settings: Settings) -> str | None:
    """Unless one is named, it is the default, except for an Orbit that is to run no models."""
    if name := (settings.conflict_model or "").strip():
        return None if name.lower() == "none" else name
    return DEFAULT_MODEL if chosen_model(settings) else None


def _loading(runtime: Runtime) -> Loading[InferenceModel]:
    name = chosen_conflict_model(runtime.settings) or DEFAULT_MODEL
    return Loading(runtime, f"the conflict model {name}", lambda: InferenceModel(name))


def inference_model(runtime: Runtime, patience_seconds: float) -> InferenceModel | None:
    """None if it is turned off, cannot be loaded, or is not there that long after it began to load."""
    return runtime.component(_loading).within(patience_seconds) if chosen_conflict_model(runtime.settings) else None


@dataclass
class Judge:
    """The model's part in one check. It is slow, so it answers a limited number of questions."""

    runtime: Runtime
    questions: int
    # How long after the model began to load it is still waited for.
    patience_seconds: float
    # Set if a question went unanswered.
    problem: str | None = None

    def __post_init__(self) -> None:
        if not chosen_conflict_model(self.runtime.settings):
            self.questions = 0

    def confirms(self, suspected: Clash) -> bool:
        loading = self.runtime.component(_loading)
        self.questions -= 1
        if model := loading.within(self.patience_seconds):
            return model.confirms(suspected)
        self.questions = 0
        self.problem = f"is unavailable ({loading.problem})" if loading.problem else "is still loading"
        return False
