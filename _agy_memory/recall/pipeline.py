"""The one way from a prompt to memories, for `search` and `prefetch` alike.

The stages that only some prompts reach are imported there, because each module adds to the start of every process.
"""

from __future__ import annotations

from ..item import HISTORY, KNOWLEDGE, LOGGED, POLICIES
from ..store import lookup
from ..store.database import Store
from ..store.rows import Filter
from . import activation, graph, weights
from .expand import expand
from .gather import Effort, gather
from .hit import Hit
from .matching import Matcher
from .query import Query
from .rank import distinct, rank
from .threshold import mark_irrelevant

# `prefetch` runs before every prompt and wants only strong matches. `search` was asked for, and digs.
QUICK = {
    KNOWLEDGE: Effort(terms=32, entries=600, items=24, floor=0.6),
    HISTORY: Effort(terms=8, entries=400, items=8, floor=0.6),
}
NEAR_MISSES = 5


def search(store: Store, query: Query, only: Filter, limit: int) -> list[Hit]:
    """The best hits, however weak."""
    from . import outdated

    effort = Effort(terms=120, entries=20_000, items=300 + limit, floor=0.0)
    ranked = _ranked(store, query, only, dict.fromkeys(QUICK, effort), by_meaning=True)
    hits = distinct(ranked, 2 * limit)
    for hit in hits:
        if hit.item.layer == HISTORY and outdated.replaced_by(store, hit, only):
            hit.signals["outdated"] = weights.OUTDATED * hit.score
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def relevant(store: Store, query: Query, only: Filter) -> tuple[list[Hit], list[Hit]]:
    """The hits that pass the threshold, and the best of those that do not."""
    ranked = _ranked(store, query, only, QUICK)
    # Unless it holds an identifier that was asked for, no message takes the place of knowledge.
    ranked.sort(key=lambda hit: ("identifier" not in hit.signals, hit.item.layer == HISTORY))
    for hit in ranked:
        if hit.item.layer == HISTORY and hit.held and not hit.left_out:
            hit.left_out = _why_not_history(store, hit, query, only)
    mark_irrelevant(ranked, query)
    if query.meaning:
        ranked = query.meaning.review(store, query, ranked, only)
    return distinct(ranked, weights.MOST_HITS), [hit for hit in ranked if hit.left_out][:NEAR_MISSES]


def _why_not_history(store: Store, hit: Hit, query: Query, only: Filter) -> str:
    from . import outdated

    item = hit.item
    if query.session and item.session == query.session:
        return "is from this conversation"
    if (item.category, item.source) == ("action", LOGGED) and item.details.get("outcome") != "failure":
        return "is one of an agent's routine steps"
    if query.concepts.keys() >= set(hit.body):
        return "says nothing that the prompt does not"
    fact = outdated.replaced_by(store, hit, only)
    return fact and f"gives a former value of {fact}"


def _ranked(
    store: Store, query: Query, only: Filter, efforts: dict[str, Effort], *, by_meaning: bool = False
) -> list[Hit]:
    totals = lookup.totals(store)
    in_mind = _in_mind(store, query, only) if query.session else {}
    counts = expand(store, query)
    kinds = only.conditions.get("kind", tuple(POLICIES))
    layers = {POLICIES[kind].layer for kind in (kinds if isinstance(kinds, tuple) else [kinds])} & efforts.keys()
    hits: list[Hit] = []
    if KNOWLEDGE in layers:
        matcher = Matcher(query, KNOWLEDGE, counts, totals[KNOWLEDGE])
        hits = _knowledge(store, matcher, only, efforts[KNOWLEDGE], in_mind)
    if HISTORY in layers and totals[HISTORY][0]:
        to_beat = max((hit.score for hit in hits), default=0)
        history = _history(store, Matcher(query, HISTORY, counts, totals[HISTORY]), only, efforts[HISTORY], to_beat)
        hits = list({hit.item.n: hit for hit in hits + history}.values())  # a link may have led to an event too
    if by_meaning and query.meaning:
        for layer in sorted(layers):
            hits += query.meaning.weigh(store, Matcher(query, layer, counts, totals[layer]), hits, only)
    return rank(hits, query)


def _knowledge(store: Store, matcher: Matcher, only: Filter, effort: Effort, in_mind: dict[int, float]) -> list[Hit]:
    hits = gather(store, matcher, only, effort)
    if in_mind:
        from . import working_memory

        hits += working_memory.attend(store, matcher, hits, in_mind, only)
    hits += graph.follow_links(store, matcher, hits, only)
    activation.activate(store, hits, matcher.query.now)
    return hits


def _history(store: Store, matcher: Matcher, only: Filter, effort: Effort, to_beat: float) -> list[Hit]:
    hits = gather(store, matcher, only, effort, effort.floor * to_beat)
    if not hits and not matcher.query.periods:
        return []
    from . import conversation

    hits += conversation.add_dated(store, matcher, hits, only, effort.items // 6)
    hits += conversation.add_neighbours(store, matcher, hits, only, effort.items // 6)
    conversation.lend_words(hits)
    return hits


def _in_mind(store: Store, query: Query, only: Filter) -> dict[int, float]:
    """What the session's prompts found, and what its last turn speaks of. That joins the query as its subject."""
    from . import working_memory

    text, at = working_memory.last_turn(store, query.session)
    turn = Query(text, query.now)
    spoken_of = _ranked(store, turn, only, {KNOWLEDGE: QUICK[KNOWLEDGE]}) if text else []
    mark_irrelevant(spoken_of, turn)
    named = [(hit.item.n, at) for hit in distinct(spoken_of, weights.MOST_HITS) if not hit.via]
    if in_mind := working_memory.focus(store, query.session, named, query.now):
        working_memory.add_subject(store, query, in_mind)
    return in_mind
