"""Have we been here before? What the one pipeline finds for a situation, sorted by what it teaches."""

from __future__ import annotations

from math import sqrt

from ..item import Item
from ..store import links, revisions, rows
from ..store.database import Store
from ..store.rows import Filter
from . import pipeline, weights
from .hit import Hit
from .query import Query

MOST_SIMILAR = 3  # earlier errors that a new one brings up
MOST_LINKS = 20
MOST_WORTH = 20.0  # of a situation's words: a pasted log raises the bar no further

_STATUSES = (("failure",), ("success",), ("partial", "pending", ""))
_GROUP_OF_STATUS = {"failure": "warnings", "success": "worked"}
_GROUP_OF_KIND = {"learning": "lessons", "event": "events", "episode": "episodes", "procedure": "procedures"}
GROUPS = (*_GROUP_OF_STATUS.values(), "decisions", *_GROUP_OF_KIND.values())


def revisit(store: Store, situation: str, now: float, only: Filter, limit: int) -> dict[str, list[Hit]]:
    """By group, at most `limit` hits, best first."""

    def find(**conditions: str | tuple[str, ...]) -> list[Hit]:
        return _similar(store, Query(situation, now), only.also(**conditions), limit)

    groups = {name: list[Hit]() for name in GROUPS} | {name: find(kind=kind) for kind, name in _GROUP_OF_KIND.items()}
    # Apart, because two choices in one context say nearly the same, and would take one place.
    decisions = [hit for status in _STATUSES for hit in find(kind="decision", status=status)]
    decisions += _linked_decisions(store, groups["lessons"] + groups["events"], only)
    for decision in {hit.item.n: hit for hit in reversed(decisions)}.values():
        for choice in choices(store, decision.item):
            hit = Hit(choice)
            hit.signals = decision.signals
            groups[_GROUP_OF_STATUS.get(choice.status, "decisions")].append(hit)
    return {name: sorted(hits, key=lambda hit: -hit.score)[:limit] for name, hits in groups.items()}


def earlier_errors(store: Store, summary: str, now: float, only: Filter) -> list[Hit]:
    """Those with a resolution first."""
    hits = _similar(store, Query(summary, now), only.also(kind="event", category="error"), 10 * MOST_SIMILAR)
    return sorted(hits, key=lambda hit: "resolution" not in hit.item.details)[:MOST_SIMILAR]


def choices(store: Store, decision: Item) -> list[Item]:
    """What was chosen under a key, oldest first: the present choice, and the earlier ones that had an outcome."""
    pasts = [revisions.as_item(decision, past) for past in revisions.of(store, decision)]
    closed = {past.text: past for past in pasts if past.status not in ("pending", "")}
    if decision.status != "pending":  # a choice that is only being tried again keeps its earlier outcome
        closed.pop(decision.text, None)
    return [*closed.values(), decision]


def _similar(store: Store, query: Query, only: Filter, limit: int) -> list[Hit]:
    """`search` returns its best however weak, and a false warning is worse than none."""
    return [hit for hit in pipeline.search(store, query, only, 2 * limit) if _is_relevant(hit, query)][:limit]


def _is_relevant(hit: Hit, query: Query) -> bool:
    """As `prefetch` judges knowledge, but of the situation as a whole, and no stricter for an event."""
    worth = min(sum(concept.worth for concept in query.concepts.values()), MOST_WORTH)
    matched = sum(concept.worth * share for concept, share in hit.held.items())
    return "identifier" in hit.signals or matched >= weights.THRESHOLD * sqrt(worth)


def _linked_decisions(store: Store, hits: list[Hit], only: Filter) -> list[Hit]:
    found = []
    for hit in hits:
        numbers = [n for n, _, _ in links.neighbours(store, hit.item.n, MOST_LINKS)]
        for decision in rows.numbered(store, numbers, only.also(kind="decision")):
            found.append(Hit(decision))
            found[-1].signals["link"] = weights.LINK * hit.score
    return found
