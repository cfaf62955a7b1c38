"""BM25: what each word of the prompt scores in an item."""

from __future__ import annotations

from itertools import pairwise
from math import log

from ..item import KNOWLEDGE
from ..store.lookup import Indexed
from ..text.terms import SECTION
from . import weights
from .expand import Counts
from .hit import Hit
from .query import Concept, Query


class Matcher:
    """The prompt's terms as they weigh in one layer of the store."""

    def __init__(self, query: Query, layer: str, counts: Counts, totals: tuple[int, int]) -> None:
        self.layer = layer
        self.holders: dict[str, int] = {}  # how many items hold each term
        self.senses: dict[str, list[tuple[Concept, float, float]]] = {}  # by term: concept, strength and rarity
        self._size = totals[0] + weights.UNSEEN_ITEMS
        self._average_length = max(totals[1], 1) / max(totals[0], 1)
        self.query = query
        self._phrases: list[tuple[Concept, Concept]] | None = None
        column = layer != KNOWLEDGE
        concepts = list(query.concepts.values())
        if column:  # "What about Caroline?" has only the name to go by
            concepts = [concept for concept in concepts if concept.in_history] or concepts
        self.concepts = concepts
        for concept in concepts:
            for term, strength in concept.forms.items():
                if term in counts and (holders := counts[term][column]):
                    self.holders[term] = holders
                    # A rare synonym does not make a usual word telling.
                    rarity = self.rarity(max(holders, self.holders.get(concept.word.term, 0)))
                    self.senses.setdefault(term, []).append((concept, strength, rarity))

    def rarity(self, holders: int) -> float:
        """From nearly 0 for a term that all hold to 1 for one that one item holds, in a store of any size."""
        return log((self._size + 1) / (holders + 0.5)) / log((self._size + 1) / 1.5)

    def value(self, term: str) -> float:
        return sum([concept.worth * strength * rarity for concept, strength, rarity in self.senses[term]])

    def match(self, indexed: Indexed) -> Hit:
        hit = Hit(*indexed)
        terms = hit.terms
        labels = terms[: terms.index(SECTION.strip())]
        k1, b = weights.SATURATION[self.layer]
        damping = k1 * (1 - b + b * hit.length / self._average_length)
        for term in sorted(self.senses.keys() & terms):
            count = terms.count(term)
            emphasis = 1 + weights.LABEL * (term in labels)
            saturated = emphasis * count * (k1 + 1) / (count + damping)
            for concept, strength, rarity in self.senses[term]:
                if (score := concept.worth * strength * rarity * saturated) > hit.own.get(concept, 0):
                    hit.own[concept] = score
                    hit.held[concept] = strength * emphasis * (1 + rarity) / 2
        hit.signals["words"] = sum(hit.own.values())
        if len(hit.own) > 1 and (phrases := self._phrase_score(hit)):
            hit.signals["phrase"] = phrases
        return hit

    def _phrase_score(self, hit: Hit) -> float:
        if self._phrases is None:
            named = [concept for word in self.query.words if (concept := self.query.concepts.get(word.term))]
            self._phrases = list(dict.fromkeys(pairwise(named)))
        own, padded = hit.own, f" {hit.packed} "
        return weights.PHRASE * sum(
            own[first] + own[second]
            for first, second in self._phrases
            if first in own and second in own and f" {first.word.term} {second.word.term} " in padded
        )
