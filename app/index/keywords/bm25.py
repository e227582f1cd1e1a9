"""BM25 over the documents that pass the filters. Its statistics come from those alone, so no other can sway a score."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from app.index.arrays import Array, run_starts
from app.index.keywords import typos
from app.index.keywords.corpus import Corpus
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
    # From 0 to 1. A passage's score is half its own and half its document's.
    by_passage: Array
    by_slot: Array
    # By slot: whether the document has a word of the query, and what share of its identifiers.
    shares_a_word: Array
    exactness: Array
    # By slot: what share of the query's words it has, in any form. A rare word counts for more.
    coverage: Array
    # What to look for in a passage to find the place that matched, each with its weight.
    needles: dict[str, float]


class _Found:
    """The postings of some terms within the passing documents, grouped by term and document."""

    def __init__(self, corpus: Corpus, passing: Array, terms: Array, groups: Array | None = None) -> None:
        """`passing` is by passage. `groups` gives each term a number. Terms with the same number count as one."""
        which, passages, counts = corpus.postings.look_up(terms, passing)
        if groups is not None:
            which, passages, counts = _merged(groups.take(which), passages, counts)
        slots = corpus.slot_of.view.take(passages)
        self.which, self.passages, self.counts = which, passages, counts.astype(np.float32)
        starts = run_starts(which, slots)
        if len(starts) == len(slots):
            self.document_which, self.slots, self.document_counts = which, slots, self.counts
        else:
            self.document_which, self.slots = which.take(starts), slots.take(starts)
            self.document_counts = np.add.reduceat(self.counts, starts)
        self.frequency = np.bincount(self.document_which, minlength=len(terms))

    def slots_of(self, term: int) -> Array:
        return self.slots.compress(self.document_which == term)

    def slots_with(self, wanted: Array) -> Array:
        return self.slots[wanted.take(self.document_which)]


def _merged(which: Array, passages: Array, counts: Array) -> tuple[Array, Array, Array]:
    """One posting for each term and passage, in their order, with the highest count. A count is one byte."""
    # As one number, they need one sort, which has only to merge the runs that are in order already.
    packed = which << 40 | passages << 8 | (255 - counts)
    packed.sort(kind="stable")
    packed = packed.take(run_starts(packed >> 8))
    return packed >> 40, packed >> 8 & 0xFFFFFFFF, 255 - (packed & 255)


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

    def look_up(self, terms: Array, groups: Array | None = None) -> _Found:
        return _Found(self._corpus, self._passing_passages, terms, groups)

    def occurring(self, terms: Array) -> set[int]:
        """The places of the terms that some passing document has."""
        passes, runs = self._passing_passages.take, self._corpus.postings.runs(terms)
        return {which for which, passages, _ in runs if passes(passages[:_GLANCE]).any() or passes(passages).any()}

    def admit(self, terms: Array) -> list[int]:
        """Makes hits of the passing documents that have these terms. Returns the places of the terms that any has."""
        which, passages, _ = self._corpus.postings.look_up(terms, self._passing_passages)
        self.shares_a_word[self._corpus.slot_of.view.take(passages)] = True
        return sorted(set(which.take(run_starts(which)).tolist()))

    def rarity(self, frequency: Array) -> Array:
        rarity: Array = np.log1p((self._documents - frequency + 0.5) / (frequency + 0.5))
        return rarity

    def add(self, found: _Found, weights: Array, admitting: Array) -> None:
        corpus, weights = self._corpus, weights.astype(np.float32)
        lengths = corpus.passage_length.view.take(found.passages) * self._per_passage
        gains = weights.take(found.which) * _saturated(found.counts, lengths)
        self.by_passage += np.bincount(found.passages, gains, len(self.by_passage))
        lengths = corpus.length.view.take(found.slots) * self._per_document
        gains = weights.take(found.document_which) * _saturated(found.document_counts, lengths)
        self.by_slot += np.bincount(found.slots, gains, len(self.by_slot))
        if admitting.any():
            self.shares_a_word[found.slots_with(admitting)] = True


def _saturated(counts: Array, lengths: Array) -> Array:
    """1 for a term that occurs once in a text of average length."""
    saturated: Array = counts * (_K1 + 1) / (counts + lengths + _K1 * (1 - _B))
    return saturated


def score(corpus: Corpus, passing: Array, wording: Wording) -> KeywordScores:
    scorer, asked = _Scorer(corpus, passing), _weighted_terms(wording)
    forms = _admit_forms(scorer, wording)
    place = {term: number for number, term in enumerate(asked)}
    found = scorer.look_up(words.hashed(list(asked)))
    rarity = scorer.rarity(found.frequency)
    stems = {word: words.stem(word) for word in wording.words} | {each: each for each in wording.characters}
    unknown = [word for word in wording.words if not found.frequency[place[stems[word]]]]
    form_rarity = _add_forms(scorer, forms, asked, unknown)
    # A shared opening finds other forms of a word that is nowhere as written. Otherwise it only orders the hits.
    admitting = {*stems.values(), *map(words.opening, unknown), *filter(is_date_term, wording.phrases)}
    scorer.add(found, rarity * list(asked.values()), np.array([term in admitting for term in asked], bool))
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

    by_passage = (scorer.by_passage + scorer.by_slot.take(corpus.slot_of.view)) / 2
    by_slot = corpus.best_of_each(by_passage)
    full = max(by_slot.max(), _FULL_MATCH * sum(needles.values())) or 1.0
    needles |= {without_language(terms[0]): form_rarity[word] for word, terms in forms.items()}
    exactness = np.zeros(len(passing), np.float32)
    for identifier in wording.identifiers:
        exactness += _exactness(found, place, identifier, len(passing)) / len(wording.identifiers)
    coverage = np.zeros(len(passing), np.float32)
    for word, stem in stems.items():
        term = words.opening(word) if word in unknown else None
        coverage[scorer.having[word] if word in scorer.having else found.slots_of(place[term or stem])] += worth[word]
    coverage /= sum(worth.values()) or 1
    return KeywordScores(by_passage / full, by_slot / full, scorer.shares_a_word, exactness, coverage, needles)


def having(corpus: Corpus, passing: Array, wording: Wording) -> Array:
    """The slots of the documents that have a date of the wording or, if it has none, its first word."""
    terms = list(filter(is_date_term, wording.phrases)) or [words.stem(word) for word in wording.words[:1]]
    return _Found(corpus, passing.take(corpus.slot_of.view), words.hashed(terms[:1])).slots


def _weighted_terms(wording: Wording) -> dict[str, float]:
    weights: defaultdict[str, float] = defaultdict(float, dict.fromkeys(wording.characters, 1.0))
    for word in wording.words:
        stem = words.stem(word)
        weights[stem] += _HALF
        weights[words.opening(word) or stem] += _HALF
    for phrase in wording.phrases:
        weights[phrase] += 1 if is_date_term(phrase) else _PHRASE_WEIGHT
    return {identifier.whole: 0.0 for identifier in wording.identifiers} | weights


def _admit_forms(scorer: _Scorer, wording: Wording) -> dict[str, list[str]]:
    """Makes hits of the documents that have another form of a word. Returns those forms' terms, by word."""
    occurring = scorer.occurring(_MARKERS)
    possible = wording.stems(TOLD_BY_SCRIPT.union(RECOGNISED[place] for place in occurring))
    possible += [(word, words.as_part(word)) for word in wording.words]
    present = defaultdict(list)
    for place in scorer.admit(words.hashed([term for _, term in possible])):
        word, term = possible[place]
        present[word].append(term)
    return dict(present)


def _add_forms(
    scorer: _Scorer, forms: dict[str, list[str]], asked: dict[str, float], unknown: list[str]
) -> dict[str, float]:
    """Scores all that is like a word as one term, whose weight it takes out of `asked`. Returns the rarities."""
    if not forms:
        return {}
    groups = [[words.opening(word) or words.stem(word), words.stem(word), *terms] for word, terms in forms.items()]
    numbers = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    found = scorer.look_up(words.hashed([term for group in groups for term in group]), numbers)
    rarity = scorer.rarity(found.frequency[: len(groups)])
    for replaced, *_ in groups:
        asked[replaced] -= _HALF
    # Where no document has the word as it was typed, its other forms are all that could be meant.
    weights = [1 if word in unknown else _HALF for word in forms]
    scorer.add(found, rarity * weights, np.zeros(len(groups), bool))
    scorer.having |= {word: found.slots_of(number) for number, word in enumerate(forms)}
    return dict(zip(forms, rarity.tolist(), strict=True))


def _add_corrections(scorer: _Scorer, word: str, spellings: list[str], terms: Array) -> dict[str, float]:
    found = scorer.look_up(terms)
    if not found.frequency.any():
        return {}
    # All the spellings are taken as one word, so that the least likely does not weigh the most.
    weight = _CORRECTION_WEIGHT * float(scorer.rarity(np.array(len(np.unique(found.slots)))))
    scorer.add(found, np.full(len(terms), weight), np.ones(len(terms), bool))
    scorer.having[word] = np.unique(found.slots)
    present = np.flatnonzero(found.frequency)
    return {spellings[each]: weight / len(present) for each in present}


def _exactness(found: _Found, place: dict[str, int], identifier: Identifier, size: int) -> Array:
    """1 for a document that has the identifier as written, and less for one that has all its parts."""

    def having(*terms: str) -> Array:
        wanted = np.zeros(len(place), bool)
        wanted[[place[term] for term in terms]] = True
        has_all: Array = np.bincount(found.slots_with(wanted), minlength=size) == len(terms)
        return has_all

    return np.where(having(identifier.whole), 1, _PARTLY_EXACT * having(*identifier.parts))
