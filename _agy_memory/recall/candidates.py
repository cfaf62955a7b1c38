"""Picks the items worth scoring, rare words first, and scores them. The cost follows the prompt and not the store."""

from __future__ import annotations

from collections.abc import Iterable
from math import log

from ..item import KNOWLEDGE
from ..store import lookup, usage
from ..store.database import Store
from ..store.rows import Filter
from . import weights
from .expand import Counts
from .hit import Hit
from .prompt import Concept
from .query import Query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Found = TypeVar("Found", bound=Hit)

SEEDS = 3  # the rarest terms, among whose holders the too common ones are looked for
MOST_COMMON_TERMS = 4
LATELY_USED = 100
LENIENT = 8  # the place from which the whole floor applies


class Effort:
    """For one layer: how many terms to look up, index entries to read, and items to score.

    An item is only scored if it promises `floor` of the best one's value. The first few need less. Items that hold the
    term `without` are passed over.
    """

    def __init__(self, *, terms: int, entries: int, items: int, floor: float, without: str = "") -> None:
        self.terms, self.entries, self.items, self.floor, self.without = terms, entries, items, floor, without


class Matcher:
    """The prompt's terms as they weigh in one layer of the store."""

    def __init__(self, query: Query, layer: str) -> None:
        self.layer = layer
        self.query = query
        items, words = query.totals[layer]
        self.holders: dict[str, int] = {}  # how many items hold each term
        self.values: dict[str, float] = {}  # what each promises, by which the items to score are picked
        self._senses: dict[str, list[tuple[Concept, float, float]]] = {}  # by term: concept, strength and rarity
        self._average_length = max(words, 1) / max(items, 1)
        self.concepts = query.concepts
        if layer != KNOWLEDGE:  # "What about Caroline?" has only the name to go by
            self.concepts = [concept for concept in self.concepts if concept.in_history] or self.concepts
        self._weigh(query.counts, layer != KNOWLEDGE, items + weights.UNSEEN_ITEMS)

    def _weigh(self, counts: Counts, column: int, size: int) -> None:
        """Rarity goes from nearly 0 for a term that all items hold to 1 for one that one holds, at any size."""
        asked = self.query.prompt.asked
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

    def read(self, store: Store, numbers: Iterable[int], only: Filter) -> list[Hit]:
        """The items of those rows that pass the filter, scored."""
        return [self.match(Hit(*row)) for row in lookup.fetch(store, list(numbers), only)]

    def match(self, hit: Found, usual_length: float = 0) -> Found:
        """Score a hit by BM25. `usual_length` stands in for the layer's average."""
        terms, labels = hit.terms, hit.labels
        k1, b = weights.SATURATION["exchange" if usual_length else self.layer]
        damping = k1 * (1 - b + b * hit.length / (usual_length or self._average_length))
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


def gather(store: Store, matcher: Matcher, only: Filter, effort: Effort, at_least: float = 0.0) -> list[Hit]:
    """The most promising items, not yet scored. Those whose terms are worth less than `at_least` are not read."""
    promise = _promise(store, matcher, only, effort, at_least)
    for n in matcher.query.chat.in_context:
        promise.pop(n, None)
    if len(promise) > effort.items:  # among equals, first those lately used, and then the last stored
        promise |= {n: promise[n] * 1.001 for n in usage.last_used(store, LATELY_USED) if n in promise}
    ranked = sorted(promise, reverse=True)
    ranked.sort(key=promise.__getitem__, reverse=True)
    hits: list[Hit] = []
    start, step = 0, effort.items
    while start < len(ranked) and len(hits) < effort.items:
        best = promise[hits[0].item.n if hits else ranked[start]]
        batch = []
        for place, n in enumerate(ranked[start : start + step], len(hits)):
            if promise[n] < max(at_least, best * effort.floor * min(place / LENIENT, 1)):
                break  # promises only fall from here, and the floor only rises
            batch.append(n)
        if not batch:
            break
        found = sorted(lookup.fetch(store, batch, only), key=lambda row: (promise[row[0].n], row[0].n), reverse=True)
        hits += [Hit(*row) for row in found[: effort.items - len(hits)]]
        start, step = start + len(batch), min(2 * step, 2_000)  # the filter may reject most of them
    return hits


def _promise(store: Store, matcher: Matcher, only: Filter, effort: Effort, at_least: float) -> dict[int, float]:
    """By row, the summed value of the terms that an item is seen to hold."""
    values = matcher.values
    terms = sorted(values, key=values.__getitem__, reverse=True)[: effort.terms]
    promise: dict[int, float] = {}

    def credit(holders: list[int], value: float) -> None:
        for n in holders:
            promise[n] = promise.get(n, 0.0) + value

    allowance, seeds, common = effort.entries, list[str](), list[str]()
    unread = sum(values[term] for term in terms)
    for term in terms:
        if unread < at_least and unread + max(promise.values(), default=0) < at_least:
            return {}  # no item can be good enough any more
        if matcher.holders[term] <= allowance:
            allowance -= matcher.holders[term]
            unread -= values[term]
            credit(lookup.holders(store, matcher.layer, [term], without=effort.without), values[term])
            seeds.append(term)
        else:
            common.append(term)
    for term in common[:MOST_COMMON_TERMS] if seeds else ():
        credit(lookup.holders(store, matcher.layer, seeds[:SEEDS], [term], without=effort.without), values[term])
    if common and (not seeds or values[common[0]] > values[seeds[0]] or only.conditions or len(promise) < effort.items):
        # What tells most is held by too many: take the newest that hold as many of these terms as possible.
        for many in range(min(len(common), MOST_COMMON_TERMS), 0, -1):
            groups = [[term] for term in common[:many]]
            found = lookup.newest_holders(store, matcher.layer, groups, only, effort.items, effort.without)
            credit([n for n in found if n not in promise], sum(values[term] for term in common[:many]))
            if len(found) == effort.items:
                break
    return promise
