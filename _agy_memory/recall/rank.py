"""Orders the scored items: exact identifiers first, then words, nudged by what is known of each item."""

from __future__ import annotations

from ..item import HISTORY, USER_TRUST, trust
from ..text.folding import caseless
from . import weights
from .hit import Exchange, Hit
from .prompt import Concept, Prompt


def rank(hits: list[Hit], prompt: Prompt) -> list[Hit]:
    """The hits with all their signals, best first."""
    for hit in hits:
        score = hit.score
        for signal, share in (_shares(hit, prompt) | hit.shares).items():
            if share:
                hit.signals[signal] = share * score
                score += share * score
        # An exchange about code is full of identifiers, and holding one does not make it the best.
        if not isinstance(hit, Exchange) and (exact := sum(is_exact(hit, each) for each in prompt.identifiers)):
            hit.signals["identifier"] = weights.EXACT * exact * (1 if hit.item.layer != HISTORY else 0.5)
    return best_first(hits)


def best_first(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, -hit.item.updated_at, hit.item.n))


def is_exact(hit: Hit, concept: Concept) -> bool:
    return concept in hit.own and f" {concept.word.term} " in f" {hit.packed} "


def _shares(hit: Hit, prompt: Prompt) -> dict[str, float]:
    item = hit.item
    shares = {
        "status": weights.STATUS.get(item.status, 0),
        "importance": weights.IMPORTANCE * (item.importance - 0.5),
        "confidence": weights.DOUBT * (1 - item.confidence),
        "trust": weights.DISTRUST * (USER_TRUST - trust(item)),
    }
    if prompt.accented:
        text = caseless(" ".join(part.text[:20_000] for part in hit.parts))
        shares["spelling"] = weights.SPELLING * sum(word in text for word in prompt.accented) / len(prompt.accented)
    is_dated = item.layer != HISTORY and item.kind != "fact"
    if is_dated and any(period.start <= item.at < period.end for period in prompt.periods):
        shares["date"] = weights.PERIOD / 2
    return shares
