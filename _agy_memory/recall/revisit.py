"""Have we been here before? What the one pipeline finds for a situation, sorted by what it teaches."""

from __future__ import annotations

from math import sqrt

from ..item import Item, Value
from ..store import links, revisions, rows
from ..store.database import Store
from ..store.rows import Filter
from . import pipeline, weights
from .hit import Hit
from .query import Query

MOST_SIMILAR = 3  # earlier errors that a new one brings up
MOST_LINKS = 20
LOW_BAR, HIGH_BAR = 0.55, 0.75  # for the worth of the matched words over the root of all words' worth
MOST_WORTH = 20.0  # of a situation's words: a pasted log raises the bar no further

_STATUSES = (("failure",), ("success",), ("partial", "pending", ""))
_GROUP_OF_STATUS = {"failure": "warnings", "success": "worked"}
_GROUP_OF_KIND = {"learning": "lessons", "event": "events", "episode": "episodes", "procedure": "procedures"}
GROUPS = (*_GROUP_OF_STATUS.values(), "decisions", *_GROUP_OF_KIND.values())


def revisit(store: Store, situation: str, now: float, only: Filter, limit: int) -> dict[str, list[Hit]]:
    """By group, at most `limit` hits, best first."""

    def find(text: str, **conditions: Value) -> list[Hit]:
        return _similar(store, Query(text, now), only.also(**conditions), limit)

    def find_decisions(text: str) -> list[Hit]:
        # Apart, because two choices in one context say nearly the same, and would take one place.
        return [hit for status in _STATUSES for hit in find(text, kind="decision", status=status)]

    found = {name: find(situation, kind=kind) for kind, name in _GROUP_OF_KIND.items()}
    decisions = find_decisions(situation) + _linked_decisions(store, found["lessons"] + found["events"], only)
    # An error and the decision that answered it share more words with each other than with a retelling.
    if found["events"] and not decisions:
        decisions = find_decisions(found["events"][0].text)
    elif decisions and not found["events"]:
        best = max(decisions, key=lambda hit: hit.score)
        found["events"] = find(str(best.item.details.get("context", best.text)), kind="event")
    groups = {name: found.get(name, []) for name in GROUPS}
    for decision in {hit.item.n: hit for hit in reversed(decisions)}.values():
        for choice in reversed(choices(store, decision.item)):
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
    pasts = revisions.states(store, decision)
    closed = {past.text: past for past in pasts if past.status not in ("pending", "")}
    if decision.status != "pending":  # a choice that is only being tried again keeps its earlier outcome
        closed.pop(decision.text, None)
    return [*closed.values(), decision]


def _similar(store: Store, query: Query, only: Filter, limit: int) -> list[Hit]:
    """`search` returns its best however weak, and a false warning is worse than none."""
    return [hit for hit in pipeline.search(store, query, only, 2 * limit) if _is_relevant(hit, query)][:limit]


def _is_relevant(hit: Hit, query: Query) -> bool:
    """A single shared word is mostly chance, unless it is most of the situation or names the item's subject."""
    worth = min(sum(concept.worth for concept in query.concepts.values()), MOST_WORTH)
    labels = set(hit.labels)
    is_telling = len(hit.held) > 1 or any(labels & concept.forms.keys() for concept in hit.held)
    matched = sum(concept.worth * share for concept, share in hit.held.items())
    return "identifier" in hit.signals or matched >= (LOW_BAR if is_telling else HIGH_BAR) * sqrt(worth)


def _linked_decisions(store: Store, hits: list[Hit], only: Filter) -> list[Hit]:
    found = []
    for hit in hits:
        numbers = [n for n, _, _ in links.neighbours(store, hit.item.n, MOST_LINKS)]
        for decision in rows.numbered(store, numbers, only.also(kind="decision")):
            found.append(Hit(decision))
            found[-1].signals["link"] = weights.LINK * hit.score
    return found
