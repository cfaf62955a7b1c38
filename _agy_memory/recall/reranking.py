"""The "reranker" signal: where a model that reads query and hit together puts the hit. Imported only if one is set."""

from __future__ import annotations

from ..errors import AgyMemoryError, notice
from ..item import ASSISTANT, HISTORY, USER
from ..llm.reranking import Reranker, scores_of
from . import weights
from .candidates import best_first, is_exact
from .hit import Hit
from .prompt import Prompt
from .quoting import passage

LONGEST = 700  # bytes of a hit: with the query, that fits a small model's 512 tokens


def weigh(prompt: Prompt, ranked: list[Hit], rerank: Reranker, deadline: float) -> list[Hit]:
    """The hits in their new order, or in their old one if the reranker fails. Call it outside any transaction."""
    # To a model, a former value answers as well as the present one.
    judged = [hit for hit in ranked[: weights.RERANKED] if "outdated" not in hit.signals]
    if len(judged) < 2:
        return ranked
    try:
        scores = scores_of(rerank, prompt.text, list(map(_document, judged)), deadline)
    except AgyMemoryError as error:
        notice(f"The search goes on without the reranker. {error}")
        return ranked
    most = weights.RERANK * max(hit.score - hit.signals.get("identifier", 0) for hit in judged)
    for hit, score in zip(judged, scores, strict=True):
        place = sum(other > score for other in scores)
        hit.signals["reranker"] = most / (1 + place / weights.RERANK_HALVED)
    for hit in ranked:  # an identifier keeps its lead over the most that the reranker can give
        if "identifier" in hit.signals:
            hit.signals["identifier"] += most * sum(is_exact(hit, each) for each in prompt.identifiers)
    return best_first(ranked)


def _document(hit: Hit) -> str:
    """The part of a hit that matches, with who said it or what it is about."""
    item = hit.item
    label = item.title or (item.speaker if item.layer == HISTORY else item.id)
    return f"{label}: " * (label not in ("", USER, ASSISTANT)) + passage(hit, LONGEST)
