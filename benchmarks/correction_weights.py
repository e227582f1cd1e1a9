"""Fits what tells a repeat of a corrected value from a chance mention: the judge, and the weights used without it.

python -m benchmarks.correction_weights [--cache FILE]

Run it after changing a sign, an example or a model. It prints how each workspace fares when it is left out of the fit.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from app.conflicts.detector.deberta import Deberta
from app.corrections.matching.changes import Change, changes_between
from app.corrections.matching.claims import Claim
from app.corrections.matching.entailment import JUDGE_FILE, LAYERS, question
from app.corrections.matching.mentions import Text
from app.corrections.matching.repeats import Sought
from app.corrections.matching.tokens import Token
from app.corrections.matching.weighing import WEIGHTS_FILE, Candidate
from app.index.arrays import Array
from benchmarks.correction_sets import EXAMPLES, TUNING, items_of, read_set, text_of

_STEPS, _SHRINKAGE = 15, 4
# A wrong mark is worse than a missed one, so even odds are not enough. The judge has its caution from
# the many lookalikes that it is fitted on.
_CAUTION = 0.7
# The judge's penalty, and what all the signs together count for beside all the states.
_RIDGE, _SIGNS_SHARE = 0.6, 0.3
# The states of the fact's words count double, as they tell least of the passage's style.
_POOLS_SHARES, _WIDTH = (1, 1, 2), 768
_BATCH, _DIGESTS = 8, 150


@dataclass(frozen=True)
class Example:
    workspace: str
    case: int
    item: int
    repeats: bool
    candidate: Candidate


def examples_in(name: str, labelled: dict[str, Any]) -> Iterator[Example]:
    items = items_of(labelled)
    for number, case in enumerate(labelled["corrections"]):
        for sought in (Sought(each) for each in changes_between(case["before"], case["after"]) if each.is_sought):
            for position, item in enumerate(items):
                text = text_of(item, case)
                is_in_reach = text.is_at_home or case["kind"] != "decision"
                for each in sought.candidates(text, off_topic=True) if is_in_reach else ():
                    yield Example(name, number, position, item in case["items"] and item["repeats_old_value"], each)


def mismatched(examples: list[Example]) -> Iterator[Example]:
    """Every other repeat again, against another fact of its workspace that is given the same value.

    Without these, the judge learns how a repeat sounds, and marks any rule that has the value.
    """
    chooser, claims = random.Random(0), defaultdict[str, dict[int, Claim]](dict)
    for each in examples:
        claims[each.workspace][each.case] = each.candidate.claim
    for each in examples:
        if each.repeats and (value := each.candidate.claim.value) and each.item % 2 == 0:
            others = (claim.value for case, claim in claims[each.workspace].items() if case != each.case)
            if alike := [other for other in others if other and _sort_of(other[0]) == _sort_of(value[0])]:
                other, old = chooser.choice(alike), value[0].sentence[value[0].start : value[-1].end]
                fact = other[0].sentence[: other[0].start] + old + other[0].sentence[other[-1].end :]
                sought = Sought(Change(fact, None, old, other[0].start))
                if candidate := next(sought.candidates(each.candidate.mention.text, off_topic=True), None):
                    yield replace(each, repeats=False, candidate=candidate)


def in_digests(examples: list[Example]) -> Iterator[Example]:
    """Some facts word for word, and as many chance mentions, each between sentences on other matters."""
    chooser = random.Random(0)
    prose = [each for each in examples if each.candidate.quote.endswith(".") and each.candidate.claim.value]
    for repeats in (True, False):
        for each in chooser.sample([each for each in prose if each.repeats == repeats], _DIGESTS):
            value, (before, after) = each.candidate.claim.value, chooser.sample(prose, 2)
            fact = value[0].sentence
            said = fact if repeats else each.candidate.quote
            sought = Sought(Change(fact, None, fact[value[0].start : value[-1].end], value[0].start))
            digest = Text("Weekly report", f"{before.candidate.quote} {said} {after.candidate.quote}")
            found = (one for one in sought.candidates(digest, off_topic=True) if one.quote == said)
            yield from (replace(each, candidate=one) for one in islice(found, 1))


def _sort_of(value: Token) -> tuple[str, str, bool]:
    return value.kind, value.measure, value.is_name


def states_of(examples: list[Example], cache: Path | None) -> Array:
    questions = {json.dumps(asked := question(each.candidate)): asked for each in examples}
    known: dict[str, Array] = {}
    if cache and cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(stored["questions"].tolist(), stored["states"], strict=True))
    if missing := [key for key in questions if key not in known]:
        model = Deberta()
        for batch in (missing[at : at + _BATCH] for at in range(0, len(missing), _BATCH)):
            known |= zip(batch, model.pooled([questions[key] for key in batch]).astype(np.float16), strict=True)
        if cache:
            with cache.open("wb") as file:
                np.savez(file, questions=list(known), states=list(known.values()))
    return np.array([known[json.dumps(question(each.candidate))][LAYERS].ravel() for each in examples], np.float32)


def fit_judge(examples: list[Example], states: Array) -> Array:
    """Ridge regression, in the form that suits more columns than rows. Returns the margins when left out."""
    names = sorted({name for each in examples for name in each.candidate.evidence})
    signs = np.array([[each.candidate.evidence.get(name, 0) for name in names] for each in examples], np.float32)
    table, wanted = np.hstack([states, signs]), np.array([1.0 if each.repeats else -1.0 for each in examples])
    of_states = np.resize(np.repeat(_POOLS_SHARES, _WIDTH), states.shape[1])
    shares = np.concatenate([of_states / of_states.sum(), np.full(len(names), _SIGNS_SHARE / len(names))])
    mean, scale = table.mean(0), (np.sqrt(shares) / (table.std(0) + 1e-6)).astype(np.float32)
    table = (table - mean) * scale
    inverse = np.linalg.inv(table @ table.T + 1 + _RIDGE * np.eye(len(table)))
    dual = inverse @ wanted
    weights = dual.astype(np.float32) @ table * scale
    start = dual.sum() - weights @ mean
    np.savez(JUDGE_FILE, states=weights[: -len(names)], names=names, signs=weights[-len(names) :], start=start)
    margins, workspaces = wanted.copy(), np.array([each.workspace for each in examples])
    for own in (workspaces == name for name in set(workspaces)):
        # Exactly what a fit without these rows would give.
        margins[own] -= np.linalg.solve(inverse[np.ix_(own, own)], dual[own])
    return margins


def logistic(signs: Array, repeats: Array) -> Array:
    """By Newton's method. The first column is all ones."""
    penalty, weights = np.diag(_SHRINKAGE * signs.var(axis=0) + 1e-3), np.zeros(signs.shape[1])
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * chance * (1 - chance)) @ signs + penalty
        weights -= np.linalg.solve(curvature, signs.T @ (chance - repeats) + penalty @ weights)
    return weights


def fit_signs(examples: list[Example]) -> tuple[dict[str, float], list[Example]]:
    """The weights, and what is marked when left out. The examples are too dense in lookalikes to be fitted on."""
    unopposed = [each for each in examples if not each.candidate.is_objected_to]
    weighed = [each for each in unopposed if not each.candidate.is_plain]
    signs = [each.candidate.signs for each in weighed]
    table = np.array([[1, *each.values()] for each in signs], float)
    repeats, workspaces = np.array([each.repeats for each in weighed]), np.array([each.workspace for each in weighed])
    fitted = np.isin(workspaces, TUNING)
    weights = logistic(table[fitted], repeats[fitted])
    odds = table @ weights
    for own in (workspaces == name for name in TUNING):
        odds[own] = table[own] @ logistic(table[fitted & ~own], repeats[fitted & ~own])
    marked = [each for each in unopposed if each.candidate.is_plain and each.candidate.is_near_certain]
    marked += [
        each
        for at, each in enumerate(weighed)
        if odds[at] > _CAUTION + each.candidate.odds_needed and signs[at]["agreement"]
    ]
    weights[0] -= _CAUTION
    return dict(zip(["start", *signs[0]], weights.round(2).tolist(), strict=True)), marked


def report(way: str, marked: list[Example], repeating: dict[str, int]) -> None:
    groups = {name: {name} for name in TUNING} | {"examples": repeating.keys() - TUNING, "all": set(repeating)}
    for group, names in groups.items():
        marks = {(each.workspace, each.case, each.item): each.repeats for each in marked if each.workspace in names}
        right, wanted = sum(marks.values()), sum(repeating[name] for name in names)
        print(f"{way}, {group}: marked {right} of {wanted}; {len(marks) - right} of {len(marks)} marks wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="Keeps the inference model's states, which take minutes to compute.")
    cache = parser.parse_args().cache
    workspaces = {name: read_set(name) for name in TUNING} | {p.stem: read_set(p) for p in sorted(EXAMPLES.iterdir())}
    examples = [each for name, labelled in workspaces.items() for each in examples_in(name, labelled)]
    repeating = {
        name: sum(item["repeats_old_value"] for case in labelled["corrections"] for item in case["items"])
        for name, labelled in workspaces.items()
    }
    fitted_on = [*examples, *mismatched(examples), *in_digests(examples)]
    margins = fit_judge(fitted_on, states_of(fitted_on, cache))[: len(examples)]
    report("by the judge", [each for each, margin in zip(examples, margins, strict=True) if margin > 0], repeating)
    weights, marked = fit_signs(examples)
    report("by words", marked, repeating)
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
