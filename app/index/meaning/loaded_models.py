"""The models of a running Orbit, each loading from the moment it is first asked for."""

from dataclasses import dataclass

from app.core.runtime import Runtime
from app.index.meaning import spaces
from app.index.meaning.calibration import Calibration, calibrate
from app.index.meaning.encoders import Encoder, chosen_model, load_encoder
from app.index.meaning.loading import CannotLoad, Loading
from app.index.meaning.memory_vectors import MemoryVectors
from app.index.meaning.postgres_vectors import PostgresVectors
from app.index.meaning.torch_models import Reranker
from app.index.meaning.vectors import VectorStore


@dataclass(frozen=True)
class Embedder:
    encoder: Encoder
    calibration: Calibration
    store: VectorStore


class Meaning:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._encoder: Encoder | None = None
        self.model = model = chosen_model(runtime.settings)
        self.embedder = Loading(runtime, f"the embedding model {model}", lambda: self._load(model)) if model else None
        name = runtime.settings.reranker_model
        self.reranker = Loading(runtime, f"the reranker {name}", lambda: Reranker(name)) if name else None

    def close(self) -> None:
        if self.embedder:
            self.embedder.close()
        if self.reranker:
            self.reranker.close()

    def _load(self, model: str) -> Embedder:
        database, settings = self._runtime.database, self._runtime.settings
        encoder = self._encoder = self._encoder or load_encoder(model)
        calibration = calibrate(encoder)
        if self._runtime.stopping.is_set():
            raise CannotLoad("Orbit is stopping")
        # Only a process that embeds may change the model, or it would drop vectors that nothing replaces.
        if settings.run_jobs:
            with database.write() as session:
                spaces.adopt(session, model, calibration.fingerprint)
        with database.read() as session:
            if not (space := spaces.find_space(session, calibration.fingerprint)):
                raise CannotLoad("no worker has started with this model yet")
            if session.is_postgres:
                return Embedder(encoder, calibration, PostgresVectors(space.id, len(calibration.centre)))
            return Embedder(encoder, calibration, MemoryVectors(database, session, space.id, calibration.centre))
