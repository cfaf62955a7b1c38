"""Embedders: which one is set, what it is shown of a text, and the check of what it returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import dist, hypot, isfinite

from ..config import setting
from ..errors import AgyMemoryError, UsageError
from ..text import inert
from .errors import ModelError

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


class Embedder:
    """Both methods return the model's fingerprint and the vectors, or raise ModelError."""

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
        try:
            vectors = [[float(number) for number in vector] for vector in self.function([PROBE, *texts])]
        except AgyMemoryError:
            raise
        except Exception as error:  # a user's function may raise anything
            reason = inert.cut(inert.one_line(f"{type(error).__name__}: {error}"), 200)
            raise self._failure(f"failed ({reason})") from error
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
        return ModelError(f"The embedder {self.name} {what}. It must return one list of numbers for each text.")


def is_set() -> bool:
    """Whether the setting asks for vectors. Unlike `configured`, this does not mind a wrong name."""
    return setting(SETTING, "none") != "none"


def configured(function: Function | None = None) -> Embedder | None:
    """The embedder around a user's function, else the one that the setting names. None if vectors are off."""
    if function is not None:
        return Embedder(f"python:{getattr(function, '__qualname__', type(function).__name__)}", function)
    name = setting(SETTING, "none")
    provider, _, model = name.partition(":")
    if name == "none":
        return None
    if name == "builtin":
        from .embedding_builtin import embed

        return Embedder(name, embed)
    if provider in ("ollama", "openai") and model:
        from .embedding_servers import served

        return Embedder(name, served(provider, model))
    raise UsageError(f"{SETTING} is {name!r:.80}. Use builtin, ollama:MODEL, openai:MODEL or none.")


def is_same_model(fingerprint: Vector, other: Vector) -> bool:
    return len(fingerprint) == len(other) and dist(fingerprint, other) < SAME_MODEL


def _screened(text: str) -> str:
    from ..text.secrets import redact

    return " ".join(redact(text).split())
