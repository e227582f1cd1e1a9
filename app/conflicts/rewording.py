"""Telling whether a text says in other words what another one claims. `python -m benchmarks.rejections` scores it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from app.conflicts.detector.shortlist import Embedding, Statement, nearest
from app.conflicts.detector.values import Amount, Value, agree, comparable

# For each pair, the odds that its first sentence implies its second. Shorter than the pairs if the model gave none.
Entailments = Callable[[Sequence[tuple[str, str]]], list[float]]

# "Backups ought to run" all but implies "Backups run", and not the reverse. So only a sure answer does without that.
_LIKELY, _SURE = 0.9, 0.98
_MOST_ASKED, _MOST_EMBEDDED = 12, 200


def restated(
    claimed: list[Statement], said: list[Statement], entailments: Entailments, embedding: Embedding | None
) -> set[str]:
    """Those of the claimed sentences that are said. The model reads the nearest pairs that differ in no value."""
    near = ((claimed[row], said[column]) for row, column in nearest(claimed, said, embedding, _MOST_EMBEDDED))
    pairs = [(new[0].text, old[0].text) for old, new in near if not _changes_a_value(old, new)][:_MOST_ASKED]
    odds = dict(zip(pairs, entailments(pairs), strict=False))
    doubtful = [(old, new) for (new, old), each in odds.items() if _LIKELY <= each < _SURE]
    mutual = {old for (old, _), each in zip(doubtful, entailments(doubtful), strict=False) if each >= _LIKELY}
    return mutual | {old for (_, old), each in odds.items() if each >= _SURE}


def _changes_a_value(old: Statement, new: Statement) -> bool:
    """The model finds "over 200" implied by "900", which is another claim all the same."""
    ours, theirs = ([_as_written(value) for claim in each for value in claim.values] for each in (old, new))
    return any(
        any(comparable(value, other) for other in theirs) and not any(agree(value, other) for other in theirs)
        for value in ours
    )


def _as_written(value: Value) -> Value:
    return replace(value, bound="exactly") if isinstance(value, Amount) else value
