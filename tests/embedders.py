"""A stand-in for an embedding model, which knows a few synonyms."""

import random
import re

from _agy_memory.capture import worker
from _agy_memory.llm.embedding import configured

SYNONYMS = {"jalopy": "car", "sedan": "car", "physician": "doctor", "medic": "doctor", "hound": "dog"}


class Model:
    """A text is the sum of a random vector for each word of over three letters, its synonyms' the same."""

    def __init__(self, seed=0, size=96):
        self.seed, self.size, self.shown = seed, size, []

    def __call__(self, texts):
        self.shown += texts[1:]  # the first is the probe
        return [self.vector(text) for text in texts]

    def vector(self, text):
        words = [word for word in re.findall(r"[a-z]+", text.lower()) if len(word) > 3 or word in SYNONYMS.values()]
        sources = [random.Random(f"{self.seed} {SYNONYMS.get(word, word)}") for word in words]
        return [sum(source.uniform(-1, 1) for source in sources) for _ in range(self.size)]


def fill(memory, progress=None):
    return worker.fill_vectors(memory._store, configured(memory._embed), progress)


def coverage(memory):
    found = memory.status()["vectors"]
    return found["embedded"], found["items"]
