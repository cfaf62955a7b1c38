"""What a message gains from its place: the messages around it, its session, its speaker and its time."""

from __future__ import annotations

from ..clock import DAY
from ..store import lookup
from ..store.database import Store
from ..store.rows import Filter
from ..text import dates
from ..text.words import PLAIN, content_terms
from . import weights
from .hit import Hit
from .matching import Matcher
from .query import Concept, Query

TOLD_WITHIN = 7 * DAY  # people speak of a thing in the days after it
FEW_WORDS = 5
MOST_PERIODS = 3
_FIRST_PERSON = (" i ", " i'", " i’", " my ", " we ", " our ", " ich ", " mein", " wir ", " unser")
_TIME_TERMS = frozenset(PLAIN[word].term for word in dates.TIME_WORDS)


def add_dated(store: Store, matcher: Matcher, hits: list[Hit], only: Filter, limit: int) -> list[Hit]:
    """What happened in the days that the prompt names, whatever its words: "what did we do yesterday?"."""
    periods = matcher.query.periods[:MOST_PERIODS]
    dated = {n for period in periods for n in lookup.history_between(store, period.start, period.end, only, limit)}
    new = dated - {hit.item.n for hit in hits}
    added = [matcher.match(row) for row in lookup.fetch(store, list(new), only)] if new else []
    for hit in hits + added:
        if any(period.start <= hit.item.at < period.end for period in periods):
            hit.signals["that day"] = weights.THAT_DAY
    return added


def add_neighbours(store: Store, matcher: Matcher, hits: list[Hit], only: Filter, lenders: int) -> list[Hit]:
    """The messages around the best hits that are no hits themselves: an answer need not repeat its question."""
    best = sorted((hit for hit in hits if hit.item.position), key=lambda hit: -hit.signals["words"])[:lenders]
    reach = max(weights.NEIGHBOUR)
    near = {n for hit in best for n in lookup.around(store, hit.item, reach)} - {hit.item.n for hit in hits}
    return [matcher.match(row) for row in lookup.fetch(store, list(near), only)] if near else []


def lend_words(hits: list[Hit]) -> None:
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
        if hit.item.speaker == "assistant" and (asked := places.get((session, position - 1))):
            _inherit(hit, asked)
        hit.signals["neighbours"] = sum(best.values()) - hit.signals["words"]
        _keep_best(sessions.setdefault(session, {}), hit.own, 1.0)
    totals = {session: sum(best.values()) for session, best in sessions.items()}
    for (session, _), hit in places.items():
        hit.signals["session"] = weights.SESSION * totals[session]


def _inherit(reply: Hit, asked: Hit) -> None:
    """When an error comes up again, what helps is the reply that it got, whatever words that has."""
    if sum(concept.worth * share for concept, share in asked.held.items()) >= weights.SAME_QUESTION:
        reply.question, reply.held = asked, reply.held | asked.held


def shares(hit: Hit, query: Query) -> dict[str, float]:
    """By signal, the share of its score that a message or event gains or loses."""
    item = hit.item
    found = {"history": weights.HISTORY}
    if query.speakers and not query.speakers.isdisjoint(content_terms(item.speaker)):
        found["speaker"] = weights.SPEAKER
    elif item.speaker == ("user" if query.asks_assistant else "assistant"):
        found["speaker"] = weights.ASSISTANT
    if any(period.start <= item.at < period.end + TOLD_WITHIN for period in query.periods):
        found["date"] = weights.PERIOD
    if not _TIME_TERMS.isdisjoint(hit.terms):
        found["tells when"] = weights.TELLS_WHEN if query.asks_when else weights.NEWS
    if item.kind == "message":
        found["substance"] = _substance(hit)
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
