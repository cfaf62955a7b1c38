"""Picks the items worth scoring, at a cost that follows the prompt and not the store: rare words first."""

from __future__ import annotations

from ..store import lookup, usage
from ..store.database import Store
from ..store.rows import Filter
from .hit import Hit
from .matching import Matcher

SEEDS = 3  # the rarest terms, among whose holders the too common ones are looked for
MOST_COMMON_TERMS = 4
LATELY_USED = 100
LENIENT = 8  # the place from which the whole floor applies


class Effort:
    """For one layer: how many terms to look up, index entries to read, and items to score.

    An item is only scored if it promises `floor` of the best one's value. The first few need less.
    """

    def __init__(self, *, terms: int, entries: int, items: int, floor: float) -> None:
        self.terms, self.entries, self.items, self.floor = terms, entries, items, floor


def gather(store: Store, matcher: Matcher, only: Filter, effort: Effort, at_least: float = 0.0) -> list[Hit]:
    """The scored items. Those whose terms are worth less than `at_least` are not read."""
    promise = _promise(store, matcher, only, effort, at_least)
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
        hits += map(matcher.match, found[: effort.items - len(hits)])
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
            credit(lookup.holders(store, matcher.layer, [term]), values[term])
            seeds.append(term)
        else:
            common.append(term)
    for term in common[:MOST_COMMON_TERMS] if seeds else ():
        credit(lookup.holders(store, matcher.layer, seeds[:SEEDS], [term]), values[term])
    if common and (not seeds or values[common[0]] > values[seeds[0]] or only.conditions or len(promise) < effort.items):
        # What tells most is held by too many: take the newest that hold as many of these terms as possible.
        for many in range(min(len(common), MOST_COMMON_TERMS), 0, -1):
            found = lookup.newest_holders(store, matcher.layer, [[term] for term in common[:many]], only, effort.items)
            credit([n for n in found if n not in promise], sum(values[term] for term in common[:many]))
            if len(found) == effort.items:
                break
    return promise
