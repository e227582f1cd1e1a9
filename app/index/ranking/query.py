"""Turning the text of a search into what the index is asked."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from app.core.runtime import Runtime
from app.index.arrays import Array
from app.index.keywords.mirror import Mirror
from app.index.keywords.wording import Wording, parse
from app.index.meaning.loaded_models import Embedder, Meaning
from app.index.schemas import Timing
from app.index.text.languages import is_english

# A model that is already on disk loads within this time of a start, and is worth waiting for.
_PATIENCE_SECONDS = 2
_NEWEST = "*"
_MOST_JUDGES = 4
_OTHER_SCRIPT = "Searched by keyword only: the embedding model reads only Latin script."


@dataclass(frozen=True)
class Query:
    text: str
    wording: Wording
    # From each model that reads the query, the chosen model last.
    vectors: tuple[tuple[Embedder, Array], ...] = field(default=(), repr=False)
    keyword_only_reason: str | None = None
    timing: Timing | None = None
    # Whether to leave out what has only a stray word in common with it.
    only_relevant: bool = False
    # Whether the hits are wanted in the order of their dates, however well each matches.
    newest_first: bool = False
    # Whether a better order of the first few hits is worth the time that a reranker takes.
    reranked: bool = False
    # How many calls the server had had when the search began.
    calls_before: int = 0

    @property
    def lists_newest(self) -> bool:
        return self.text == _NEWEST

    @cached_property
    def in_english(self) -> bool:
        return is_english(self.text)

    @property
    def is_understood(self) -> bool:
        """Whether it is in a language that the embedding model knows well."""
        return bool(self.vectors) and (self.vectors[-1][0].encoder.multilingual or self.in_english)


class LiveIndex:
    """What a search uses of a running Orbit. Get it with `runtime.component(LiveIndex)`."""

    def __init__(self, runtime: Runtime) -> None:
        self.mirror, self.meaning = runtime.component(Mirror), runtime.component(Meaning)
        self.database, self.traffic = runtime.database, runtime.traffic
        cores = os.cpu_count() or 1
        # Half of the cores stay free for other calls.
        self.reranking_turns = threading.Semaphore(max(cores // 2, 1))
        self.judges = ThreadPoolExecutor(min(cores, _MOST_JUDGES), "orbit-rerank")

    def close(self) -> None:
        self.judges.shutdown()


def prepare(runtime: Runtime, text: str) -> Query:
    """Parse and embed. Call it outside any transaction."""
    runtime.traffic.note_a_call()
    calls = runtime.traffic.calls
    return replace(_prepared(runtime.component(Meaning), text.strip()), calls_before=calls)


def _prepared(meaning: Meaning, text: str) -> Query:
    if text == _NEWEST or not meaning.embedder:
        return Query(text, parse(text))
    if not (embedders := meaning.embedders(_PATIENCE_SECONDS)):
        problem = meaning.embedder.problem
        state = f"is unavailable ({problem})" if problem else "is still loading"
        return Query(text, parse(text), (), f"Searched by keyword only: the embedding model {state}.")
    if not (reading := [each for each in embedders if each.encoder.reads(text)]):
        # A number or a code has no meaning that could be missed.
        return Query(text, parse(text), (), _OTHER_SCRIPT if any(map(str.isalpha, text)) else None)
    vectors = tuple((each, each.encoder.encode_query(text)) for each in reading)
    return Query(text, parse(text, reading[-1].encoder.knows), vectors)


def embed(runtime: Runtime, texts: list[str]) -> Array | None:
    """A vector of length 1 for each text, or None while there is no model. Call it outside any transaction."""
    if not (embedder := runtime.component(Meaning).usable(_PATIENCE_SECONDS)):
        return None
    return embedder.encoder.encode_passages(texts) if texts else np.zeros((0, len(embedder.calibration.centre)))
