"""Turning the text of a search into what the index is asked."""

from dataclasses import dataclass, field

import numpy as np

from app.core.runtime import Runtime
from app.index.arrays import Array
from app.index.keywords.mirror import Mirror
from app.index.keywords.wording import Wording, parse
from app.index.meaning.loaded_models import Meaning
from app.index.schemas import Timing

# A model that is already on disk loads within this time of a start, and is worth waiting for.
_PATIENCE_SECONDS = 2
_NEWEST = "*"
_OTHER_SCRIPT = "Searched by keyword only: the embedding model reads only Latin script."


@dataclass(frozen=True)
class Query:
    text: str
    wording: Wording
    vector: Array | None = field(default=None, repr=False)
    keyword_only_reason: str | None = None
    timing: Timing | None = None
    # Whether to leave out what has only a stray word in common with it.
    only_relevant: bool = False
    # Whether the hits are wanted in the order of their dates, however well each matches.
    newest_first: bool = False

    @property
    def lists_newest(self) -> bool:
        return self.text == _NEWEST


class LiveIndex:
    """What a search uses of a running Orbit. Get it with `runtime.component(LiveIndex)`."""

    def __init__(self, runtime: Runtime) -> None:
        self.mirror, self.meaning = runtime.component(Mirror), runtime.component(Meaning)
        self.database = runtime.database


def prepare(runtime: Runtime, text: str) -> Query:
    """Parse and embed. Call it outside any transaction."""
    text, meaning = text.strip(), runtime.component(Meaning)
    if text == _NEWEST or not meaning.embedder:
        return Query(text, parse(text))
    if not (embedder := meaning.embedder.within(_PATIENCE_SECONDS)):
        problem = meaning.embedder.problem
        state = f"is unavailable ({problem})" if problem else "is still loading"
        return Query(text, parse(text), None, f"Searched by keyword only: the embedding model {state}.")
    runtime.traffic.note_a_call()
    if not (encoder := embedder.encoder).reads(text):
        # A number or a code has no meaning that could be missed.
        return Query(text, parse(text), None, _OTHER_SCRIPT if any(map(str.isalpha, text)) else None)
    return Query(text, parse(text, encoder.knows), encoder.encode_query(text))


def embed(runtime: Runtime, texts: list[str]) -> Array | None:
    """A vector of length 1 for each text, or None while there is no model. Call it outside any transaction."""
    loading = runtime.component(Meaning).embedder
    if not (embedder := loading and loading.within(_PATIENCE_SECONDS)):
        return None
    return embedder.encoder.encode_passages(texts) if texts else np.zeros((0, len(embedder.calibration.centre)))
