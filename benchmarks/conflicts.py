"""Precision and recall of the conflict detector on model-labelled pairs, its false alarms on prose, and its time.

python -m benchmarks.conflicts [SET.tsv] [--model] [--split development] [--mistakes] [--guides] [--chars 2000000]

A set has the columns label (`conflict` or `fine`), existing and new, and may have split and type.
"""

import argparse
import csv
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from app.conflicts import jobs
from app.conflicts.detector.claims import Claim, claims_in
from app.conflicts.detector.comparing import SecondOpinion, compare
from app.conflicts.detector.inference import DEFAULT_MODEL, AdaptedModel, InferenceModel, load_inference_model
from app.conflicts.detector.rules import Clash
from app.conflicts.detector.shortlist import Embedding
from app.core.settings import Settings
from app.index.meaning.calibration import calibrate
from app.index.meaning.encoders import load_encoder

PAIRS = Path(__file__).parent / "sets" / "conflicts.tsv"
GUIDES = Path(__file__).parents[1] / "docs" / "guides"
# The splits that the weights are not fitted to.
VALIDATION = ("development", "chatty", "deeds")
PRECISION, RECALL = 0.92, 0.8


@dataclass(frozen=True)
class Pair:
    split: str
    label: str
    type: str
    existing: str
    new: str


@dataclass(frozen=True)
class Score:
    found: int
    false_alarms: list[Pair]
    misses: list[Pair]

    @property
    def precision(self) -> float:
        return self.found / (self.found + len(self.false_alarms) or 1)

    @property
    def recall(self) -> float:
        return self.found / (self.found + len(self.misses) or 1)


class DefaultJudge:
    """As in a background check, with the default embedding model."""

    questions, most_embedded = jobs.QUESTIONS, jobs.MOST_EMBEDDED

    def __init__(self, model: InferenceModel) -> None:
        encoder = load_encoder(Settings.model_fields["embedding_model"].default)
        self._embedding, self._model = Embedding(encoder, calibrate(encoder)), model

    def embedding(self) -> Embedding:
        return self._embedding

    def margins(self, questions: Sequence[tuple[Sequence[Claim], Sequence[Claim]]]) -> list[float]:
        return self._model.margins(questions)


def read_pairs(path: Path = PAIRS) -> list[Pair]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [
            Pair(row.get("split", "all"), row["label"], row.get("type", ""), row["existing"], row["new"])
            for row in rows
        ]


def score(pairs: list[Pair], judge: SecondOpinion | None = None) -> Score:
    flagged = {pair for pair in pairs if compare(claims_in(pair.new), [claims_in(pair.existing)], judge)[0]}
    true = {pair for pair in pairs if pair.label == "conflict"}
    false_alarms, misses = ([pair for pair in pairs if pair in some] for some in (flagged - true, true - flagged))
    return Score(len(flagged & true), false_alarms, misses)


def alarms_among(texts: list[str], judge: SecondOpinion | None) -> list[Clash]:
    """Each text is checked against all the others."""
    read = [claims_in(text) for text in texts]
    checks = (compare(claims, read[:at] + read[at + 1 :], judge) for at, claims in enumerate(read))
    return [each for found in checks for clashes in found for each in clashes]


def long_text(pairs: list[Pair], chars: int, seed: int) -> str:
    """Sentences that are all different and draw on few words, which is the most work for the matcher."""
    chooser = random.Random(seed)
    lines = (f"{chooser.choice(pairs).new[:-1]} at site {chooser.randrange(10**6)}." for _ in range(chars // 30))
    return "\n".join(lines)[:chars]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", type=Path, default=PAIRS)
    parser.add_argument("--model", nargs="?", const=DEFAULT_MODEL, help="Add the inference model.")
    parser.add_argument("--weights", type=Path, help="Add the default model, with these weights.")
    parser.add_argument("--split", nargs="+", help="Score these splits. By default the validation ones, or else all.")
    parser.add_argument("--mistakes", action="store_true", help="List them, except for held-out pairs.")
    parser.add_argument("--guides", action="store_true", help="Instead, check Orbit's guides against each other.")
    parser.add_argument("--chars", type=int, default=0, help="Instead, time the rules on two texts of this length.")
    options = parser.parse_args()
    pairs = read_pairs(options.set)
    model = AdaptedModel(options.weights) if options.weights else options.model and load_inference_model(options.model)
    judge = DefaultJudge(model) if model else None
    if options.guides:
        guides = [path.read_text() for path in sorted(GUIDES.glob("*.md"))]
        alarms = alarms_among(guides, judge)
        print(f"{len(guides)} guides: {len(alarms)} alarms")
        for each in alarms if options.mistakes else ():
            print(f"  {each.existing.sentence} | {each.new.sentence}")
    elif options.chars:
        existing, new = (long_text(pairs, options.chars, seed) for seed in (1, 2))
        began = time.process_time()
        compare(claims_in(new), [claims_in(existing)], None)
        print(f"{options.chars:,} characters against as many: {time.process_time() - began:.1f} s of CPU")
    else:
        splits = options.split or VALIDATION
        chosen = [pair for pair in pairs if pair.split in splits]
        report(
            chosen if chosen or options.split else pairs, judge, options.mistakes and "held-out" not in options.set.name
        )


def report(pairs: list[Pair], judge: SecondOpinion | None, lists_mistakes: bool) -> None:
    result = score(pairs, judge)
    met = result.precision >= PRECISION and result.recall >= RECALL
    figures = f"precision {result.precision:.3f}  recall {result.recall:.3f}"
    print(f"{len(pairs)} pairs  {figures}  target {'met' if met else 'MISSED'}")
    for pair in result.false_alarms + result.misses if lists_mistakes else ():
        print(f"  {'missed' if pair.label == 'conflict' else 'false alarm'}: {pair.existing} | {pair.new}")


if __name__ == "__main__":
    main()
