"""The part of a passage to show, and the words in it to mark."""

import re
from itertools import pairwise

from app.index.keywords import typos
from app.index.keywords.wording import Wording, parse
from app.index.text import words
from app.index.text.folding import INNER_APOSTROPHE, MARKS, fold, spelled
from app.index.text.languages import languages_of, stems
from app.index.text.passages import SENTENCE_END
from app.index.text.symbols import SYMBOL

_SNIPPET_CHARS = 500
_LONGEST_PIECE = 250
_PIECE_END = re.compile(rf"{SENTENCE_END.pattern}|\n+")
# Accents may come as characters of their own.
_WRITTEN_WORD = re.compile(rf"(?:{words.WORD.pattern}[{MARKS}]*(?:{INNER_APOSTROPHE})?)+")


def beginnings(needles: dict[str, float]) -> dict[str, float]:
    """Enough of each word to find its other forms."""
    return {word[: max(min(len(words.stem(word)) - 1, words.OPENING_CHARS), 4)]: gain for word, gain in needles.items()}


def snippet(passage: str, needles: dict[str, float]) -> str:
    """The sentences that have most of the query. A passage that matched by meaning alone is given whole."""
    passage = passage.strip()
    if len(passage) <= _SNIPPET_CHARS:
        return passage
    bounds = _piece_bounds(passage)
    pieces = [fold(passage[start:end]) for start, end in pairwise(bounds)]
    gains, whole = [0.0] * len(pieces), "".join(pieces)
    for needle, gain in needles.items():
        if needle in whole:
            gains = [each + gain if needle in piece else each for each, piece in zip(gains, pieces, strict=True)]
    if needles and not any(gains):
        return passage
    first = last = gains.index(max(gains))
    while True:
        after = last + 1 < len(pieces) and bounds[last + 2] - bounds[first] <= _SNIPPET_CHARS
        before = first > 0 and bounds[last + 1] - bounds[first - 1] <= _SNIPPET_CHARS
        if before and (not after or gains[first - 1] > gains[last + 1]):
            first -= 1
        elif after:
            last += 1
        else:
            return passage[bounds[first] : bounds[last + 1]].strip()


def _piece_bounds(passage: str) -> list[int]:
    """Where each sentence or line begins, and the last ends. A long one is cut between words."""
    bounds = [0]
    for end in (*(found.end() for found in _PIECE_END.finditer(passage)), len(passage)):
        while end - bounds[-1] > _SNIPPET_CHARS:
            latest = bounds[-1] + _LONGEST_PIECE
            bounds.append(passage.rfind(" ", bounds[-1] + 1, latest) + 1 or latest)
        bounds.append(end)
    return bounds


def highlights(query_text: str, snippet: str) -> list[tuple[int, int]]:
    """The spans of a snippet that match the query: in order, and not overlapping."""
    wording = parse(query_text)
    spans = _word_spans(wording, snippet)
    spans += [symbol.span() for symbol in SYMBOL.finditer(snippet) if fold(symbol[0]) in wording.characters]
    for characters in filter(words.UNSPACED.match, wording.characters):
        spans += [found.span() for found in re.finditer(re.escape(characters), snippet)]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _word_spans(wording: Wording, snippet: str) -> list[tuple[int, int]]:
    written, languages = list(_WRITTEN_WORD.finditer(snippet)), languages_of(snippet)
    present = {words.stem(fold(word[0])) for word in written}
    wanted = {words.stem(word) for word in wording.words} | {term for _, term in wording.stems(languages)}
    missing = [word for word in wording.doubtful if words.stem(word) not in present]

    def matches(word: str) -> bool:
        terms = [*(words.stem(fold(part)) for part in (word, *words.humps(word))), *stems(spelled(word), languages)]
        return not wanted.isdisjoint(terms) or any(typos.could_mean(typed, word) for typed in missing)

    return [word.span() for word in written if matches(word[0])]
