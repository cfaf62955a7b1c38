"""Have a user's function or a server's `/rerank` call score texts for a query, and check the scores."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import isfinite
from urllib.parse import urlsplit

from ..config import setting
from ..errors import ModelError, UsageError
from ..text.secrets import redact
from . import http
from .providers import bearer

Reranker = Callable[[str, list[str]], Iterable[float]]  # for a query and texts, a score for each; higher is better

SETTING = "AGY_MEMORY_RERANK"
LONGEST_QUERY = 400  # characters
TIMEOUT = 30.0  # seconds after which a request that has missed its deadline is given up
_NAME, _WANTED = "The reranker", "one finite number for each text"


def scores_of(rerank: Reranker, query: str, texts: list[str], deadline: float) -> list[float]:
    """Return one score for each text, within `deadline` seconds. The reranker sees no secret."""
    query, texts = redact(query)[:LONGEST_QUERY], list(map(redact, texts))

    def ask() -> list[float]:
        return http.guarded(_NAME, _WANTED, lambda: [float(score) for score in rerank(query, texts)])

    found = http.in_time(_NAME, deadline, ask)
    if len(found) != len(texts) or not all(map(isfinite, found)):
        raise ModelError(f"{_NAME} returned {len(found)} scores for {len(texts)} texts. It must return {_WANTED}.")
    return found


def address() -> str:
    """Return the address of the server's call; empty if none is set."""
    url = setting(SETTING, "none").strip().rstrip("/")
    if url == "none":
        return ""
    if not url.startswith(("http://", "https://")):
        raise UsageError(f"{SETTING} is {url!r:.80}. Use an address such as http://127.0.0.1:8080/v1/rerank, or none.")
    return url if "rerank" in urlsplit(url).path else f"{url}/rerank"


def served(query: str, texts: list[str]) -> list[float]:
    """Make the call that llama.cpp, Jina and Cohere share. Their results come best first, each with its index."""
    model = setting(f"{SETTING}_MODEL")
    body = {"query": query, "documents": texts, "top_n": len(texts)} | ({"model": model} if model else {})
    reply = http.exchange(address(), body, timeout=TIMEOUT, headers=bearer(f"{SETTING}_KEY"))
    by_index = {result["index"]: result["relevance_score"] for result in reply["results"]}
    return [by_index[index] for index in range(len(texts))]
