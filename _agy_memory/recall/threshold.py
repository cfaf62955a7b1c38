"""Silence beats noise: decides which of the ranked hits are worth a place in the agent's context."""

from __future__ import annotations

from math import log2, sqrt

from ..item import HISTORY
from . import weights
from .hit import Hit
from .query import Concept, Query, Sentence


def mark_irrelevant(ranked: list[Hit], query: Query) -> None:
    """Set `left_out` on all hits that should not be shown."""
    asides = sum(not sentence.asks for sentence in query.sentences)
    sentences = [(sentence, _worth(sentence), _threshold(sentence, asides, query)) for sentence in query.sentences]
    shown: list[Hit] = []
    for hit in ranked:
        hit.left_out = hit.left_out or _too_weak(hit, sentences, shown) or _adds_nothing(hit, shown, sentences)
        if not hit.left_out:
            shown.append(hit)
    for hit in ranked:  # a link may rank below the hit that it leads from, or above
        is_invited = hit.left_out and hit.via and hit.via[0] is next(iter(shown), None)
        if is_invited and sum(map(_is_bystander, shown)) < weights.MOST_BYSTANDERS and "holds" not in hit.left_out:
            hit.left_out = ""
            shown.append(hit)
    for hit in shown:
        if hit.item.is_placeholder:
            hit.left_out = "is only the end of a link"


Weighed = list[tuple[Sentence, float, float]]  # each sentence with its worth and its threshold


def _worth(sentence: Sentence) -> float:
    return sum([concept.worth for concept in sentence.concepts])


def _threshold(sentence: Sentence, asides: int, query: Query) -> float:
    chances = 1 if sentence.asks else asides + (asides < len(query.sentences))
    return (
        weights.THRESHOLD + weights.PERSONAL * (sentence.is_personal and sentence.asks) + weights.ASIDE * log2(chances)
    )


def _too_weak(hit: Hit, sentences: Weighed, shown: list[Hit]) -> str:
    is_history = hit.item.layer == HISTORY
    if is_history and sum(other.item.layer == HISTORY for other in shown) >= weights.MOST_MESSAGES:
        return "better messages are shown"
    if "identifier" in hit.signals:
        return ""
    margin, relevance, needed = _best_margin(hit.held, sentences, is_history=is_history)
    return f"relevance {relevance:.2f} is below {needed:.2f}" if margin < 0 else ""


def _best_margin(held: dict[Concept, float], sentences: Weighed, *, is_history: bool) -> tuple[float, float, float]:
    """In the sentence that the words match best: relevance less threshold, relevance, threshold."""
    best = (-weights.THRESHOLD, 0.0, weights.THRESHOLD)
    for sentence, worth, needed in sentences:
        if matched := sum([concept.worth * share for concept, share in held.items() if concept in sentence.concepts]):
            relevance = matched / sqrt(worth)
            if is_history:
                needed = max(
                    needed - weights.THRESHOLD + weights.HISTORY_THRESHOLD, weights.HISTORY_COVERAGE * sqrt(worth)
                )
            best = max(best, (relevance - needed, relevance, needed))
    return best


def _adds_nothing(hit: Hit, shown: list[Hit], sentences: Weighed) -> str:
    if not shown or hit.score >= weights.RUNNER_UP * shown[0].score:
        return ""
    if shown[0].via and shown[0].via[0] is hit:
        return ""  # it tells why the best hit is the answer
    novel = {
        concept: share for concept, share in hit.held.items() if not any(concept in better.held for better in shown)
    }
    if any(concept.worth >= weights.IDENTIFIER for concept in novel):
        return ""
    if _best_margin(novel, sentences, is_history=hit.item.layer == HISTORY)[0] >= 0:
        return ""
    return f"adds nothing to {shown[0].id}"


def _is_bystander(hit: Hit) -> bool:
    return hit.via is not None
