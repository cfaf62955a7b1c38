"""Embed texts with the built-in embedder, a server or a user's function, and check the vectors."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import dist, hypot, isfinite, sqrt
from zlib import crc32

from ..config import setting
from ..errors import ModelError, UsageError
from ..item import Value
from ..text.secrets import redact
from ..text.words import STOP, words_of
from . import http
from .providers import bearer, ollama_url, openai_url

Vector = list[float]  # of length 1, or all zeros
Function = Callable[[list[str]], Iterable[Iterable[float]]]

SETTING = "AGY_MEMORY_EMBED"
LONGEST = 500  # characters that are embedded: a text's start names its subject, and the time grows with the length
SCREENED = 8_000  # characters that are searched for secrets before the cut, so that it leaves no half of one
MOST_DIMENSIONS = 16_384
# By a part of the model's name, what it was trained to see before a stored text and before a query.
PREFIXES = {"nomic-embed-text": ("search_document: ", "search_query: ")}

# A name does not prove a model: llama-server answers to any, a tag can be pulled anew, a function can be edited.
# So every call also embeds this sentence, and its vector is the model's fingerprint.
PROBE = "The quick brown fox jumps over the lazy dog."
SAME_MODEL = 0.2  # the distance between two fingerprints that other hardware or rounding may cause

BUILTIN_DIMENSIONS = 384
GRAM_SIZES = (3, 4)

TIMEOUT = 300.0  # seconds for a batch, which may have to load the model first. Recall has its own deadline.
SHORTEST = 40  # characters; if a server calls these too many, the length is not the cause
TOO_LONG = ("context length", "too large to process")  # as Ollama, OpenAI and llama-server say it
_WANTED = "one list of numbers for each text"


class Embedder:
    """Embed texts and queries. Both methods return the model's fingerprint and the vectors, or raise ModelError."""

    def __init__(self, name: str, function: Function) -> None:
        self.name = name
        self.function = function
        self._prefixes = next((pair for part, pair in PREFIXES.items() if part in name.lower()), ("", ""))

    def documents(self, texts: list[str]) -> tuple[Vector, list[Vector]]:
        return self._embed([self._prefixes[0] + _screened(text[:SCREENED])[:LONGEST] for text in texts])

    def query(self, text: str) -> tuple[Vector, Vector]:
        if len(text := _screened(text)) > LONGEST:  # what is asked stands before or after a long paste
            text = f"{text[: LONGEST // 2]} {text[-LONGEST // 2 :]}"
        fingerprint, (vector,) = self._embed([self._prefixes[1] + text])
        return fingerprint, vector

    def _embed(self, texts: list[str]) -> tuple[Vector, list[Vector]]:
        def ask() -> list[Vector]:
            return [[float(number) for number in vector] for vector in self.function([PROBE, *texts])]

        vectors = http.guarded(f"The embedder {self.name}", _WANTED, ask)
        if len(vectors) != len(texts) + 1:
            raise self._failure(f"returned {len(vectors)} vectors for {len(texts) + 1} texts")
        if len(set(map(len, vectors))) > 1 or not 0 < len(vectors[0]) <= MOST_DIMENSIONS:
            raise self._failure(f"returned vectors that are empty, unequal in size or longer than {MOST_DIMENSIONS:,}")
        lengths = [hypot(*vector) for vector in vectors]
        if not all(map(isfinite, lengths)):
            raise self._failure("returned numbers that are not finite")
        fingerprint, *units = ([x / (length or 1) for x in v] for v, length in zip(vectors, lengths, strict=True))
        return fingerprint, units

    def _failure(self, what: str) -> ModelError:
        return ModelError(f"The embedder {self.name} {what}. It must return {_WANTED}.")


def configured(function: Function | None = None) -> Embedder | None:
    """Return the embedder around a user's function, else the one that the setting names. None if vectors are off."""
    if function is not None:
        return Embedder(f"python:{getattr(function, '__qualname__', type(function).__name__)}", function)
    name = setting(SETTING, "none")
    provider, _, model = name.partition(":")
    if name == "none":
        return None
    if name == "builtin":
        return Embedder(name, lambda texts: map(_by_spelling, texts))
    if provider in ("ollama", "openai") and model:
        return Embedder(name, served(provider, model))
    raise UsageError(f"{SETTING} is {name!r:.80}. Use builtin, ollama:MODEL, openai:MODEL or none.")


def is_same_model(fingerprint: Vector, other: Vector) -> bool:
    return len(fingerprint) == len(other) and dist(fingerprint, other) < SAME_MODEL


def served(provider: str, model: str) -> Callable[[list[str]], Value]:
    request = {"ollama": _ollama, "openai": _openai}[provider]

    def embed(texts: list[str]) -> Value:
        """Embed a batch. One text with too many tokens fails it all: find that by halving the batch, then halve it."""
        try:
            return request(model, texts)
        except ModelError as error:
            if not any(words in str(error) for words in TOO_LONG) or max(map(len, texts)) <= SHORTEST:
                raise
        if half := len(texts) // 2:
            return [*embed(texts[:half]), *embed(texts[half:])]
        return embed([texts[0][: len(texts[0]) // 2]])

    return embed


def _screened(text: str) -> str:
    return " ".join(redact(text).split())


def _by_spelling(text: str) -> list[float]:
    vector = [0.0] * BUILTIN_DIMENSIONS
    for spelling in dict.fromkeys(word.spelling for word in words_of(text) if word.shape != STOP):
        marked = f"<{spelling}>"
        grams = [marked[at : at + size] for size in GRAM_SIZES for at in range(len(marked) - size + 1)]
        for gram in grams:
            # With a sign, the n-grams that share a place by chance cancel out on average.
            sign, place = divmod(crc32(gram.encode()) % (2 * BUILTIN_DIMENSIONS), BUILTIN_DIMENSIONS)
            vector[place] += (1 if sign else -1) / sqrt(len(grams))  # a long word counts like a short one
    return vector


def _ollama(model: str, texts: list[str]) -> Value:
    body = {"model": model, "input": texts, "truncate": True}
    return http.exchange(f"{ollama_url()}/api/embed", body, timeout=TIMEOUT)["embeddings"]


def _openai(model: str, texts: list[str]) -> Value:
    body = {"model": model, "input": texts}
    reply = http.exchange(f"{openai_url()}/embeddings", body, timeout=TIMEOUT, headers=bearer("OPENAI_API_KEY"))
    # Some servers leave out an index of 0, some all indexes, and some send only zeros. The sort is stable.
    return [entry["embedding"] for entry in sorted(reply["data"], key=lambda entry: entry.get("index") or 0)]
