"""From a prompt to memories. `search`, `prefetch`, `revisit` and MCP take the same stages, and `relevance` judges.

The stages that only some prompts reach are imported there, because each module adds to the start of every process.
"""

from __future__ import annotations

from itertools import pairwise

from .. import clock
from ..config import setting
from ..item import HISTORY, HISTORY_KINDS, KNOWLEDGE, KNOWLEDGE_KINDS, POLICIES, Item
from ..records import text_argument
from ..store import project_names
from ..store.database import Store
from ..store.read import Filter
from ..text import cues
from . import activation, candidates, relevance, weights
from .candidates import Effort, Matcher, best_first, gather, rank
from .hit import Exchange, Hit
from .prompt import Prompt
from .query import Chat, Query
from .relevance import Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..llm.embedding import Function
    from ..llm.reranking import Reranker
    from .meaning import Meaning

# `prefetch` runs before every prompt and wants only strong matches. `search` was asked for, and digs.
QUICK = Effort(terms=32, entries=600, items=24, floor=0.6)
WIDE = Effort(terms=120, entries=5_000, items=40, floor=0.0)
SEARCH_DEADLINE = 3.0  # seconds that a search waits for an embedder, and again for a reranker


def meaning_of(
    store: Store, prompt: Prompt, embed: Function | None, deadline: float, project: str, session: str = ""
) -> Meaning | None:
    """The prompt's vector, if vectors are on. Call it outside any transaction."""
    if embed is None and setting("AGY_MEMORY_EMBED", "none") == "none":
        return None
    from ..store import pauses
    from . import meaning

    if pauses.holds_now(store, project, session):  # then no prompt goes to an embedder
        return None
    return meaning.understand(store, prompt, embed, deadline)


def understand(store: Store, prompt: Prompt, session: str, only: Filter) -> Query:
    """The query for a prompt of a conversation: what its prompts found and its last turn spoke of is in mind."""
    chat = Chat(store, session, prompt.now)
    if not session:
        return Query(store, prompt, chat)

    named = []
    if chat.last_turn:
        turn = Query(store, Prompt(activation.opening_of(chat.last_turn), prompt.now))
        spoken_of = relevance.select(store, turn, rank(_knowledge(store, turn, only, QUICK), turn.prompt), only).shown
        named = [(hit.item.n, chat.last_turn[-1].at) for hit in spoken_of if not hit.via]
    in_mind = activation.focus(store, session, named, prompt.now)
    return Query(store, prompt, chat, in_mind, activation.subject(store, prompt, in_mind) if in_mind else [])


def recall(store: Store, query: Query, only: Filter, meaning: Meaning | None = None) -> Selection:
    """What helps with a prompt: knowledge, the user's earlier rules, and exchanges up to their threads' ends."""
    known = rank(_knowledge(store, query, only, QUICK), query.prompt)
    if meaning:
        known = meaning.with_paraphrase(store, query.prompt, known, only)
    told = rank(_exchanges(store, query, only, known), query.prompt)
    selection = relevance.select(store, query, known + told, only)
    if meaning:
        selection.shown = meaning.reordered(query.prompt, selection.shown)
    return (
        _with_what_followed(store, selection, query, only)
        if selection.shown and query.totals[HISTORY][0]
        else selection
    )


def recall_elsewhere(store: Store, prompt: Prompt, only: Filter) -> list[Hit]:
    """Return what helps from another project that a prompt names, as in "how did we do that in ledger?"."""
    words = [word.strip("?!.,:;'\"`") for word in prompt.text.lower().split()] if not prompt.is_long else []
    names = [
        name for before, name in pairwise(words) if before in cues.IN_A_PROJECT and (prompt.asks or prompt.points_back)
    ]
    names += [name for name, after in pairwise(words) if after in cues.A_PROJECT]
    for project in project_names.called(store, names) if names else ():
        if project != only.seen_from:
            rest = [
                word
                for word, bare in zip(prompt.text.split(), words, strict=True)
                if bare != project.rpartition("/")[2].lower()
            ]
            theirs = Filter(project, **only.conditions).also(project=project)
            found = recall(store, Query(store, Prompt(" ".join(rest) + "?" * prompt.asks, prompt.now)), theirs).shown
            for hit in found:
                hit.is_from_elsewhere = True
            return found
    return []


def _with_what_followed(store: Store, selection: Selection, query: Query, only: Filter) -> Selection:
    """Give the hits their corrections, their conversations' ends, and the user's later words on them."""
    from . import exchanges

    for hit in selection.shown:
        if isinstance(hit, Exchange):
            hit.correction = exchanges.correction_of(store, hit)
    selection = relevance.told_once(store, selection, only)
    shown = {part.item.n for hit in selection.shown for part in hit.parts}
    for hit in selection.shown:
        if hit.is_told_to_the_end:
            exchanges.follow_to_the_end(store, hit, query, only, shown)
        exchanges.add_later_word(store, hit, query, only, shown)
        shown.update(later.item.n for later in hit.later)
    return selection


def related(store: Store, text: str, only: Filter) -> list[Hit]:
    """Return the knowledge that a text may bear on, best first. Twins stay, as the text may give one a new value."""
    query = Query(store, Prompt(text, clock.now()))
    return rank(_knowledge(store, query, only, WIDE), query.prompt)


def spoken_of(store: Store, text: str, only: Filter) -> Item | None:
    """Return the item of knowledge that has the most of a text's words, if that is a name or more than one."""
    best = related(store, text, only)[:1]
    return next((it.item for it in best if len(it.own) > 1 or sum(c.worth for c in it.own) >= weights.RARE_WORD), None)


def best_items(
    store: Store, query: Query, only: Filter, limit: int, bar: weights.Bar, meaning: Meaning | None = None
) -> list[Hit]:
    """The best single items that reach the bar. One that gives a replaced value, or is an echo, comes later."""

    from . import messages

    effort = Effort(terms=120, entries=20_000, items=300 + limit, floor=0.0)
    kinds = only.conditions.get("kind", tuple(POLICIES))
    layers = {POLICIES[kind].layer for kind in (kinds if isinstance(kinds, tuple) else [kinds])}
    hits = _knowledge(store, query, only, effort) if KNOWLEDGE in layers else []
    if HISTORY in layers and query.totals[HISTORY][0]:
        found = messages.find(store, query, only, effort)
        hits = list({hit.item.n: hit for hit in hits + found}.values())  # a link may have led to an event too
    if meaning:
        for layer in sorted(layers):
            hits += meaning.weigh(store, Matcher(query, layer), hits, only)
    hits = relevance.sift(query, rank(hits, query.prompt), bar, 2 * limit)
    for hit in hits:
        if hit.item.layer == HISTORY and relevance.replaced_by(store, hit, only):
            hit.signals["outdated"] = weights.OUTDATED * hit.score
    for hit in relevance.echoes(hits):
        hit.signals["echo"] = weights.ECHO * hit.score
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def search(
    store: Store,
    text: str,
    only: Filter,
    limit: int,
    now: float | None = None,
    embed: Function | None = None,
    rerank: Reranker | None = None,
    *,
    is_browsing: bool = False,
) -> list[Hit]:
    """Return the best hits for a text, however weak.

    For a user who `is_browsing`, the last word is also a beginning, and what has ended is found too.
    """
    prompt = Prompt(text_argument(text, "query"), clock.now() if now is None else now)
    if is_browsing:
        prompt.leave_open()
    meaning = meaning_of(store, prompt, embed, SEARCH_DEADLINE, only.seen_from)
    rerank = None if is_browsing else _reranker(store, rerank, only.seen_from)
    only, most = only if is_browsing else only.also(findable=prompt.now), max(limit, weights.RERANKED * bool(rerank))
    with store.reading():
        hits = best_items(store, Query(store, prompt), only, most, weights.ANY, meaning)
    return _reranked(prompt, hits, rerank)[:limit]


def dig(store: Store, text: str, only: Filter, limit: int) -> list[Hit]:
    """What is of use to an agent that searches: the best of each layer, unless they are far behind the best of all."""
    prompt = Prompt(text_argument(text, "query"), clock.now())
    meaning = meaning_of(store, prompt, None, SEARCH_DEADLINE, only.seen_from)
    rerank = _reranker(store, None, only.seen_from)
    only, most = only.also(current=prompt.now), max(limit, weights.RERANKED * bool(rerank))
    kinds = [only.conditions["kind"]] if "kind" in only.conditions else [KNOWLEDGE_KINDS, HISTORY_KINDS]
    with store.showing():
        query = Query(store, prompt)
        hits = [
            hit for each in kinds for hit in best_items(store, query, only.also(kind=each), most, weights.ANY, meaning)
        ]
    return relevance.sift(query, _reranked(prompt, best_first(hits), rerank), weights.USEFUL, len(hits))


def _reranker(store: Store, function: Reranker | None, project: str) -> Reranker | None:
    """The caller's function, else the server that the setting names; none while nothing may go to a model."""
    if function is None and setting("AGY_MEMORY_RERANK", "none") == "none":
        return None
    from ..llm.reranking import served
    from ..store import pauses

    return None if pauses.holds_now(store, project, "") else function or served


def _reranked(prompt: Prompt, hits: list[Hit], rerank: Reranker | None) -> list[Hit]:
    if rerank is None:
        return hits
    from . import meaning

    return meaning.reranked(prompt, hits, rerank, SEARCH_DEADLINE)


def _knowledge(store: Store, query: Query, only: Filter, effort: Effort) -> list[Hit]:
    matcher = Matcher(query, KNOWLEDGE)
    hits = list(map(matcher.match, gather(store, matcher, only, effort)))
    if query.in_mind:
        hits = activation.attend(store, matcher, hits, only)
    return activation.activate(store, candidates.follow_links(store, matcher, hits, only), query.prompt.now)


def _exchanges(store: Store, query: Query, only: Filter, known: list[Hit]) -> list[Hit]:
    """Only those are read that could say about as much of the prompt as the best knowledge does."""
    if not query.totals[HISTORY][0]:
        return []
    matcher = Matcher(query, HISTORY)
    if not matcher.values and not query.prompt.periods:
        return []
    from . import exchanges

    to_beat = max((hit.signals.get("words", 0) for hit in known), default=0)
    found = exchanges.find(store, matcher, only, weights.BESIDE_KNOWLEDGE * to_beat)
    return found + exchanges.with_rules(store, matcher, only)
