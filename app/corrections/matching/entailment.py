"""Asking the inference model whether a passage states the old fact, or only has its value and some of its words.

Its own three answers are of little use here: a repeat seldom entails the whole fact. Its upper layers do tell whether
the two speak of the same thing, so a linear judge reads those. `python -m benchmarks.correction_weights` fits it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from app.corrections.matching.claims import Claim
from app.corrections.matching.tokens import Token, clause_of
from app.corrections.matching.weighing import Candidate
from app.index.arrays import Array

JUDGE_FILE = Path(__file__).with_name("judge.npz")
LAYERS = slice(6, 11)

# A passage, and the fact.
Question = tuple[str, str]
# For each question and layer: the state of the first token, and the mean states of the passage and of the fact.
Inference = Callable[[Sequence[Question]], Array]

# The model reads 128 tokens, and is slower the more it reads.
_AROUND_THE_VALUE, _MOST_OF_A_FRAME, _SHORT = 130, 100, 90
_OPEN_A_CONDITION = frozenset("if when once after before for on in at from unless above over below under".split())


def margins(infer: Inference, candidates: Sequence[Candidate]) -> list[float]:
    """About 1 for a repeat and -1 for a chance mention. Above 0, it is marked."""
    states, names, of_signs, start = _judge()
    read = infer([question(each) for each in candidates])[:, LAYERS].reshape(len(candidates), -1)
    signs = np.array([[each.evidence.get(name, 0) for name in names] for each in candidates], float)
    return [float(each) for each in read @ states + signs @ of_signs + start]


@cache
def _judge() -> tuple[Array, list[str], Array, float]:
    with np.load(JUDGE_FILE) as stored:
        return stored["states"], stored["names"].tolist(), stored["signs"], float(stored["start"])


def question(candidate: Candidate) -> Question:
    mention, claim = candidate.mention, candidate.claim
    passage, found, title = mention.passage, mention.found, mention.text.title
    said, at = passage.text, found.start if found else 0
    if found:
        said = said[:at] + _levelled(claim.value, found) + said[found.end :]
    names, cells = passage.columns.split(" | "), said.split(" | ")
    if passage.columns and len(names) == len(cells):
        labelled = [f"{name}: {cell}" if cell.strip(" |") else "" for name, cell in zip(names, cells, strict=True)]
        at = sum(len(each) + 2 for each in labelled[: said.count(" | ", 0, at)] if each)
        said = ", ".join(filter(None, labelled))
    parts = (
        "" if title == passage.text else title[:80],
        "" if passage.heading in (passage.before, passage.text) else passage.heading[:60],
        passage.before[-120:],
        _around(said, at),
        "" if passage.columns or (title and len(said) > _SHORT) else mention.after[:_MOST_OF_A_FRAME],
    )
    framed = " ".join(each if each[-1] in ".!?:" else f"{each}." for each in parts if each)
    return framed.replace("_", " "), _fact(claim)


def _fact(claim: Claim) -> str:
    """Without the clauses after the value's own, which a repeat has no reason to repeat."""
    sentence = claim.tokens[0].sentence
    if not claim.value:
        return _around(sentence, 0)
    last = clause_of(claim.tokens, claim.value[-1])[-1]
    kept = [each for each in claim.tokens if each.end <= last.end and each.is_telling and each not in claim.value]
    if last is not claim.tokens[-1] and len(kept) >= 2 and claim.tokens[0].text.lower() not in _OPEN_A_CONDITION:
        sentence = f"{sentence[: last.end]}."
    return _around(sentence, claim.value[0].start)


def _levelled(value: list[Token], found: Token) -> str:
    """As the fact spells it, since the model does not know that a fortnight is 14 days. No unit is made up or lost."""
    wanted = value[0]
    if len(value) > 1 or not wanted.is_value or found.kind != wanted.kind or found.kind == "code":
        return found.text
    if found.kind == "amount" and found.unit and not wanted.unit:
        return found.text
    is_bare = found.kind == "amount" and wanted.unit and not found.unit and found.key == wanted.key
    return found.key if is_bare else wanted.text


def _around(sentence: str, at: int) -> str:
    start = max(min(at - _AROUND_THE_VALUE, len(sentence) - 2 * _AROUND_THE_VALUE), 0)
    return sentence[start : start + 2 * _AROUND_THE_VALUE]
