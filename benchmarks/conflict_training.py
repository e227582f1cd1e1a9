"""Fit the conflict model's adapter and head to the labelled pairs, and write them. Needs the models extra.

python -m benchmarks.conflict_training [--to FILE]

The lower layers stay as they are, so their states are worked out once. It takes about seven minutes on one core.
"""

import argparse
import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]
from torch.nn.functional import binary_cross_entropy_with_logits, dropout
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from app.conflicts.detector.claims import claims_in
from app.conflicts.detector.deberta import LAYERS, REPOSITORY, Deberta, pooling
from app.conflicts.detector.figures import figures
from app.conflicts.detector.inference import WEIGHTS
from benchmarks.conflicts import VALIDATION, Pair, read_pairs

ADAPTED_LAYERS, RANK, EPOCHS, BATCH = 4, 3, 3, 16
# Not the query and the key, which also project the distances.
PARTS = ("attention.self.value_proj", "attention.output.dense", "intermediate.dense", "output.dense")
# Either of two such sentences may be filed first.
EITHER_WAY = ("amount", "date", "name", "negation", "opposite", "other-subject", "other-aspect", "agrees", "both-hold")


class Example(NamedTuple):
    states: torch.Tensor
    pooling: torch.Tensor
    figures: list[float]
    conflicts: bool


def examples(pairs: list[Pair]) -> Iterator[Example]:
    model = Deberta()
    for at in range(0, len(pairs), BATCH):
        some, texts = pairs[at : at + BATCH], []
        for place, pair in enumerate(some):
            swapped = pair.type in EITHER_WAY and place % 5 == 0
            texts.append((pair.new, pair.existing) if swapped else (pair.existing, pair.new))
        read = model.states(texts, layers=LAYERS - ADAPTED_LAYERS)
        for pair, (existing, new), (tokens, states) in zip(some, texts, read, strict=True):
            told, shares = figures(claims_in(existing), claims_in(new)), torch.tensor(pooling(tokens).T)
            yield Example(torch.tensor(states[-1]), shares, told, pair.label == "conflict")


class UpperLayers:
    def __init__(self) -> None:
        model: Any = AutoModel.from_pretrained(REPOSITORY, dtype=torch.float32)
        self._encoder = model.requires_grad_(False).eval().encoder
        self.adapter: dict[str, torch.Tensor] = {}
        for number, part in product(range(LAYERS - ADAPTED_LAYERS, LAYERS), PARTS):
            self._adapt(f"deberta.encoder.layer.{number}.{part}", self._encoder.layer[number].get_submodule(part))

    def _adapt(self, name: str, linear: torch.nn.Linear) -> None:
        down = (torch.randn(linear.in_features, RANK) / linear.in_features**0.5).requires_grad_()
        up = torch.zeros(RANK, linear.out_features, requires_grad=True)
        self.adapter |= {f"{name}.down": down, f"{name}.up": up}
        linear.register_forward_hook(lambda _, given, result: result + given[0] @ down @ up)

    def pooled(self, batch: list[Example]) -> torch.Tensor:
        states = pad_sequence([each.states for each in batch], batch_first=True)
        shares = pad_sequence([each.pooling for each in batch], batch_first=True)
        mask = self._encoder.get_attention_mask((shares.sum(-1) > 0).long())
        places = {
            "relative_pos": self._encoder.get_rel_pos(states),
            "rel_embeddings": self._encoder.get_rel_embedding(),
        }
        pooled = []
        for layer in self._encoder.layer[-ADAPTED_LAYERS:]:
            states = layer(states, mask, **places)[0]
            pooled.append(shares.mT @ states)
        return torch.stack(pooled, 1).flatten(1)


def batches(some: list[Example]) -> list[list[Example]]:
    """Of about one length each, so that little is padding."""
    ordered = sorted(some, key=lambda each: len(each.states) + 4 * random.random())
    cut = [ordered[at : at + BATCH] for at in range(0, len(ordered), BATCH)]
    return random.sample(cut, len(cut))


def fit(training: list[Example]) -> dict[str, torch.Tensor]:
    random.seed(0)
    torch.manual_seed(0)
    layers, sample = UpperLayers(), batches(training)[::3]
    with torch.no_grad():
        pooled = torch.cat([layers.pooled(batch) for batch in sample])
    mean, spread = pooled.mean(0), pooled.std(0) + 1e-3
    # Starting from a fitted head keeps the first steps from undoing what the model knows.
    labels = [each.conflicts for batch in sample for each in batch]
    start = LogisticRegression(C=0.0005).fit((pooled - mean) / spread, labels)
    head, bias = (torch.tensor(each[0]).float().requires_grad_() for each in (start.coef_, start.intercept_))
    told = torch.zeros(len(training[0].figures), requires_grad=True)
    groups = [(list(layers.adapter.values()), 2e-3), ([head], 5e-5), ([told, bias], 2e-2)]
    optimiser = torch.optim.AdamW([{"params": some, "lr": rate} for some, rate in groups])
    steps = [batch for _ in range(EPOCHS) for batch in batches(training)]
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 20, 1 - step / len(steps)))
    for batch in steps:
        odds = dropout((layers.pooled(batch) - mean) / spread, 0.2) @ head + bias
        odds = odds + torch.tensor([each.figures for each in batch]) @ told
        # Some labels are debatable, so none is taken as certain.
        wanted = torch.tensor([0.98 if each.conflicts else 0.02 for each in batch])
        optimiser.zero_grad()
        torch.autograd.backward(binary_cross_entropy_with_logits(odds, wanted))
        torch.nn.utils.clip_grad_norm_(layers.adapter.values(), 1)
        optimiser.step()
        schedule.step()
    head = (head / spread).half()
    adapter = {name: each.half() for name, each in layers.adapter.items()}
    return adapter | {"head": head, "figures": told, "bias": bias - head.float() @ mean}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--to", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    pairs = [pair for pair in read_pairs() if pair.split not in VALIDATION]
    weights: dict[str, Any] = {name: each.detach().numpy() for name, each in fit(list(examples(pairs))).items()}
    np.savez_compressed(options.to, **weights)


if __name__ == "__main__":
    main()
