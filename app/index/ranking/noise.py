"""Leaving out the candidates that a reader would only have to skip."""

import numpy as np

from app.index.arrays import Array
from app.index.ranking.fusion import Ranking
from app.index.ranking.query import Query

_SHARE_OF_BEST = 0.25
# Where the best hit has every word, one with under half of them must come near it in meaning.
_EVERY_WORD, _FEW_WORDS, _NEARLY_AS_CLOSE = 0.95, 0.45, 0.6
# A long question has many words that its answer lacks, so a smaller share of them is still evidence.
_SHORT_QUERY_WORDS, _STRAY_WORD = 3, 0.2
_FAR, _WEAK = 0.2, 0.3


def without_noise(ranking: Ranking, query: Query) -> Ranking:
    """Trust plays no part. What is not embedded yet is left out only for being far behind the best."""
    if not len(ranking.slots):
        return ranking
    relevance = ranking.relevance * ranking.timeliness
    coverage, closeness, best = ranking.coverage, ranking.closeness, relevance.argmax()
    noise = relevance < _SHARE_OF_BEST * relevance[best]
    if coverage[best] >= _EVERY_WORD:
        noise |= (coverage < _FEW_WORDS) & (closeness < _NEARLY_AS_CLOSE * closeness[best])
    few = _FEW_WORDS if len(query.wording.words) <= _SHORT_QUERY_WORDS else _STRAY_WORD
    noise |= (coverage < few) & (closeness < _FAR) & (ranking.relevance < _WEAK) & ~_of_the_period(ranking, query)
    return ranking.only(~noise | (ranking.exactness > 0))


def _of_the_period(ranking: Ranking, query: Query) -> Array:
    timing = query.timing
    return timing.covers(ranking.created) if timing and timing.since and timing.until else np.zeros(1, bool)
