"""Embeddings from Ollama, and from any server that speaks OpenAI's protocol."""

from __future__ import annotations

from collections.abc import Callable

from ..item import Value
from . import http
from .addresses import ollama_url, openai_headers, openai_url
from .errors import ModelError

TIMEOUT = 300.0  # seconds for a batch, which may have to load the model first. Recall has its own deadline.
SHORTEST = 40  # characters; if a server calls these too many, the length is not the cause
TOO_LONG = ("context length", "too large to process")  # as Ollama, OpenAI and llama-server say it


def served(provider: str, model: str) -> Callable[[list[str]], Value]:
    request = {"ollama": _ollama, "openai": _openai}[provider]

    def embed(texts: list[str]) -> Value:
        """One text with too many tokens fails its whole batch: find it by halving the batch, then halve it."""
        try:
            return request(model, texts)
        except ModelError as error:
            if not any(words in str(error) for words in TOO_LONG) or max(map(len, texts)) <= SHORTEST:
                raise
        if half := len(texts) // 2:
            return [*embed(texts[:half]), *embed(texts[half:])]
        return embed([texts[0][: len(texts[0]) // 2]])

    return embed


def _ollama(model: str, texts: list[str]) -> Value:
    body = {"model": model, "input": texts, "truncate": True}
    return http.post(f"{ollama_url()}/api/embed", body, timeout=TIMEOUT)["embeddings"]


def _openai(model: str, texts: list[str]) -> Value:
    body = {"model": model, "input": texts}
    entries = http.post(f"{openai_url()}/embeddings", body, timeout=TIMEOUT, headers=openai_headers())["data"]
    # Some servers leave out an index of 0, some all indexes, and some send only zeros. The sort is stable.
    return [entry["embedding"] for entry in sorted(entries, key=lambda entry: entry.get("index") or 0)]
