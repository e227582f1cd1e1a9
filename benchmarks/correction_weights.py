"""Fits the weights that tell a repeat of a corrected value from a chance mention, on the three tuning sets.

python -m benchmarks.correction_weights

Run it after changing a sign. It prints how each correction fares with weights that were fitted without it.
"""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from app.core.settings import Settings
from app.corrections.matching.changes import changes_between
from app.corrections.matching.closeness import Closeness
from app.corrections.matching.mentions import Text
from app.corrections.matching.repeats import Sought
from app.corrections.matching.weighing import WEIGHTS_FILE, is_on_topic
from app.index.arrays import Array
from app.index.meaning.calibration import calibrate
from app.index.meaning.encoders import load_encoder

_SETS = ("tuning", "studied", "reworded")
_FOLDS, _STEPS, _SHRINKAGE = 10, 15, 3
# A wrong mark is worse than a missed one, so even odds are not enough.
_CAUTION = 0.7


@dataclass(frozen=True)
class Example:
    case: int
    item: int
    repeats: bool
    # Both are empty for what is marked without weighing.
    by_words: dict[str, float]
    by_meaning: dict[str, float]


def text_of(item: dict[str, Any], case: dict[str, Any]) -> Text:
    body = item["text"]
    if item["kind"] == "table":
        body = "\n".join(" | ".join(row) + " |" for row in csv.reader(io.StringIO(body.strip())))
    title = "" if item["kind"] == "decision" else item.get("title") or ""
    return Text(title, body, item["project"], case["project"] in (None, item["project"]))


def examples_in(labelled: dict[str, Any], first: int, closeness: Closeness) -> Iterator[Example]:
    items = [*labelled["background"], *(item for case in labelled["corrections"] for item in case["items"])]
    for number, case in enumerate(labelled["corrections"], first):
        for sought in (Sought(each) for each in changes_between(case["before"], case["after"]) if each.is_sought):
            for position, item in enumerate(items):
                text = text_of(item, case)
                is_in_reach = text.is_at_home or case["kind"] != "decision"
                for each in sought.candidates(text, off_topic=True) if is_in_reach else ():
                    found = each.mention.found
                    close = closeness.signs(each.claim, each.mention, found) if found and each.signs else {}
                    repeats = item in case["items"] and item["repeats_old_value"]
                    yield Example(number, position, repeats, each.signs, each.signs | close)


def fit(signs: Array, repeats: Array) -> Array:
    """Logistic regression by Newton's method. The first column is all ones."""
    penalty, weights = np.diag(_SHRINKAGE * signs.var(axis=0) + 1e-3), np.zeros(signs.shape[1])
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * chance * (1 - chance)) @ signs + penalty
        weights -= np.linalg.solve(curvature, signs.T @ (chance - repeats) + penalty @ weights)
    weights[0] -= _CAUTION
    return weights


def weigh(examples: list[tuple[Example, dict[str, float]]], repeating: int) -> dict[str, float]:
    weighed = [(example, signs) for example, signs in examples if signs]
    table = np.array([[1, *signs.values()] for _, signs in weighed], float)
    repeats, folds = np.array([(each.repeats, each.case % _FOLDS) for each, _ in weighed]).T
    without = [fit(table[folds != fold], repeats[folds != fold]) for fold in range(_FOLDS)]
    marked = [
        each
        for (each, signs), row, fold in zip(weighed, table, folds, strict=True)
        if row @ without[fold] > 0 and is_on_topic(signs)
    ]
    marks = {(each.case, each.item): each.repeats for each in [*marked, *(e for e, signs in examples if not signs)]}
    right = sum(marks.values())
    print(f"marked {right} of {repeating}; {len(marks) - right} of {len(marks)} marks wrong")
    return dict(zip(["start", *weighed[0][1]], fit(table, repeats).round(2).tolist(), strict=True))


def main() -> None:
    encoder = load_encoder(Settings.model_fields["embedding_model"].default)
    closeness, examples, cases = Closeness(encoder, calibrate(encoder)), list[Example](), list[dict[str, Any]]()
    for name in _SETS:
        labelled = json.loads(Path(__file__).with_name("sets").joinpath(f"corrections-{name}.json").read_text())
        examples += examples_in(labelled, len(cases), closeness)
        cases += labelled["corrections"]
    repeating = sum(item["repeats_old_value"] for case in cases for item in case["items"])
    weights = {}
    for way, its_examples in (
        ("by words", [(each, each.by_words) for each in examples]),
        ("by meaning", [(each, each.by_meaning) for each in examples]),
    ):
        print(f"{way.capitalize()}: ", end="")
        weights[way] = weigh(its_examples, repeating)
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
