"""Keeping near-identical documents from filling the page. They step back, and none is hidden."""

import numpy as np

from app.index.arrays import Array
from app.index.ranking.fusion import Ranking
from app.index.text.likeness import alike

# Two of a family keep their scores. Each further one has this share of the one before.
_KEPT, _STEP_BACK = 2, 0.75
_ABOUT_EQUAL = 0.92


def varied_scores(ranking: Ranking, limit: int) -> tuple[Array, int]:
    """The scores after stepping back, and how many families there are, counting to `limit`."""
    scores, created, trust = ranking.scores, ranking.created, ranking.corpus.catalog.trust.view[ranking.slots]
    sketches, left = ranking.corpus.sketches.view[ranking.slots], ranking.order(scores)
    # What has the identifier that was asked for steps back only as far as the others that have it.
    floors = ranking.identifier_scores
    families = 0
    while len(left) and families < limit:
        families += 1
        # Nothing steps back for what is less trusted: a more trusted one is left to head a family of its own.
        related = alike(sketches[left], sketches[left[0]]) & (trust[left] <= trust[left[0]])
        family, left = left[related], left[~related]
        first, others = family[0], family[1:]
        if len(others) >= _KEPT:
            others = others[np.argsort(-trust[others], kind="stable")]
            # Of a daily report, the latest is wanted beside the one that matches best.
            rivals = (scores[others] >= _ABOUT_EQUAL * scores[first]) & (trust[others] >= trust[first])
            others = np.delete(others, np.argmax(rivals * created[others]))
            shares = _STEP_BACK ** np.arange(1, len(others) + 1)
            scores[others] = floors[others] + (scores[others] - floors[others]) * shares
    return scores, families
