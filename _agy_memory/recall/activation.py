"""Favour what is at hand, after ACT-R: the items used often and lately, and those that the conversation is about.

An item's level is computed when asked for, from a summary of its uses, so nothing has to run in between.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import log

from ..clock import DAY
from ..config import setting
from ..errors import UsageError
from ..item import Item
from ..store import index, links, read, usage
from ..store.database import Store
from ..store.read import Filter
from ..text.words import WORD, words_of
from . import weights
from .candidates import Matcher
from .hit import Hit
from .prompt import Concept, Prompt, worth_of

DECAY = 0.5
YOUNGEST = 0.1  # days: a use of a second ago would otherwise outweigh a year's
DORMANT = -2.6  # the level of an item that was written half a year ago, and never used
LIMIT = 3.0  # beyond it, a higher or lower level changes nothing

RECENT_HITS = 8
LAST_TURN = 600  # characters of each of its messages
MOST_NAMES = 3
LINKS_READ = 20  # links of one item that are read, each way
SAME_TURN = 1.0  # seconds


def base_level(uses: usage.Uses, now: float) -> float:
    """Return the logarithm of the sum of each use's age in days, to the power of -DECAY."""
    return log(sum([weight * max((now - at) / DAY, YOUNGEST) ** -DECAY for at, weight in uses]))


def levels(store: Store, items: Sequence[Item], now: float) -> dict[int, float]:
    known = usage.of(store, [item.n for item in items])
    return {item.n: base_level(_uses(item, known), now) for item in items}


def activate(store: Store, hits: list[Hit], now: float) -> list[Hit]:
    """Return the hits, with their shares for activation and utility."""
    known = usage.of(store, [hit.item.n for hit in hits])
    for hit, noise in zip(hits, _noise(len(hits)), strict=True):
        uses = _uses(hit.item, known)
        level = base_level(uses, now)
        hit.shares["activation"] = weights.ACTIVATION * (max(-LIMIT, min(level, LIMIT)) + noise)
        hit.shares["utility"] = weights.UTILITY * known[hit.item.n][1]
        hit.is_dormant = level + noise < DORMANT
        hit.last_used = max(uses)[0]
    return hits


def focus(store: Store, session: str, spoken_of: list[tuple[int, float]], now: float) -> dict[int, float]:
    """Return, by row, from 0 to 1, how much an item is in mind. `spoken_of` adds rows, with their times."""
    recent = sorted([*usage.last_matched(store, session, RECENT_HITS), *spoken_of], key=lambda pair: -pair[1])
    sources: dict[int, float] = {}
    strength, latest = 1.0, recent[0][1] if recent else 0
    for n, at in recent:
        if latest - at > SAME_TURN:
            strength, latest = strength * weights.FADING, at
        sources.setdefault(n, strength)
    spread = Counter[int]()
    for n, strength in sources.items():
        linked = links.neighbours(store, n, LINKS_READ)
        spread.update({other: strength * weights.SPREAD / len(linked) for other, _, _ in linked})
        ties = usage.associates(store, n, now)
        strongest = max([1.0, *ties.values()])
        spread.update({other: strength * weights.ASSOCIATION * tie / strongest for other, tie in ties.items()})
    return {n: min(strength, weights.MOST_SPREAD) for n, strength in spread.items() if strength} | sources


def subject(store: Store, prompt: Prompt, in_mind: dict[int, float]) -> list[Concept]:
    """Return the most distinctive words of the items that are most in mind, as weak words of the prompt.

    They belong to no clause, so they choose among the hits that the prompt's own words find.
    """
    foremost = read.by_rows(store, [n for n, strength in in_mind.items() if strength == 1])
    texts = (f"{item.id.replace('.', ' ')} {item.text[:LAST_TURN]}" for item in foremost)
    words = Counter(word for text in texts for word in words_of(text) if word.shape == WORD)
    counts = index.counts(store, [word.term for word in words])
    worths = {
        word: count * worth_of(word, prompt.language) ** 2 / log(counts[word.term][0] + 1)
        for word, count in words.items()
        if word.term not in prompt.concepts and counts.get(word.term, (0,))[0] > 1  # it must lead to another item
    }
    names = sorted(worths, key=worths.__getitem__, reverse=True)[:MOST_NAMES] if weights.SUBJECT else []
    concepts = [Concept(word, weights.SUBJECT * worths[word] / max(worths.values())) for word in names]
    for concept in concepts:
        concept.in_history = False
    return concepts


def attend(store: Store, matcher: Matcher, hits: list[Hit], only: Filter) -> list[Hit]:
    """Return the hits and the items in mind that match, with credit for being in mind."""
    query = matcher.query
    added = matcher.read(store, query.in_mind.keys() - {hit.item.n for hit in hits}, only)
    for hit in hits + added:
        strength = query.in_mind.get(hit.item.n, 0)
        if hit.own.keys() - query.subject:
            hit.shares["conversation"] = weights.IN_MIND * strength
        if strength == 1 and query.prompt.refers_back:
            hit.signals["referred to"] = weights.RARE_WORD  # "it" stands for its name
    return hits + [hit for hit in added if hit.score]


def _uses(item: Item, known: dict[int, tuple[usage.Uses, float]]) -> usage.Uses:
    """Return an item's uses, of which writing it was the first."""
    return [(item.updated_at, usage.FULL), *known[item.n][0]]


def _noise(count: int) -> list[float]:
    """Return logistic noise, if AGY_MEMORY_NOISE is `SCALE` or `SCALE:SEED`."""
    scale, seeded, seed = setting("AGY_MEMORY_NOISE").partition(":")
    if not scale:
        return [0.0] * count
    if not scale.replace(".", "", 1).isdecimal():
        raise UsageError(f"AGY_MEMORY_NOISE starts with {scale!r}. Set it to a scale such as 0.3, or 0.3:SEED.")
    from random import Random

    generator = Random(seed if seeded else None)
    draws = (generator.uniform(1e-9, 1 - 1e-9) for _ in range(count))
    return [float(scale) * log(draw / (1 - draw)) for draw in draws]
