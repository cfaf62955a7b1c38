"""The one way from a prompt to memories, for `search` and `prefetch` alike."""

from __future__ import annotations

from ..item import HISTORY, KNOWLEDGE, POLICIES
from ..store import lookup, rows
from ..store.database import Store
from ..store.rows import Filter
from . import context, conversation, graph, outdated, weights
from .expand import expand
from .gather import Effort, gather
from .hit import Context, Hit
from .matching import Matcher
from .query import Query
from .rank import distinct, rank
from .threshold import mark_irrelevant

# `prefetch` runs before every prompt and wants only strong matches. `search` was asked for, and digs.
QUICK = {
    KNOWLEDGE: Effort(terms=40, entries=600, items=24, floor=0.25),
    HISTORY: Effort(terms=12, entries=400, items=8, floor=0.6),
}
NEAR_MISSES = 5
SHORTEST_ENTRY = 30  # bytes


def search(store: Store, query: Query, only: Filter, limit: int) -> list[Hit]:
    """The best hits, however weak."""
    effort = Effort(terms=120, entries=20_000, items=300 + limit, floor=0.0)
    ranked = _ranked(store, query, only, dict.fromkeys(QUICK, effort))
    hits = distinct(ranked, 2 * limit)
    for hit in hits:
        if hit.item.layer == HISTORY and outdated.replaced_by(store, hit, only):
            hit.signals["outdated"] = weights.OUTDATED * hit.score
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def prefetch(store: Store, query: Query, only: Filter, budget: int, session: str = "") -> Context:
    """The standing items and the hits that pass the threshold, as text within the budget."""
    if query.is_trivial:
        return Context("", [], [])
    ranked = _ranked(store, query, only, QUICK)
    for hit in ranked:
        if hit.item.layer == HISTORY and not hit.left_out and hit.own:
            if session and hit.item.session == session and hit.kind == "message":
                hit.left_out = "was said in this conversation"
            elif fact := outdated.replaced_by(store, hit, only):
                hit.left_out = f"gives a former value of {fact}"
    mark_irrelevant(ranked, query)
    standing, total = rows.standing(store, only, budget // (2 * SHORTEST_ENTRY) + 1)
    leaders = [Hit(item) for item in standing]
    text, hits = context.within_budget(leaders, total - len(leaders), distinct(ranked, weights.MOST_HITS), budget)
    return Context(text, hits, [hit for hit in ranked if hit.left_out][:NEAR_MISSES])


def _ranked(store: Store, query: Query, only: Filter, efforts: dict[str, Effort]) -> list[Hit]:
    totals = lookup.totals(store)
    counts = expand(store, query)
    kinds = only.conditions.get("kind", tuple(POLICIES))
    layers = {POLICIES[kind].layer for kind in (kinds if isinstance(kinds, tuple) else [kinds])}
    hits: list[Hit] = []
    if KNOWLEDGE in layers:
        matcher = Matcher(query, KNOWLEDGE, counts, totals[KNOWLEDGE])
        hits = gather(store, matcher, only, efforts[KNOWLEDGE])
        hits += graph.follow_links(store, matcher, hits, only)
    if HISTORY in layers and totals[HISTORY][0]:
        matcher, effort = Matcher(query, HISTORY, counts, totals[HISTORY]), efforts[HISTORY]
        at_least = effort.floor * max((hit.score for hit in hits), default=0)
        messages = gather(store, matcher, only, effort, at_least)
        messages += conversation.add_neighbours(store, matcher, messages, only, effort.items // 6)
        conversation.lend_words(messages)
        hits = list({hit.item.n: hit for hit in hits + messages}.values())
    return rank(hits, query)
