"""Fit the conflict detector's two regressions to the training split, and write their weights. Needs the models extra.

python -m benchmarks.conflict_training
"""

import json

from sklearn.feature_extraction import DictVectorizer  # type: ignore[import-untyped]
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]

from app.conflicts.detector.claims import claims_in
from app.conflicts.detector.features import features
from app.conflicts.detector.inference import DEFAULT_MODEL, WEIGHTS, InferenceModel, suspicion
from app.conflicts.detector.rules import Clash
from benchmarks.conflicts import Pair, read_pairs


def closest_claims(pair: Pair) -> Clash | None:
    suspected = filter(
        None, (suspicion(one, other) for one in claims_in(pair.existing) for other in claims_in(pair.new))
    )
    return max(suspected, key=lambda each: len(each.existing.terms.keys() & each.new.terms.keys()), default=None)


def fitted(rows: list[dict[str, float]], labels: list[bool]) -> dict[str, float]:
    columns = DictVectorizer()
    regression = LogisticRegression(max_iter=1000).fit(columns.fit_transform(rows), labels)
    weights = zip(["bias", *columns.feature_names_], [*regression.intercept_, *regression.coef_[0]], strict=True)
    return {name: round(float(weight), 3) for name, weight in weights}


def main() -> None:
    training = (pair for pair in read_pairs() if pair.split == "training")
    examples = [(claims, pair.label == "conflict") for pair in training if (claims := closest_claims(pair))]
    model, labels = InferenceModel(DEFAULT_MODEL), [label for _, label in examples]
    stages = {
        "without the model": fitted([features(each.existing, each.new) for each, _ in examples], labels),
        "with the model": fitted([model.evidence(each) for each, _ in examples], labels),
    }
    WEIGHTS.write_text(json.dumps(stages, indent=1) + "\n")


if __name__ == "__main__":
    main()
