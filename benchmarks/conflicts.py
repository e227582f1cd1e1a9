"""Precision and recall of the conflict detector on model-labelled pairs, and its time on a long text.

python -m benchmarks.conflicts [--model] [--mistakes] [--held-out] [--chars 2000000]
"""

import argparse
import csv
import random
import time
from dataclasses import dataclass
from pathlib import Path

from app.conflicts.detector.claims import claims_in
from app.conflicts.detector.inference import DEFAULT_MODEL, InferenceModel
from app.conflicts.detector.matching import Matcher, SecondOpinion

PAIRS = Path(__file__).parent / "sets" / "conflicts.tsv"
# For a final score only. No test reads it, and its mistakes are never listed.
HELD_OUT = PAIRS.with_name("conflicts-held-out.tsv")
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
        return self.found / (self.found + len(self.misses))


class Unhurried(InferenceModel):
    """Never runs out of questions."""

    questions = 1


def read_pairs(path: Path = PAIRS) -> list[Pair]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Pair(**{"split": "held-out"} | row) for row in rows]


def score(pairs: list[Pair], judge: SecondOpinion | None = None) -> Score:
    flagged = {pair for pair in pairs if any(Matcher(claims_in(pair.new), judge).clashes(claims_in(pair.existing)))}
    true = {pair for pair in pairs if pair.label == "conflict"}
    false_alarms, misses = ([pair for pair in pairs if pair in some] for some in (flagged - true, true - flagged))
    return Score(len(flagged & true), false_alarms, misses)


def long_text(pairs: list[Pair], chars: int, seed: int) -> str:
    """Sentences that are all different and draw on few words, which is the most work for the matcher."""
    chooser = random.Random(seed)
    lines = (f"{chooser.choice(pairs).new[:-1]} at site {chooser.randrange(10**6)}." for _ in range(chars // 30))
    return "\n".join(lines)[:chars]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", nargs="?", const=DEFAULT_MODEL, help="Add the inference model.")
    parser.add_argument("--split", help="Score only this split.")
    parser.add_argument("--mistakes", action="store_true", help="List them, except for the held-out pairs.")
    parser.add_argument("--held-out", action="store_true", help="Score the held-out pairs instead.")
    parser.add_argument("--chars", type=int, default=0, help="Also time two texts of this length against each other.")
    options = parser.parse_args()
    pairs = read_pairs(HELD_OUT if options.held_out else PAIRS)
    judge = Unhurried(options.model) if options.model else None
    for split in [options.split] if options.split else sorted({pair.split for pair in pairs}, reverse=True):
        chosen = [pair for pair in pairs if pair.split == split]
        result = score(chosen, judge)
        met = result.precision >= PRECISION and result.recall >= RECALL
        figures = f"precision {result.precision:.3f}  recall {result.recall:.3f}"
        print(f"{split:9} {len(chosen)} pairs  {figures}  target {'met' if met else 'MISSED'}")
        if options.mistakes and not options.held_out:
            for pair in result.false_alarms + result.misses:
                print(f"  {'missed' if pair.label == 'conflict' else 'false alarm'}: {pair.existing} | {pair.new}")
    if options.chars:
        existing, new = (long_text(pairs, options.chars, seed) for seed in (1, 2))
        began = time.process_time()
        matcher = Matcher(claims_in(new))
        read = time.process_time() - began
        list(matcher.clashes(claims_in(existing)))
        whole = time.process_time() - began
        print(f"{options.chars:,} characters: {read:.1f} s of CPU to read, {whole:.1f} s against another as long")


if __name__ == "__main__":
    main()
