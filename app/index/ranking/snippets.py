"""The part of a passage to show, and the words in it to mark."""

import re
from itertools import pairwise

from app.index.keywords import typos
from app.index.keywords.wording import parse
from app.index.text import words
from app.index.text.passages import SENTENCE_END

_SNIPPET_CHARS = 500
_LONGEST_PIECE = 250
_PIECE_END = re.compile(rf"{SENTENCE_END.pattern}|\n+")
# Accents may come as characters of their own.
_WRITTEN_WORD = re.compile(rf"(?:{words.WORD.pattern}[\u0300-\u036f]*)+")


def beginnings(needles: dict[str, float]) -> dict[str, float]:
    """Enough of each word to find its other forms."""
    return {word[: max(min(len(words.stem(word)) - 1, words.OPENING_CHARS), 4)]: gain for word, gain in needles.items()}


def snippet(passage: str, needles: dict[str, float]) -> str:
    """The sentences that have most of the query. A passage that matched by meaning alone is given whole."""
    passage = passage.strip()
    if len(passage) <= _SNIPPET_CHARS:
        return passage
    bounds = _piece_bounds(passage)
    pieces = [words.fold(passage[start:end]) for start, end in pairwise(bounds)]
    gains = [sum(gain for needle, gain in needles.items() if needle in piece) for piece in pieces]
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
    written = [(found.span(), words.fold(found[0])) for found in _WRITTEN_WORD.finditer(snippet)]
    stems = {words.stem(word) for _, word in written}
    wanted = {words.stem(word) for word in wording.words}
    missing = [word for word in wording.doubtful if words.stem(word) not in stems]
    spans = [
        span
        for span, word in written
        if words.stem(word) in wanted or any(typos.could_mean(typed, snippet[slice(*span)]) for typed in missing)
    ]
    for characters in wording.characters:
        spans += [found.span() for found in re.finditer(re.escape(characters), snippet)]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
