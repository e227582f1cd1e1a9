"""A program that builds one graph in its working folder: `python -m … WEIGHTS TOKENIZER < recipe.json`.

Building takes several times the memory that the graph does, and a process that ends gives all of it back.
"""

import json
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors.numpy import load_file

from app.index.arrays import Array
from app.index.meaning.networks.architectures import output_of
from app.index.meaning.networks.graph import Graph
from app.index.meaning.networks.network import GRAPH, WORDS, Built, read_tokenizer
from app.index.meaning.networks.recipe import Recipe
from app.index.meaning.networks.words import write_words

_PREFIX = re.compile(r"^(bert|roberta|model)\.")
_SAMPLES = (
    ("When is the rent due?", "The rent of $1,450 is due on 3 March, and the landlord wants it by bank transfer."),
    ("backup failed", "# Nightly job\n- pg_dump exited with code 1 (disk full)\n- Retried at 02:15; see INC-2041."),
    ("Glaciers are not retreating.", "Surveys since 1950 show that the ice has thinned by 12% in each decade."),
    ("Wo ist der Schlüssel?", "ok thx, la clé est sous le pot. Ключ под горшком. 钥匙在花盆下面。"),
)


def build(recipe: Recipe, source: Path, tokenizer: Path) -> None:
    # numpy knows bfloat16 because onnx has imported ml_dtypes.
    weights = {_PREFIX.sub("", name): each.astype(np.float32) for name, each in load_file(source).items()}
    table = weights.get("embeddings.word_embeddings.weight", weights.get("embeddings.tok_embeddings.weight"))
    write_words(np.asarray(table), Path(WORDS))
    graph = Graph(_peaks(recipe, weights, tokenizer))
    graph.save([output_of(graph, recipe, weights)], Path(GRAPH))


def _peaks(recipe: Recipe, weights: dict[str, Array], tokenizer_file: Path) -> list[Array]:
    """How large each channel gets, going into each layer of the exact model."""
    tokenizer = read_tokenizer(tokenizer_file, recipe.max_tokens)
    encoded = [tokenizer.encode(*(pair if recipe.head == "labels" else [" ".join(pair)])) for pair in _SAMPLES]
    output_of(graph := Graph(), recipe, weights)
    with TemporaryDirectory(dir=".") as folder:
        graph.save(list(graph.linear_inputs), file := Path(folder, "exact.onnx"))
        exact = Built(recipe, file, Path(WORDS))
        runs = [exact.run(each) for each in encoded]
    return [np.abs(np.concatenate(values, axis=1)).max(axis=(0, 1)) for values in zip(*runs, strict=True)]


if __name__ == "__main__":
    build(Recipe(**json.load(sys.stdin)), *map(Path, sys.argv[1:]))
