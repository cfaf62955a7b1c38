"""Orders the scored items: exact identifiers first, then words, nudged by what is known of each item."""

from __future__ import annotations

from ..item import HISTORY, USER_TRUST, trust
from ..text import identifiers
from ..text.terms import SECTION
from . import weights
from .hit import Hit
from .query import Concept, Query


def rank(hits: list[Hit], query: Query) -> list[Hit]:
    """Best first, with `left_out` set on those that hold the twin of an identifier that was asked for."""
    asked = query.identifiers
    for hit in hits:
        score = hit.score
        for signal, share in (_shares(hit, query) | hit.shares).items():
            if share:
                hit.signals[signal] = share * score
                score += share * score
        if exact := sum(is_exact(hit, concept) for concept in asked):
            hit.signals["identifier"] = weights.EXACT * exact * (1 if hit.item.layer != HISTORY else 0.5)
        elif asked and (twin := _twin(hit, query)):
            hit.left_out = f"holds {twin}, which is not what was asked for"
    return sorted(hits, key=lambda hit: (-hit.score, -hit.item.updated_at, hit.item.n))


def is_exact(hit: Hit, concept: Concept) -> bool:
    return concept in hit.own and f" {concept.word.term} " in f" {hit.packed} "


def distinct(hits: list[Hit], limit: int) -> list[Hit]:
    """The first hits that are not left out; one that says the same as a better one takes no place."""
    kept: list[tuple[Hit, set[str]]] = []
    for hit in hits:
        if len(kept) == limit:
            break
        if hit.left_out:
            continue
        terms = set(hit.body)
        if same := next((better for better, its in kept[-50:] if _say_the_same(terms, its)), None):
            hit.left_out = f"says the same as {same.id}"
        else:
            kept.append((hit, terms))
    return [hit for hit, _ in kept]


def _shares(hit: Hit, query: Query) -> dict[str, float]:
    item = hit.item
    shares = {
        "status": weights.STATUS.get(item.status, 0),
        "importance": weights.IMPORTANCE * (item.importance - 0.5),
        "confidence": weights.DOUBT * (1 - item.confidence),
        "trust": weights.DISTRUST * (USER_TRUST - trust(item)),
    }
    if item.layer == HISTORY:
        from . import conversation

        shares |= conversation.shares(hit, query)
    elif any(period.start <= item.at < period.end for period in query.periods) and item.kind != "fact":
        shares["date"] = weights.PERIOD / 2
    return shares


def _twin(hit: Hit, query: Query) -> str:
    """The item's identifier that could be taken for one of those asked for."""
    labels, body, other = hit.packed.split(SECTION)
    # The numbers among the other forms are pieces of identifiers, not numbers that the item states.
    held = {term for term in f"{labels} {body}".split() if not term.isalpha()}
    held |= {term for term in other.split() if not term.isalnum()}
    # A question about an address is not answered with any other. A paste bars only those that look like its own.
    is_twin = identifiers.look_alike if query.is_long else identifiers.are_twins
    for concept in query.identifiers:
        wanted = concept.word.term
        if concept.word.shape == identifiers.NUMBER and hit.item.layer == HISTORY:
            continue  # a conversation is full of numbers
        for term in sorted(held):
            if is_twin(wanted, term):
                return term
    return ""


def _say_the_same(one: set[str], other: set[str]) -> bool:
    """Nearly all words agree, and no identifier or number differs."""
    shared = len(one & other)
    return bool(shared) and shared >= weights.DUPLICATE * len(one | other) and all(map(str.isalpha, one ^ other))
