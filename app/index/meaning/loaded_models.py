"""The models of a running Orbit, each loading from the moment it is first asked for."""

import math
import threading
from dataclasses import dataclass

from app.core.background.jobs import surviving
from app.core.runtime import Runtime
from app.index.meaning import spaces
from app.index.meaning.calibration import Calibration, calibrate
from app.index.meaning.encoders import Encoder, chosen_model, load_encoder
from app.index.meaning.loading import CannotLoad, Loading
from app.index.meaning.memory_vectors import MemoryVectors
from app.index.meaning.postgres_vectors import PostgresVectors
from app.index.meaning.rerankers import Reranker, chosen_reranker, load_reranker
from app.index.meaning.vectors import VectorStore
from app.index.memory import release_freed_memory

_WATCH_SECONDS = 30


@dataclass(frozen=True)
class Embedder:
    encoder: Encoder
    calibration: Calibration
    space: int
    store: VectorStore


class Meaning:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._encoders: dict[str, Encoder] = {}
        self.model = model = chosen_model(runtime.settings)
        # After a change of model, the one before it. It searches the documents that still have its vectors.
        self.former: Loading[Embedder] | None = None
        self._watcher: threading.Thread | None = None
        with runtime.database.read() as session:
            former = model and spaces.former_space(session, model)
        self.embedder = Loading(runtime, f"the embedding model {model}", lambda: self._load(model)) if model else None
        if former:
            self.former = Loading(runtime, f"the former model {former.model}", lambda: self._load(former.model))
            self._watcher = threading.Thread(target=self._watch, args=[former.id], name="orbit-model", daemon=True)
            self._watcher.start()
        self.reranker_model = name = chosen_reranker(runtime.settings)
        self.reranker = Loading(runtime, f"the reranker {name}", lambda: self._load_reranker(name)) if name else None

    def embedders(self, seconds: float = 0) -> list[Embedder]:
        """Those that have loaded within that time of the start, the chosen one last."""
        loaded = (loading.within(seconds) for loading in (self.former, self.embedder) if loading)
        return list({each.space: each for each in loaded if each}.values())

    def usable(self, seconds: float) -> Embedder | None:
        """The chosen model or, while that cannot be had, the former one."""
        chosen = self.embedder and self.embedder.within(seconds)
        return chosen or next(iter(self.embedders(seconds)), None)

    def close(self) -> None:
        for loading in (self.embedder, self.former, self.reranker):
            if loading:
                loading.close()
        if self._watcher:
            self._watcher.join()

    def _watch(self, space: int) -> None:
        while self.former and not self._runtime.stopping.wait(_WATCH_SECONDS):
            with surviving("Letting the former embedding model go"):
                self._retire_former(space)

    def _retire_former(self, space: int) -> None:
        if not (self.former and self.embedder and (chosen := self.embedder.loaded)):
            return
        # The two names may stand for the same weights.
        if chosen.space != space:
            with self._runtime.database.read() as session:
                if spaces.has_vectors(session, space):
                    return
            if self._runtime.settings.run_jobs:
                self._runtime.write(spaces.drop, space)
        self.former.abandon()
        self.former = None
        release_freed_memory()

    def _load(self, model: str) -> Embedder:
        database, settings = self._runtime.database, self._runtime.settings
        encoder = self._encoders[model] = self._encoders.get(model) or load_encoder(model)
        calibration = calibrate(encoder)
        if self._runtime.stopping.is_set():
            raise CannotLoad("Orbit is stopping")
        # Only a process that embeds may change the model, or it would drop vectors that nothing replaces.
        if settings.run_jobs and model == self.model:
            with database.write() as session:
                spaces.adopt(session, model, calibration.fingerprint)
        with database.read() as session:
            if not (space := spaces.find_space(session, calibration.fingerprint)):
                raise CannotLoad("no worker has started with this model yet")
            store: VectorStore = (
                PostgresVectors(space.id, len(calibration.centre))
                if session.is_postgres
                else MemoryVectors(database, session, space.id, calibration.centre)
            )
        # It was kept only to spare the next attempt the loading.
        del self._encoders[model]
        return Embedder(encoder, calibration, space.id, store)

    def _load_reranker(self, name: str) -> Reranker:
        # Search by meaning matters more, so it has the processor and the network first.
        if self.embedder:
            self.embedder.within(math.inf)
        if self._runtime.stopping.is_set():
            raise CannotLoad("Orbit is stopping")
        return load_reranker(name)
