"""What a conversation is about just now, so that "restart it" and "what's the port?" have a subject."""

from __future__ import annotations

from collections import Counter
from math import log

from ..item import Item
from ..store import links, lookup, rows, usage
from ..store.database import Store
from ..store.rows import Filter
from ..text.words import WORD, read
from . import weights
from .candidates import Matcher
from .hit import Hit
from .prompt import Concept, Prompt, worth_of

RECENT_HITS = 8
LAST_TURN = 600  # characters of each of its messages
MOST_NAMES = 3
REACH = 20  # links of one item that are read, each way
SAME_TURN = 1.0  # seconds


def opening_of(turn: list[Item]) -> str:
    """The start of each message of the last turn."""
    return "\n".join(message.text[:LAST_TURN] for message in turn)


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


def subject(store: Store, prompt: Prompt, in_mind: dict[int, float]) -> list[Concept]:
    """The most telling words of the items that are most in mind, as quiet words of the prompt.

    They belong to no clause, so they choose among the hits that the prompt's own words find.
    """
    foremost = rows.numbered(store, [n for n, strength in in_mind.items() if strength == 1])
    texts = (f"{item.id.replace('.', ' ')} {item.text[:LAST_TURN]}" for item in foremost)
    words = Counter(word for text in texts for word in read(text) if word.shape == WORD)
    counts = lookup.counts(store, [word.term for word in words])
    telling = {
        word: count * worth_of(word, prompt.language) ** 2 / log(counts[word.term][0] + 1)
        for word, count in words.items()
        if word.term not in prompt.concepts and counts.get(word.term, (0,))[0] > 1  # it must lead to another item
    }
    names = sorted(telling, key=telling.__getitem__, reverse=True)[:MOST_NAMES] if weights.SUBJECT else []
    concepts = [Concept(word, weights.SUBJECT * telling[word] / max(telling.values())) for word in names]
    for concept in concepts:
        concept.in_history = False
    return concepts


def attend(store: Store, matcher: Matcher, hits: list[Hit], only: Filter) -> list[Hit]:
    """The hits and the items in mind that match, with credit for being in mind."""
    query = matcher.query
    added = matcher.read(store, query.in_mind.keys() - {hit.item.n for hit in hits}, only)
    for hit in hits + added:
        strength = query.in_mind.get(hit.item.n, 0)
        if hit.own.keys() - query.subject:
            hit.shares["conversation"] = weights.IN_MIND * strength
        if strength == 1 and query.prompt.refers_back:
            hit.signals["referred to"] = weights.RARE_WORD  # "it" stands for its name
    return hits + [hit for hit in added if hit.score]
