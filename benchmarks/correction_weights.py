"""Fits the weights that tell a repeat of a corrected value from a chance mention, on the four tuning sets.

python -m benchmarks.correction_weights

Run it after changing a sign. It prints how each set fares with weights that were fitted on the other three.
"""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from app.conflicts.detector.deberta import Deberta
from app.core.settings import Settings
from app.corrections.matching.changes import changes_between
from app.corrections.matching.closeness import Closeness
from app.corrections.matching.entailment import Inference, entailment_signs
from app.corrections.matching.mentions import Text
from app.corrections.matching.repeats import Sought
from app.corrections.matching.weighing import WEIGHTS_FILE, is_on_topic
from app.index.arrays import Array
from app.index.meaning.calibration import calibrate
from app.index.meaning.encoders import load_encoder

_SETS = ("tuning", "studied", "reworded", "lookalikes")
_STEPS, _SHRINKAGE = 15, 4
# A wrong mark is worse than a missed one, so even odds are not enough.
_CAUTION = {"by words": 0.7, "by meaning": 1.5, "by inference": 1.6}


@dataclass(frozen=True)
class Example:
    set_name: str
    case: int
    item: int
    repeats: bool
    # For each way of weighing. They are empty for what is marked without it.
    signs: dict[str, dict[str, float]]


def text_of(item: dict[str, Any], case: dict[str, Any]) -> Text:
    body = item["text"]
    if item["kind"] == "table":
        body = "\n".join(" | ".join(row) + " |" for row in csv.reader(io.StringIO(body.strip())))
    title = "" if item["kind"] == "decision" else item.get("title") or ""
    return Text(title, body, item["project"], case["project"] in (None, item["project"]))


def examples_in(name: str, labelled: dict[str, Any], closeness: Closeness, infer: Inference) -> Iterator[Example]:
    items = [*labelled["background"], *(item for case in labelled["corrections"] for item in case["items"])]
    for number, case in enumerate(labelled["corrections"]):
        for sought in (Sought(each) for each in changes_between(case["before"], case["after"]) if each.is_sought):
            for position, item in enumerate(items):
                text = text_of(item, case)
                is_in_reach = text.is_at_home or case["kind"] != "decision"
                for each in sought.candidates(text, off_topic=True) if is_in_reach else ():
                    signs = dict.fromkeys(_CAUTION, each.signs)
                    if each.signs and (found := each.mention.found):
                        signs["by meaning"] = each.signs | closeness.signs(each.claim, each.mention, found)
                        inferred = entailment_signs(infer, each.claim, each.mention, found)
                        signs["by inference"] = signs["by meaning"] | inferred
                    repeats = item in case["items"] and item["repeats_old_value"]
                    yield Example(name, number, position, repeats, signs)


def fit(signs: Array, repeats: Array) -> Array:
    """Logistic regression by Newton's method. The first column is all ones."""
    penalty, weights = np.diag(_SHRINKAGE * signs.var(axis=0) + 1e-3), np.zeros(signs.shape[1])
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * chance * (1 - chance)) @ signs + penalty
        weights -= np.linalg.solve(curvature, signs.T @ (chance - repeats) + penalty @ weights)
    return weights


def weigh(way: str, examples: list[Example], repeating: dict[str, int]) -> dict[str, float]:
    names = max((list(each.signs[way]) for each in examples), key=len)
    weighed = [each for each in examples if len(each.signs[way]) == len(names)]
    table = np.array([[1, *each.signs[way].values()] for each in weighed], float)
    repeats, sets = np.array([each.repeats for each in weighed]), np.array([each.set_name for each in weighed])
    for name in _SETS:
        odds = table @ fit(table[sets != name], repeats[sets != name]) - _CAUTION[way]
        marked = [each for each, its in zip(weighed, odds, strict=True) if its > 0 and is_on_topic(each.signs[way])]
        marked += [each for each in examples if not each.signs[way]]
        marks = {(each.case, each.item): each.repeats for each in marked if each.set_name == name}
        right = sum(marks.values())
        print(f"{name}, {way}: marked {right} of {repeating[name]}; {len(marks) - right} of {len(marks)} marks wrong")
    weights = fit(table, repeats)
    weights[0] -= _CAUTION[way]
    return dict(zip(["start", *names], weights.round(2).tolist(), strict=True))


def main() -> None:
    encoder = load_encoder(Settings.model_fields["embedding_model"].default)
    closeness, infer = Closeness(encoder, calibrate(encoder)), Deberta().odds
    examples, repeating = list[Example](), dict[str, int]()
    for name in _SETS:
        labelled = json.loads(Path(__file__).with_name("sets").joinpath(f"corrections-{name}.json").read_text())
        examples += examples_in(name, labelled, closeness, infer)
        repeating[name] = sum(item["repeats_old_value"] for case in labelled["corrections"] for item in case["items"])
    weights = {way: weigh(way, examples, repeating) for way in _CAUTION}
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
