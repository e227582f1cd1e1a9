from itertools import pairwise

import numpy as np
import pytest

from app.index.keywords.postings import Postings

PASSAGES = 400


def by_term(gathered):
    pairs = list(zip(gathered.passages.tolist(), gathered.counts.tolist(), strict=True))
    return [pairs[start:end] for start, end in pairwise(gathered.bounds.tolist())]


@pytest.mark.parametrize("share_passing", [0, 0.02, 0.5, 1])
def test_postings_are_the_same_however_they_are_split_filtered_or_merged(share_passing):
    chance = np.random.default_rng(0)
    # By passage and term. The first term is in no passage, and the last in all.
    counts = chance.integers(1, 256, (PASSAGES, 6), np.uint8) * (chance.random((PASSAGES, 6)) < np.linspace(0, 1, 6))
    postings, passing = Postings(), chance.random(PASSAGES) < share_passing
    for first, end in pairwise([0, 330, 390, PASSAGES]):
        passages, terms = counts[first:end].nonzero()
        postings.add(terms.astype(np.uint64), passages + first, counts[first:end][passages, terms])

    def expected(*terms):
        highest = counts[:, terms].max(axis=1) * passing
        return [(passage, count) for passage, count in enumerate(highest.tolist()) if count]

    asked = [5, 0, 1, 3, 5]
    gathered = postings.look_up(np.array(asked, np.uint64), passing)
    assert by_term(gathered) == [expected(term) for term in asked]
    assert by_term(gathered.first(3)) == [expected(5), expected(0), expected(1)]
    assert by_term(gathered.merged([[2, 3, 3], [1], [0, 2]])) == [expected(1, 3), [], expected(5, 1)]
