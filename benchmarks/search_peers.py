"""Times Chroma and mem0 in this process for `search_speed`, with Orbit's model, entries and queries.

It is a program of its own so that it can run in another environment, which has Orbit and the two packages.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import numpy as np

from app.index.arrays import Array
from app.index.meaning.encoders import Encoder, load_encoder

Search = Callable[[str], object]

_WARM_UP = 20


def times_ms(search: Search, queries: list[str]) -> list[float]:
    times = []
    for query in queries[-_WARM_UP:] + queries:
        began = time.perf_counter()
        search(query)
        times.append(time.perf_counter() - began)
    return [1000 * each for each in times[-len(queries) :]]


def median_ms(search: Search, queries: list[str]) -> float:
    return median(times_ms(search, queries))


def chroma(folder: Path, encoder: Encoder, texts: list[str], vectors: Array) -> Search:
    import chromadb

    client = chromadb.PersistentClient(folder / "chroma", chromadb.Settings(anonymized_telemetry=False))
    collection = client.create_collection("entries", embedding_function=None, metadata={"hnsw:space": "cosine"})
    collection.add([str(number) for number in range(len(texts))], vectors, documents=texts)
    return lambda query: collection.query([encoder.encode_query(query)], n_results=10)


def mem0(folder: Path, encoder: Encoder, texts: list[str], vectors: Array) -> Search:
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder / "mem0")}
    from mem0 import Memory

    store = {"provider": "qdrant", "config": {"path": str(folder / "qdrant"), "embedding_model_dims": vectors.shape[1]}}
    # It builds clients for a language model and an embedder. With `infer=False` and the swap below, neither is called.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    memory = Memory.from_config({"vector_store": store, "llm": unused, "embedder": unused})
    known = dict(zip(texts, vectors, strict=True))
    memory.embedding_model = SimpleNamespace(
        embed=lambda text, _action=None: (known[text] if text in known else encoder.encode_query(text)).tolist()
    )
    for text in texts:
        memory.add(text, user_id="owner", infer=False)
    return lambda query: memory.search(query, top_k=10, filters={"user_id": "owner"})


def main() -> None:
    folder, encoder = Path(sys.argv[1]), load_encoder(sys.argv[2])
    given, vectors = json.loads((folder / "data.json").read_text()), np.load(folder / "vectors.npy")
    peers = {"Chroma": chroma, "mem0": mem0}
    times = {
        name: median_ms(peer(folder, encoder, given["texts"], vectors), given["queries"])
        for name, peer in peers.items()
    }
    (folder / "times.json").write_text(json.dumps(times))


if __name__ == "__main__":
    main()
