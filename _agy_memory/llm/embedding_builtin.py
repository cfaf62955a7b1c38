"""The embedder that needs no model: hashed character n-grams. It matches spelling, not meaning."""

from __future__ import annotations

from math import sqrt
from zlib import crc32

from ..text.words import STOP, read

DIMENSIONS = 384
GRAM_SIZES = (3, 4)


def embed(texts: list[str]) -> list[list[float]]:
    return [_vector(text) for text in texts]


def _vector(text: str) -> list[float]:
    vector = [0.0] * DIMENSIONS
    for spelling in dict.fromkeys(word.spelling for word in read(text) if word.shape != STOP):
        marked = f"<{spelling}>"
        grams = [marked[at : at + size] for size in GRAM_SIZES for at in range(len(marked) - size + 1)]
        for gram in grams:
            # With a sign, the n-grams that share a place by chance cancel out on average.
            sign, place = divmod(crc32(gram.encode()) % (2 * DIMENSIONS), DIMENSIONS)
            vector[place] += (1 if sign else -1) / sqrt(len(grams))  # a long word counts like a short one
    return vector
