"""Get from a prompt to memories. `search`, `prefetch`, `revisit` and MCP take these stages, and `relevance` judges.

The stages that only some prompts reach are imported there, because each module adds to the start of every process.
"""

from __future__ import annotations

from itertools import pairwise

from .. import clock
from ..config import names_a_model
from ..item import HISTORY, HISTORY_KINDS, KNOWLEDGE, KNOWLEDGE_KINDS, POLICIES, TYPE_CHECKING, Item
from ..records import text_argument
from ..store import checkouts, pauses
from ..store.database import Store
from ..store.read import Filter
from ..text import cues
from . import activation, candidates, relevance, weights
from .candidates import Effort, Matcher, best_first, gather, rank
from .hit import Exchange, Hit
from .prompt import Prompt
from .query import Chat, Query
from .relevance import Selection

if TYPE_CHECKING:
    from ..llm.embedding import Function
    from ..llm.reranking import Reranker
    from .meaning import Meaning

# `prefetch` runs before every prompt and wants only strong matches. `search` was asked for, and digs.
QUICK = Effort(terms=32, entries=600, items=24, floor=0.6)
WIDE = Effort(terms=120, entries=5_000, items=40, floor=0.0)
SEARCH_DEADLINE = 3.0  # seconds that a search waits for an embedder, and again for a reranker


def meaning_of(store: Store, prompt: Prompt, embed: Function | None, deadline: float) -> Meaning | None:
    """Return the prompt's vector, if vectors are on. Call it outside any transaction, and not during a pause."""
    if embed is None and not names_a_model("AGY_MEMORY_EMBED"):
        return None
    from . import meaning

    return meaning.understand(store, prompt, embed, deadline)


def understand(store: Store, prompt: Prompt, session: str, only: Filter) -> Query:
    """Return the query for a prompt, with what its conversation's prompts found and its last turn spoke of."""
    chat = Chat(store, session, prompt.now)
    if not session:
        return Query(store, prompt, chat)

    named = []
    if chat.last_turn:
        said = "\n".join(message.text[: activation.LAST_TURN] for message in chat.last_turn)
        turn = Query(store, Prompt(said, prompt.now))
        spoken_of = relevance.select(store, turn, rank(_knowledge(store, turn, only, QUICK), turn.prompt), only).shown
        named = [(hit.item.n, chat.last_turn[-1].at) for hit in spoken_of if not hit.via]
    in_mind = activation.focus(store, session, named, prompt.now)
    subject = activation.subject(store, prompt, in_mind) if in_mind else []
    (query := Query(store, prompt, chat)).add_context(store, in_mind, subject)
    return query


def recall(store: Store, query: Query, only: Filter, meaning: Meaning | None = None) -> Selection:
    """Return what helps with a prompt: knowledge, the user's earlier rules, and exchanges up to their threads' ends."""
    known = rank(_knowledge(store, query, only, QUICK), query.prompt)
    if meaning:
        known = meaning.with_paraphrase(store, query.prompt, known, only)
    past = rank(_exchanges(store, query, only, known), query.prompt)
    selection = relevance.select(store, query, known + past, only)
    if meaning:
        selection.shown = meaning.reordered(query.prompt, selection.shown)
    has_history = selection.shown and query.totals[HISTORY][0]
    return _with_what_followed(store, selection, query, only) if has_history else selection


def recall_elsewhere(store: Store, prompt: Prompt, only: Filter) -> list[Hit]:
    """Return what helps from another project that a prompt names, as in "how did we do that in ledger?"."""
    words = [word.strip("?!.,:;'\"`") for word in prompt.text.lower().split()] if not prompt.is_long else []
    may_look_back = prompt.asks or prompt.points_back
    names = [name for before, name in pairwise(words) if before in cues.IN_A_PROJECT and may_look_back]
    names += [name for name, after in pairwise(words) if after in cues.A_PROJECT]
    for project in checkouts.projects_called(store, names) if names else ():
        if project != only.seen_from:
            named = project.rpartition("/")[2].lower()
            rest = [word for word, bare in zip(prompt.text.split(), words, strict=True) if bare != named]
            theirs = Filter(project, **only.conditions).also(project=project)
            found = recall(store, Query(store, Prompt(" ".join(rest) + "?" * prompt.asks, prompt.now)), theirs).shown
            for hit in found:
                hit.is_from_elsewhere = True
            return found
    return []


def _with_what_followed(store: Store, selection: Selection, query: Query, only: Filter) -> Selection:
    """Give the hits their corrections, their conversations' ends, and the user's later words on them."""
    from . import history

    for hit in selection.shown:
        if isinstance(hit, Exchange):
            hit.correction = history.correction_of(store, hit)
    selection = relevance.without_shown_twice(store, selection, only)
    shown = {part.item.n for hit in selection.shown for part in hit.parts}
    for hit in selection.shown:
        if hit.shows_thread_end:
            history.follow_to_the_end(store, hit, query, only, shown)
        history.add_later_word(store, hit, query, only, shown)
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
    store: Store, query: Query, only: Filter, limit: int, threshold: weights.Threshold, meaning: Meaning | None = None
) -> list[Hit]:
    """Return the best single items that reach a threshold. Echoes, and those with a replaced value, come later."""
    from . import history

    effort = Effort(terms=120, entries=20_000, items=300 + limit, floor=0.0)
    kinds = only.conditions.get("kind", tuple(POLICIES))
    layers = {POLICIES[kind].layer for kind in (kinds if isinstance(kinds, tuple) else [kinds])}
    hits = _knowledge(store, query, only, effort) if KNOWLEDGE in layers else []
    if HISTORY in layers and query.totals[HISTORY][0]:
        found = history.find_messages(store, query, only, effort)
        hits = list({hit.item.n: hit for hit in hits + found}.values())  # a link may have led to an event too
    if meaning:
        for layer in sorted(layers):
            hits += meaning.weigh(store, Matcher(query, layer), hits, only)
    hits = relevance.sift(query, rank(hits, query.prompt), threshold, 2 * limit)
    for hit in hits:
        if hit.item.layer == HISTORY and relevance.replaced_by(store, hit, only):
            hit.signals["outdated"] = weights.OUTDATED * hit.score
    for hit in relevance.echoes(hits):
        hit.signals["echo"] = weights.ECHO * hit.score
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def search(
    store: Store, prompt: Prompt, only: Filter, limit: int, embed: Function | None, rerank: Reranker | None
) -> list[Hit]:
    """Return the best hits for the user's search, however weak."""
    meaning, rerank = _models(store, prompt, only, embed, rerank)
    only, most = only.also(findable=prompt.now), max(limit, weights.RERANKED * bool(rerank))
    with store.reading():
        hits = best_items(store, Query(store, prompt), only, most, weights.ANY, meaning)
    return _reranked(prompt, hits, rerank)[:limit]


def search_as_typed(store: Store, text: str, only: Filter, limit: int) -> list[Hit]:
    """Search for the page, where the last word is also a beginning, and what has ended is found too."""
    (prompt := Prompt(text, clock.now())).leave_open()
    meaning, _ = _models(store, prompt, only)
    with store.reading():
        return best_items(store, Query(store, prompt), only, limit, weights.ANY, meaning)


def search_for_agent(store: Store, text: str, only: Filter, limit: int) -> list[Hit]:
    """Return the best hits of each layer, unless they are far behind the best of all."""
    prompt = Prompt(text_argument(text, "query"), clock.now())
    meaning, rerank = _models(store, prompt, only)
    only, most = only.also(current=prompt.now), max(limit, weights.RERANKED * bool(rerank))
    with store.showing():
        query, hits = Query(store, prompt), list[Hit]()
        for kinds in [only.conditions["kind"]] if "kind" in only.conditions else [KNOWLEDGE_KINDS, HISTORY_KINDS]:
            hits += best_items(store, query, only.also(kind=kinds), most, weights.ANY, meaning)
    return relevance.sift(query, _reranked(prompt, best_first(hits), rerank), weights.USEFUL, len(hits))


def _models(
    store: Store, prompt: Prompt, only: Filter, embed: Function | None = None, rerank: Reranker | None = None
) -> tuple[Meaning | None, Reranker | None]:
    """Return a search's vector, and the caller's reranker or else the setting's. During a pause it gets neither."""
    if pauses.holds_now(store, only.seen_from):
        return None, None
    if rerank is None and names_a_model("AGY_MEMORY_RERANK"):
        from ..llm import reranking

        rerank = reranking.served
    return meaning_of(store, prompt, embed, SEARCH_DEADLINE), rerank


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
    """Return the exchanges that could match about as much of the prompt as the best knowledge does."""
    if not query.totals[HISTORY][0]:
        return []
    matcher = Matcher(query, HISTORY)
    if not matcher.values and not query.prompt.periods:
        return []
    from . import history

    to_beat = max((hit.signals.get("words", 0) for hit in known), default=0)
    found = history.find_exchanges(store, matcher, only, weights.BESIDE_KNOWLEDGE * to_beat)
    return found + history.with_rules(store, matcher, only)
