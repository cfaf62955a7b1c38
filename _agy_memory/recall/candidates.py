"""Pick the items worth scoring, rare words first, and rank them, at a cost that follows the prompt, not the store."""

from __future__ import annotations

from collections.abc import Iterable
from math import log

from ..item import HISTORY, KNOWLEDGE, TYPE_CHECKING, Origin, trust
from ..store import index, links, usage
from ..store.database import Store
from ..store.read import ALL, Filter
from ..text.words import caseless, content_terms
from . import weights
from .hit import Exchange, Hit
from .prompt import Concept, Prompt
from .query import Counts, Query

if TYPE_CHECKING:
    from typing import TypeVar

    Found = TypeVar("Found", bound=Hit)

SEEDS = 3  # the rarest terms, among whose holders the too common ones are looked for
MOST_COMMON_TERMS = 4
LATELY_USED = 100
LENIENT = 8  # the place from which the whole floor applies

LINKED_FROM = 4  # the best hits, whose links are followed
LINKS_READ = 40  # links of one item that are read, each way


class Effort:
    """Limit the work in one layer: how many terms to look up, index entries to read, and items to score.

    An item is only scored if it promises `floor` of the best one's value. The first few need less. Items that hold the
    term `without` are passed over.
    """

    def __init__(self, *, terms: int, entries: int, items: int, floor: float, without: str = "") -> None:
        self.terms, self.entries, self.items, self.floor, self.without = terms, entries, items, floor, without


class Matcher:
    """Weigh the prompt's terms in one layer of the store, and score items by them."""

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
        """Work out each term's rarity: nearly 0 if all items hold it and 1 if one does, in a store of any size."""
        asked = self.query.prompt.asked
        whole, scale = log(size + 1), log((size + 1) / 1.5)
        for concept in self.concepts:
            least = 0
            for term, strength in concept.forms.items():
                if term in counts and (holders := counts[term][column]):
                    self.holders[term] = holders
                    rarity = (whole - log((holders if holders > least else least) + 0.5)) / scale
                    if term == concept.word.term:
                        least = holders  # a rare synonym does not make a usual word rare
                    self._senses.setdefault(term, []).append((concept, strength, rarity))
                    value = concept.worth * strength * rarity * (weights.ASKED if concept in asked else 1)
                    self.values[term] = self.values.get(term, 0) + value

    def read(self, store: Store, numbers: Iterable[int], only: Filter) -> list[Hit]:
        """Return the items of those rows that pass the filter, scored."""
        return list(map(self.match, read_hits(store, numbers, only)))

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


def read_hits(store: Store, numbers: Iterable[int], only: Filter = ALL) -> list[Hit]:
    """Return the items of some rows that pass a filter, not yet scored."""
    return [Hit(*row) for row in index.fetch(store, list(numbers), only)]


def newest_hits(store: Store, groups: list[list[str]], only: Filter, limit: int) -> list[Hit]:
    """Return the last entries of history that hold a term of each group, not yet scored."""
    return read_hits(store, index.newest_holders(store, HISTORY, groups, only, limit))


def gather(store: Store, matcher: Matcher, only: Filter, effort: Effort, at_least: float = 0.0) -> list[Hit]:
    """Return the most promising items, not yet scored. None is read whose terms are worth less than `at_least`."""
    promise = _estimated_scores(store, matcher, only, effort, at_least)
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
        found = sorted(index.fetch(store, batch, only), key=lambda row: (promise[row[0].n], row[0].n), reverse=True)
        hits += [Hit(*row) for row in found[: effort.items - len(hits)]]
        start, step = start + len(batch), min(2 * step, 2_000)  # the filter may reject most of them
    return hits


def follow_links(store: Store, matcher: Matcher, hits: list[Hit], only: Filter) -> list[Hit]:
    """Return the hits and the items that the best are linked to, each with credit for a link to a better one."""
    known = {hit.item.n: hit for hit in hits}
    for seed in sorted(hits, key=lambda hit: -hit.signals["words"])[:LINKED_FROM]:
        neighbours = _neighbours(store, matcher, seed.item.n, known, only)
        # A name that only a link has made says nothing itself, and leads on to what else names it.
        names = [n for n, relation, _ in neighbours if relation == links.MENTIONS and n in known]
        for name in [n for n in names if known[n].item.is_placeholder][:LINKED_FROM]:
            further = _neighbours(store, matcher, name, known, only)
            neighbours += [link for link in further if link[1] == links.MENTIONS and link[0] != seed.item.n]
        for n, relation, outward in neighbours:
            if n in known and n != seed.item.n:
                _lend(seed, known[n], _named_by(relation, matcher), len(neighbours), (seed, relation, outward))
    return list(known.values())


def rank(hits: list[Hit], prompt: Prompt) -> list[Hit]:
    """Return the hits with all their signals, best first."""
    for hit in hits:
        score = hit.score
        for signal, share in (_standing_shares(hit, prompt) | hit.shares).items():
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


def _estimated_scores(
    store: Store, matcher: Matcher, only: Filter, effort: Effort, at_least: float
) -> dict[int, float]:
    """Return, by row, the summed value of the terms that an item is seen to hold."""
    values = matcher.values
    terms = sorted(values, key=values.__getitem__, reverse=True)[: effort.terms]
    promise: dict[int, float] = {}

    def credit(holders: list[int], value: float) -> None:
        added = {n: promise[n] + value for n in promise.keys() & holders}  # few are shared, and the rest needs no loop
        promise.update(dict.fromkeys(holders, value) | added)

    allowance, seeds, common = effort.entries, list[str](), list[str]()
    unread = sum(values[term] for term in terms)
    for term in terms:
        if unread < at_least and unread + max(promise.values(), default=0) < at_least:
            return {}  # no item can be good enough any more
        if matcher.holders[term] <= allowance:
            allowance -= matcher.holders[term]
            unread -= values[term]
            credit(index.holders(store, matcher.layer, [term], without=effort.without), values[term])
            seeds.append(term)
        else:
            common.append(term)
    for term in common[:MOST_COMMON_TERMS] if seeds else ():
        credit(index.holders(store, matcher.layer, seeds[:SEEDS], [term], without=effort.without), values[term])
    if common and (not seeds or values[common[0]] > values[seeds[0]] or only.is_narrow or len(promise) < effort.items):
        # The best terms are held by too many: take the newest that hold as many of these terms as possible.
        for many in range(min(len(common), MOST_COMMON_TERMS), 0, -1):
            groups = [[term] for term in common[:many]]
            found = index.newest_holders(store, matcher.layer, groups, only, effort.items, effort.without)
            credit([n for n in found if n not in promise], sum(values[term] for term in common[:many]))
            if len(found) == effort.items:
                break
    return promise


def _neighbours(store: Store, matcher: Matcher, n: int, known: dict[int, Hit], only: Filter) -> list[links.Neighbour]:
    """Return an item's links. Their other ends are added to what is `known`."""
    found = links.neighbours(store, n, LINKS_READ)
    if new := [other for other, _, _ in found if other not in known]:
        known |= {hit.item.n: hit for hit in matcher.read(store, new, only)}
    return found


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


def _standing_shares(hit: Hit, prompt: Prompt) -> dict[str, float]:
    item = hit.item
    shares = {
        "status": weights.STATUS.get(item.status, 0),
        "importance": weights.IMPORTANCE * (item.importance - 0.5),
        "confidence": weights.DOUBT * (1 - item.confidence),
        "trust": weights.DISTRUST * (Origin.TRUST[Origin.USER] - trust(item)) * (item.kind != "message"),
    }
    if prompt.accented:
        text = caseless(" ".join(part.text[:20_000] for part in hit.parts))
        shares["spelling"] = weights.SPELLING * sum(word in text for word in prompt.accented) / len(prompt.accented)
    is_dated = item.layer != HISTORY and item.kind != "fact"
    if is_dated and any(period.start <= item.at < period.end for period in prompt.periods):
        shares["date"] = weights.PERIOD / 2
    return shares
