"""What is worked out about a text before it is stored: its passages, and the terms of each."""

from dataclasses import dataclass

import numpy as np

from app.core.credentials.finding import Credential, find, without
from app.index.arrays import run_starts
from app.index.text.likeness import sketch
from app.index.text.passages import in_context, split
from app.index.text.tags import inline_tags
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
    inline_tags: tuple[str, ...]
    # The text as it was given. In `text`, and in all that follows from it, the credentials are masked.
    source: str
    credentials: tuple[Credential, ...]


def analyse(title: str, text: str, *, masking: bool = True) -> Analysed:
    """Pure, and slow for a long text: call it before taking the write lock."""
    source = text[:_MAX_CHARS]
    found = (*find(title), *find(source)) if masking else ()
    title, text = without(title, found), without(source, found)
    passages, postings = [], []
    for number, passage in enumerate(split(text)):
        indexed = in_context(title, text, passage)
        counted, others = terms_of(indexed)
        terms = np.sort(np.concatenate([counted, others]))
        starts = run_starts(terms)
        rows = np.empty(len(starts), POSTING)
        rows["term"], rows["passage"] = terms[starts], number
        rows["count"] = np.minimum(terms.searchsorted(rows["term"], "right") - starts, 255)
        passages.append((passage.start, passage.end, len(counted)))
        postings.append(rows.tobytes())
    stored = np.array(passages, PASSAGE).tobytes(), b"".join(postings)
    return Analysed(text, *stored, sketch(text), inline_tags(text), source, found)


def with_labels(postings: bytes, labels: str) -> bytes:
    """Adds words that describe the whole document to its first passage."""
    if not labels:
        return postings
    known = np.frombuffer(postings, POSTING)
    terms = np.concatenate(terms_of(labels))
    terms = np.setdiff1d(terms, known["term"][known["passage"] == 0])
    rows = np.zeros(len(terms), POSTING)
    rows["term"], rows["count"] = terms, 1
    return rows.tobytes() + postings
