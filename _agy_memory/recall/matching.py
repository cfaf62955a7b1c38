"""BM25: what each word of the prompt scores in an item."""

from __future__ import annotations

from math import log

from ..item import KNOWLEDGE
from ..store.lookup import Indexed
from . import weights
from .expand import Counts
from .hit import Hit
from .query import Concept, Query


class Matcher:
    """The prompt's terms as they weigh in one layer of the store."""

    def __init__(self, query: Query, layer: str, counts: Counts, totals: tuple[int, int]) -> None:
        self.layer = layer
        self.query = query
        self.holders: dict[str, int] = {}  # how many items hold each term
        self.values: dict[str, float] = {}  # what each promises, by which the items to score are picked
        self._senses: dict[str, list[tuple[Concept, float, float]]] = {}  # by term: concept, strength and rarity
        self._average_length = max(totals[1], 1) / max(totals[0], 1)
        self.concepts = list(query.concepts.values())
        if layer != KNOWLEDGE:  # "What about Caroline?" has only the name to go by
            self.concepts = [concept for concept in self.concepts if concept.in_history] or self.concepts
        self._weigh(counts, layer != KNOWLEDGE, totals[0] + weights.UNSEEN_ITEMS)

    def _weigh(self, counts: Counts, column: int, size: int) -> None:
        """Rarity goes from nearly 0 for a term that all items hold to 1 for one that one holds, at any size."""
        asked = self.query.asked
        whole, scale = log(size + 1), log((size + 1) / 1.5)
        for concept in self.concepts:
            least = 0
            for term, strength in concept.forms.items():
                if term in counts and (holders := counts[term][column]):
                    self.holders[term] = holders
                    rarity = (whole - log((holders if holders > least else least) + 0.5)) / scale
                    if term == concept.word.term:
                        least = holders  # a rare synonym does not make a usual word telling
                    self._senses.setdefault(term, []).append((concept, strength, rarity))
                    value = concept.worth * strength * rarity * (weights.ASKED if concept in asked else 1)
                    self.values[term] = self.values.get(term, 0) + value

    def match(self, indexed: Indexed) -> Hit:
        hit = Hit(*indexed)
        terms, labels = hit.terms, hit.labels
        k1, b = weights.SATURATION[self.layer]
        damping = k1 * (1 - b + b * hit.length / self._average_length)
        for term in dict.fromkeys(filter(self._senses.__contains__, terms)):
            count = terms.count(term)
            emphasis = 1 + weights.LABEL * (term in labels)
            saturated = emphasis * count * (k1 + 1) / (count + damping)
            for concept, strength, rarity in self._senses[term]:
                if (score := concept.worth * strength * rarity * saturated) > hit.own.get(concept, 0):
                    hit.own[concept] = score
                    hit.held[concept] = strength * emphasis * (1 + rarity) / 2
        hit.signals["words"] = sum(hit.own.values())
        if len(hit.own) > 1 and (phrases := self._phrase_score(hit)):
            hit.signals["phrase"] = phrases
        return hit

    def _phrase_score(self, hit: Hit) -> float:
        own, padded = hit.own, f" {hit.packed} "
        return weights.PHRASE * sum(
            own[first] + own[second]
            for first in own
            for second in first.followers
            if second in own and f" {first.word.term} {second.word.term} " in padded
        )
