from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.index.meaning.encoders import chosen_model
from app.index.meaning.spaces import queue_unembedded


@sweep(seconds=3600)
def queue_missing_vectors(runtime: Runtime) -> None:
    """Runs at the start too, so `index_pending` shows a change of model before the model has loaded."""
    if (model := chosen_model(runtime.settings)) and runtime.settings.run_jobs:
        with runtime.database.write() as session:
            queue_unembedded(session, model)
