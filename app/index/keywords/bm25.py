"""BM25 over the documents that pass the filters. Its statistics come from those alone, so no other can sway a score."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.index.arrays import Array, united
from app.index.keywords import typos
from app.index.keywords.corpus import Corpus
from app.index.keywords.postings import Gathered
from app.index.keywords.wording import Identifier, Wording
from app.index.text import words
from app.index.text.dates import is_date_term
from app.index.text.languages import RECOGNISED, TOLD_BY_SCRIPT, marker, without_language

# Anserini's constants for BM25. They make less of length than the classic ones, which suits notes beside reports.
_K1, _B = 0.9, 0.4
# Against 1 for a word.
_PHRASE_WEIGHT, _CORRECTION_WEIGHT = 0.5, 0.8
_MOST_CORRECTED = 3
# Half of a word's weight is for the word itself, and half for anything like it: its opening, or another form.
_HALF = 0.5
_MARKERS = words.hashed([marker(language) for language in RECOGNISED])
_PARTLY_EXACT = 0.3
# Whether any of a term's passages passes is usually settled by this many.
_GLANCE = 200
# The best match counts as a full one only if it has this share of the query, so that a stray word does not.
_FULL_MATCH = 0.75


@dataclass(frozen=True)
class KeywordScores:
    # From 0 to 1. A passage's score is half its own and half its document's. It is worked out for those asked about.
    of_passages: Callable[[Array], Array]
    by_slot: Array
    # By slot: whether the document has a word of the query, and what share of its identifiers.
    shares_a_word: Array
    exactness: Array
    # By slot: what share of the query's words it has, in any form. A rare word counts for more.
    coverage: Array
    # What to look for in a passage to find the place that matched, each with its weight.
    needles: dict[str, float]


class _Found:
    """The postings of some terms, by passage and by document."""

    def __init__(self, corpus: Corpus, postings: Gathered) -> None:
        bounds, self.passages, self.counts = postings.bounds, postings.passages, postings.counts.astype(np.float32)
        self.passage_frequency = bounds[1:] - bounds[:-1]
        self.slots, self.document_counts = corpus.slot_of.view.take(self.passages), self.counts
        # Whether each posting is its term's first in a document. The last place stands for the end.
        opens = np.ones(len(self.slots) + 1, bool)
        np.not_equal(self.slots[1:], self.slots[:-1], out=opens[1:-1])
        opens[bounds] = True
        if not opens.all():
            (starts,) = opens.nonzero()
            self.slots, bounds = self.slots.take(starts[:-1]), starts.searchsorted(bounds)
            before = np.concatenate([[0], postings.counts.cumsum(dtype=np.intp)]).take(starts)
            self.document_counts = (before[1:] - before[:-1]).astype(np.float32)
        self.frequency, self._bounds = bounds[1:] - bounds[:-1], bounds.tolist()

    def slots_of(self, term: int) -> Array:
        return self.slots[self._bounds[term] : self._bounds[term + 1]]


class _Scorer:
    def __init__(self, corpus: Corpus, passing: Array) -> None:
        self._corpus, self._passing_passages = corpus, passing.take(corpus.slot_of.view)
        self._documents = np.count_nonzero(passing)
        length = float(corpus.length.view.sum(where=passing)) or 1.0
        self._per_document = _K1 * _B * self._documents / length
        self._per_passage = _K1 * _B * int(corpus.passage_count.view.sum(where=passing)) / length
        self.by_passage, self.by_slot = np.zeros(len(corpus.passages)), np.zeros(len(passing))
        self.shares_a_word = np.zeros(len(passing), bool)
        # By word of the query, the slots that have it in another form or spelling.
        self.having: dict[str, Array] = {}

    def look_up(self, terms: Array) -> Gathered:
        return self._corpus.postings.look_up(terms, self._passing_passages)

    def found(self, postings: Gathered) -> _Found:
        return _Found(self._corpus, postings)

    def languages(self) -> frozenset[str]:
        """Those that some passing document is in."""
        passes, seen = self._passing_passages.take, set()
        for which, passages, _ in self._corpus.postings.runs(_MARKERS):
            if which not in seen and (passes(passages[:_GLANCE]).any() or passes(passages[_GLANCE:]).any()):
                seen.add(which)
        return TOLD_BY_SCRIPT.union(RECOGNISED[which] for which in seen)

    def rarity(self, frequency: Array) -> Array:
        rarity: Array = np.log1p((self._documents - frequency + 0.5) / (frequency + 0.5))
        return rarity

    def add(self, found: _Found, weights: Array) -> None:
        corpus, weights = self._corpus, weights.astype(np.float32)
        lengths = corpus.passage_length.view.take(found.passages) * self._per_passage
        gains = weights.repeat(found.passage_frequency) * _saturated(found.counts, lengths)
        np.add.at(self.by_passage, found.passages, gains.astype(float, copy=False))
        lengths = corpus.length.view.take(found.slots) * self._per_document
        gains = weights.repeat(found.frequency) * _saturated(found.document_counts, lengths)
        np.add.at(self.by_slot, found.slots, gains.astype(float, copy=False))


def _saturated(counts: Array, lengths: Array) -> Array:
    """1 for a term that occurs once in a text of average length."""
    saturated: Array = counts * (_K1 + 1) / (counts + lengths + _K1 * (1 - _B))
    return saturated


def score(corpus: Corpus, passing: Array, wording: Wording) -> KeywordScores:
    scorer, asked = _Scorer(corpus, passing), _weighted_terms(wording)
    place = {term: number for number, term in enumerate(asked)}
    possible = wording.stems(scorer.languages()) + [(word, words.as_part(word)) for word in wording.words]
    postings = scorer.look_up(words.hashed([*asked, *(term for _, term in possible)]))
    found = scorer.found(postings.first(len(asked)))
    # By word, its other forms that some document has, each with its place in `postings`.
    forms: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for number in np.diff(postings.bounds[len(asked) :]).nonzero()[0].tolist():
        word, form = possible[number]
        forms[word][form] = len(asked) + number
    scorer.shares_a_word[corpus.slot_of.view.take(postings.passages[len(found.passages) :])] = True
    rarity = scorer.rarity(found.frequency)
    stems = {word: words.stem(word) for word in wording.words} | {each: each for each in wording.characters}
    unknown = [word for word in wording.words if not found.frequency[place[stems[word]]]]
    form_rarity = _add_forms(scorer, postings, forms, asked, unknown)
    # A shared opening finds other forms of a word that is nowhere as written. Otherwise it only orders the hits.
    admitting = {*stems.values(), *map(words.opening, unknown), *filter(is_date_term, wording.phrases)}
    for each in filter(admitting.__contains__, place):
        scorer.shares_a_word[found.slots_of(place[each])] = True
    scorer.add(found, rarity * list(asked.values()))
    needles = {word: float(rarity[place[stem]]) for word, stem in stems.items()} | form_rarity
    worth = {word: needles[word] for word in stems}
    suspects = sorted(
        set(unknown).intersection(wording.doubtful).difference(forms),
        key=lambda w: (w not in wording.names, -len(w), w),
    )
    for word in suspects[:_MOST_CORRECTED]:
        if corrected := _add_corrections(scorer, word, *typos.corrections(word, word in wording.names)):
            del needles[word]
            needles |= corrected
            worth[word] = sum(corrected.values())

    by_slot = (corpus.best_of_each(scorer.by_passage) + scorer.by_slot) / 2
    full = max(by_slot.max(), _FULL_MATCH * sum(needles.values())) or 1.0
    needles |= {without_language(next(iter(terms))): form_rarity[word] for word, terms in forms.items()}
    exactness = np.zeros(len(passing), np.float32)
    for identifier in wording.identifiers:
        exactness += _exactness(found, place, identifier, len(passing)) / len(wording.identifiers)
    coverage = np.zeros(len(passing), np.float32)
    for word, stem in stems.items():
        term = words.opening(word) if word in unknown else None
        coverage[scorer.having[word] if word in scorer.having else found.slots_of(place[term or stem])] += worth[word]
    coverage /= sum(worth.values()) or 1

    def of_passages(passages: Array) -> Array:
        own, whole = scorer.by_passage.take(passages), scorer.by_slot.take(corpus.slot_of.view.take(passages))
        scores: Array = (own + whole) / 2 / full
        return scores

    return KeywordScores(of_passages, by_slot / full, scorer.shares_a_word, exactness, coverage, needles)


def having(corpus: Corpus, passing: Array, wording: Wording) -> Array:
    """The slots of the documents that have a date of the wording or, if it has none, its first word."""
    terms = list(filter(is_date_term, wording.phrases)) or [words.stem(word) for word in wording.words[:1]]
    return _Found(corpus, corpus.postings.look_up(words.hashed(terms[:1]), passing.take(corpus.slot_of.view))).slots


def _weighted_terms(wording: Wording) -> dict[str, float]:
    weights: defaultdict[str, float] = defaultdict(float, dict.fromkeys(wording.characters, 1.0))
    for word in wording.words:
        stem = words.stem(word)
        weights[stem] += _HALF
        weights[words.opening(word) or stem] += _HALF
    for phrase in wording.phrases:
        weights[phrase] += 1 if is_date_term(phrase) else _PHRASE_WEIGHT
    return {identifier.whole: 0.0 for identifier in wording.identifiers} | weights


def _add_forms(
    scorer: _Scorer, postings: Gathered, forms: dict[str, dict[str, int]], asked: dict[str, float], unknown: list[str]
) -> dict[str, float]:
    """Scores all that is like a word as one term, whose weight it takes out of `asked`. Returns the rarities."""
    if not forms:
        return {}
    place, groups = {term: number for number, term in enumerate(asked)}, []
    for word, terms in forms.items():
        replaced = words.opening(word) or words.stem(word)
        asked[replaced] -= _HALF
        groups.append([place[replaced], place[words.stem(word)], *terms.values()])
    found = scorer.found(postings.merged(groups))
    rarity = scorer.rarity(found.frequency)
    # Where no document has the word as it was typed, its other forms are all that could be meant.
    weights = [1 if word in unknown else _HALF for word in forms]
    scorer.add(found, rarity * weights)
    scorer.having |= {word: found.slots_of(number) for number, word in enumerate(forms)}
    return dict(zip(forms, rarity.tolist(), strict=True))


def _add_corrections(scorer: _Scorer, word: str, spellings: list[str], terms: Array) -> dict[str, float]:
    if not len((postings := scorer.look_up(terms)).passages):
        return {}
    found = scorer.found(postings)
    scorer.having[word] = having = united(found.slots)
    scorer.shares_a_word[having] = True
    # All the spellings are taken as one word, so that the least likely does not weigh the most.
    weight = _CORRECTION_WEIGHT * float(scorer.rarity(np.array(len(having))))
    scorer.add(found, np.full(len(terms), weight))
    present = np.flatnonzero(found.frequency)
    return {spellings[each]: weight / len(present) for each in present}


def _exactness(found: _Found, place: dict[str, int], identifier: Identifier, size: int) -> Array:
    """1 for a document that has the identifier as written, and less for one that has all its parts."""

    def having(*terms: str) -> Array:
        slots = np.concatenate([found.slots_of(place[term]) for term in terms])
        has_all: Array = np.bincount(slots, minlength=size) == len(terms)
        return has_all

    return np.where(having(identifier.whole), 1, _PARTLY_EXACT * having(*identifier.parts))
