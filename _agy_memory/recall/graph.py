"""Follows links one hop, in both directions: each end borrows the words that the other matches."""

from __future__ import annotations

from ..store import links
from ..store.database import Store
from ..store.rows import Filter
from ..text.words import content_terms
from . import weights
from .candidates import Matcher
from .hit import Hit
from .prompt import Concept

SEEDS = 4  # the best hits, whose links are followed
REACH = 40  # links of one item that are read, each way


def follow_links(store: Store, matcher: Matcher, hits: list[Hit], only: Filter) -> list[Hit]:
    """The hits and the items that the best are linked to, each with credit for a link to a better one."""
    known = {hit.item.n: hit for hit in hits}
    for seed in sorted(hits, key=lambda hit: -hit.signals["words"])[:SEEDS]:
        neighbours = links.neighbours(store, seed.item.n, REACH)
        if new := [n for n, _, _ in neighbours if n not in known]:
            known |= {hit.item.n: hit for hit in matcher.read(store, new, only)}
        for n, relation, outward in neighbours:
            if n in known and n != seed.item.n:
                _lend(seed, known[n], _named_by(relation, matcher), len(neighbours), (seed, relation, outward))
    return list(known.values())


def _named_by(relation: str, matcher: Matcher) -> dict[Concept, float]:
    terms = content_terms(relation.replace("_", " "))
    named = {concept: max(concept.forms.get(term, 0) for term in terms) for concept in matcher.concepts if terms}
    return {concept: strength * weights.RELATION for concept, strength in named.items() if strength}


def _lend(seed: Hit, hit: Hit, named: dict[Concept, float], fan: int, via: tuple[Hit, str, bool]) -> None:
    adds_words = any(concept not in seed.own for concept in (*hit.own, *named))
    share = weights.NAMED_LINK if named else weights.LINK / (1 if adds_words else 1 + weights.HUB * fan)
    offered = {concept: (share * score, share * seed.held[concept]) for concept, score in seed.own.items()}
    offered |= {concept: (concept.worth * strength, strength) for concept, strength in named.items()}
    gain = sum(score for concept, (score, _) in offered.items() if concept not in hit.own)
    if gain > hit.signals.get("link", 0):
        hit.signals["link"] = gain
        hit.held |= {concept: strength for concept, (_, strength) in offered.items() if concept not in hit.own}
        if hit.signals["words"] < min(seed.signals["words"], 2 * gain):  # it is here for the link more than by itself
            hit.via = via
