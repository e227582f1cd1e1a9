"""What is worked out about a text before it is stored: its passages, and the terms of each."""

from dataclasses import dataclass

import numpy as np

from app.index.arrays import run_starts
from app.index.text.likeness import sketch
from app.index.text.passages import in_context, split
from app.index.text.words import terms_of

# Stored formats. A passage is where it lies in the text, and how many terms it has.
PASSAGE = np.dtype([("start", "<u4"), ("end", "<u4"), ("terms", "<u4")])
POSTING = np.dtype([("term", "<u8"), ("passage", "<u2"), ("count", "u1")])

# Twice the longest entry. Passages of this much text can be numbered in 16 bits.
_MAX_CHARS = 4_000_000


@dataclass(frozen=True)
class Analysed:
    text: str
    passages: bytes
    postings: bytes
    sketch: bytes


def analyse(title: str, text: str) -> Analysed:
    """Pure, and slow for a long text: call it before taking the write lock."""
    text = text[:_MAX_CHARS]
    passages, postings = [], []
    for number, passage in enumerate(split(text)):
        terms = np.sort(terms_of(in_context(title, text, passage)))
        starts = run_starts(terms)
        rows = np.empty(len(starts), POSTING)
        rows["term"], rows["passage"] = terms[starts], number
        rows["count"] = np.minimum(terms.searchsorted(rows["term"], "right") - starts, 255)
        passages.append((passage.start, passage.end, len(terms)))
        postings.append(rows.tobytes())
    return Analysed(text, np.array(passages, PASSAGE).tobytes(), b"".join(postings), sketch(text))
