"""Finds single messages and events for `search`. A message gains from those around it, its speaker and its time."""

from __future__ import annotations

from ..clock import DAY
from ..item import HISTORY, Item
from ..store import conversations, index
from ..store.database import Store
from ..store.read import Filter
from ..text import dates
from ..text.words import PLAIN, content_terms
from . import weights
from .candidates import Effort, Matcher, gather
from .hit import Hit
from .prompt import Concept, Prompt
from .query import Query

TOLD_WITHIN = 7 * DAY  # people speak of a thing in the days after it
FEW_WORDS = 5
MOST_PERIODS = 3
_FIRST_PERSON = (" i ", " i'", " i’", " my ", " we ", " our ", " ich ", " mein", " wir ", " unser")
_TIME_TERMS = frozenset(PLAIN[word].term for word in dates.TIME_WORDS)


def find(store: Store, query: Query, only: Filter, effort: Effort) -> list[Hit]:
    """The scored messages and events."""
    matcher = Matcher(query, HISTORY)
    hits = list(map(matcher.match, gather(store, matcher, only, effort)))
    hits += matcher.read(store, dated(store, query.prompt, only, effort.items // 6) - _rows(hits), only)
    for hit in hits:
        if is_from_the_days(hit.item, query.prompt):
            hit.signals["that day"] = weights.THAT_DAY
    hits += matcher.read(store, _neighbours(store, hits, effort.items // 6) - _rows(hits), only)
    _lend_words(hits)
    for hit in hits:
        hit.shares |= _shares(hit, query)
    return hits


def dated(store: Store, prompt: Prompt, only: Filter, limit: int) -> set[int]:
    """The rows of what happened in the days that the prompt names, whatever its words."""
    periods = prompt.periods[:MOST_PERIODS]
    return {n for period in periods for n in index.history_between(store, period.start, period.end, only, limit)}


def is_from_the_days(item: Item, prompt: Prompt, or_after: float = 0) -> bool:
    """Whether it is from a time that the prompt names, or from up to `or_after` seconds later."""
    return any(period.start <= item.at < period.end + or_after for period in prompt.periods)


def is_by_named_speaker(item: Item, query: Query) -> bool:
    return bool(query.speakers) and not query.speakers.isdisjoint(content_terms(item.speaker))


def _rows(hits: list[Hit]) -> set[int]:
    return {hit.item.n for hit in hits}


def _neighbours(store: Store, hits: list[Hit], lenders: int) -> set[int]:
    """The rows of the messages around the best hits: an answer need not repeat its question."""
    best = sorted((hit for hit in hits if hit.item.position), key=lambda hit: -hit.signals["words"])[:lenders]
    return {n for hit in best for n in conversations.around(store, hit.item, max(weights.NEIGHBOUR))}


def _lend_words(hits: list[Hit]) -> None:
    """For each word, a message scores the best of its own match and a share of its neighbours'."""
    places = {(hit.item.session, hit.item.position): hit for hit in hits if hit.item.position}
    sessions: dict[str, dict[Concept, float]] = {}
    for (session, position), hit in places.items():
        best = dict(hit.own)
        for distance, share in weights.NEIGHBOUR.items():
            if (lender := places.get((session, position + distance))) and lender.own:
                if distance == -1 and "?" in lender.text:
                    share = weights.QUESTION
                share *= min(1.0, weights.LENDER_LENGTH / max(lender.length, 1)) ** 0.5
                _keep_best(best, lender.own, share)
        hit.signals["neighbours"] = sum(best.values()) - hit.signals["words"]
        _keep_best(sessions.setdefault(session, {}), hit.own, 1.0)
    totals = {session: sum(best.values()) for session, best in sessions.items()}
    for (session, _), hit in places.items():
        hit.signals["session"] = weights.SESSION * totals[session]


def _shares(hit: Hit, query: Query) -> dict[str, float]:
    """By signal, the share of its score that a message or event gains or loses."""
    item = hit.item
    found = {"history": weights.HISTORY}
    if is_by_named_speaker(item, query):
        found["speaker"] = weights.SPEAKER
    elif item.speaker == ("user" if query.prompt.asks_assistant else "assistant"):
        found["speaker"] = weights.ASSISTANT
    if is_from_the_days(item, query.prompt, TOLD_WITHIN):
        found["date"] = weights.PERIOD
    if not _TIME_TERMS.isdisjoint(hit.terms):
        found["tells when"] = weights.TELLS_WHEN if query.prompt.asks_when else weights.NEWS
    if item.kind == "message":
        found["substance"] = _substance(hit)
    elif "resolution" in item.details:
        found["resolved"] = weights.RESOLVED
    return found


def _substance(hit: Hit) -> float:
    """People tell what is worth remembering of themselves, often first thing, and seldom in a question."""
    start = f" {hit.text[:400].lower()}"
    return (
        weights.BREVITY * (hit.length < FEW_WORDS)
        + weights.FIRST_PERSON * min(sum(map(start.count, _FIRST_PERSON)) / 3, 1)
        + weights.OPENER * (hit.item.position == 1)
        + weights.ONLY_ASKS * (hit.text.endswith("?") and hit.item.speaker != "user")
    )


def _keep_best(best: dict[Concept, float], scores: dict[Concept, float], share: float) -> None:
    for concept, score in scores.items():
        if share * score > best.get(concept, 0):
            best[concept] = share * score
