"""Telling near-duplicates, such as daily reports, by a MinHash sketch of their words. Numbers do not count."""

import string
from hashlib import shake_128
from zlib import crc32

import numpy as np

from app.index.arrays import Array

SKETCH_BYTES = 32

# Sketches agree in about the share of their places that the texts do of their words.
_ALIKE = 0.75 * SKETCH_BYTES
_SAMPLED_CHARS = 20_000
_MULTIPLIERS = np.frombuffer(shake_128(b"orbit").digest(4 * SKETCH_BYTES), "<u4")[:, None] | 1
_NOT_LETTERS = (string.digits + string.punctuation).encode()


def sketch(text: str) -> bytes:
    words = text[:_SAMPLED_CHARS].encode(errors="replace").lower().translate(None, _NOT_LETTERS).split()
    hashes = np.fromiter(map(crc32, words or [text[:_SAMPLED_CHARS].encode(errors="replace")]), np.uint32)
    return bytes(((hashes * _MULTIPLIERS).min(axis=1) >> 8).astype(np.uint8).tobytes())


def alike(sketches: Array, one: Array) -> Array:
    similar: Array = (sketches == one).sum(axis=1) >= _ALIKE
    return similar
