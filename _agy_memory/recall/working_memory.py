"""What a conversation is about just now, so that "restart it" and "what's the port?" have a subject."""

from __future__ import annotations

from collections import Counter
from math import log

from ..store import links, lookup, rows, usage
from ..store.database import Store
from ..store.rows import Filter
from ..text.words import WORD, read
from . import weights
from .hit import Hit
from .matching import Matcher
from .query import Concept, Query, worth_of

RECENT_HITS = 8
LAST_TURN = 600  # characters of each of its messages
MOST_NAMES = 3
REACH = 20  # links of one item that are read, each way
SAME_TURN = 1.0  # seconds


def last_turn(store: Store, session: str) -> tuple[str, float]:
    """The start of the conversation's last two messages, and their time."""
    messages = rows.last_messages(store, session, 2)
    return "\n".join(message.text[:LAST_TURN] for message in messages), messages[-1].at if messages else 0


def focus(store: Store, session: str, spoken_of: list[tuple[int, float]], now: float) -> dict[int, float]:
    """By row, from 0 to 1, how much an item is in mind. `spoken_of` adds rows, with when, to the session's hits."""
    recent = sorted([*usage.last_matched(store, session, RECENT_HITS), *spoken_of], key=lambda pair: -pair[1])
    sources: dict[int, float] = {}
    strength, latest = 1.0, recent[0][1] if recent else 0
    for n, at in recent:
        if latest - at > SAME_TURN:
            strength, latest = strength * weights.FADING, at
        sources.setdefault(n, strength)
    spread = Counter[int]()
    for n, strength in sources.items():
        linked = links.neighbours(store, n, REACH)
        spread.update({other: strength * weights.SPREAD / len(linked) for other, _, _ in linked})
        ties = usage.associates(store, n, now)
        strongest = max([1.0, *ties.values()])
        spread.update({other: strength * weights.ASSOCIATION * tie / strongest for other, tie in ties.items()})
    return {n: min(strength, weights.MOST_SPREAD) for n, strength in spread.items() if strength} | sources


def add_subject(store: Store, query: Query, in_mind: dict[int, float]) -> None:
    """Let the most telling words of the items that are most in mind count as quiet words of the prompt.

    They belong to no clause, so they choose among the hits that the prompt's own words find.
    """
    foremost = rows.numbered(store, [n for n, strength in in_mind.items() if strength == 1])
    texts = (f"{item.id.replace('.', ' ')} {item.text[:LAST_TURN]}" for item in foremost)
    words = Counter(word for text in texts for word in read(text) if word.shape == WORD)
    counts = lookup.counts(store, [word.term for word in words])
    telling = {
        word: count * worth_of(word, query.language) ** 2 / log(counts[word.term][0] + 1)
        for word, count in words.items()
        if word.term not in query.concepts and counts.get(word.term, (0,))[0] > 1  # it must lead to another item
    }
    for word in sorted(telling, key=telling.__getitem__, reverse=True)[:MOST_NAMES] if weights.SUBJECT else ():
        subject = query.concepts[word.term] = Concept(word, weights.SUBJECT * telling[word] / max(telling.values()))
        subject.in_history = False
        query.subject.add(subject)


def attend(store: Store, matcher: Matcher, hits: list[Hit], in_mind: dict[int, float], only: Filter) -> list[Hit]:
    """Favour the hits that are in mind, and return the items in mind that were no hits yet."""
    query, known = matcher.query, {hit.item.n for hit in hits}
    added = [matcher.match(row) for row in lookup.fetch(store, [n for n in in_mind if n not in known], only)]
    for hit in hits + added:
        strength = in_mind.get(hit.item.n, 0)
        if hit.own.keys() - query.subject:
            hit.shares["conversation"] = weights.IN_MIND * strength
        if strength == 1 and query.refers_back:
            hit.signals["referred to"] = weights.RARE_WORD  # "it" stands for its name
    return [hit for hit in added if hit.score]
