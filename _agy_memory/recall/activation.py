"""ACT-R's base level: an item is the more at hand the more often and the more lately it was used.

It is computed when asked for, from a summary of the uses, so nothing has to run in between.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import log

from ..clock import DAY
from ..config import setting
from ..errors import UsageError
from ..item import Item
from ..store import usage
from ..store.database import Store
from . import weights
from .hit import Hit

DECAY = 0.5
YOUNGEST = 0.1  # days: a use of a second ago would otherwise outweigh a year's
DORMANT = -2.6  # the level of an item that was written half a year ago, and never used
LIMIT = 3.0  # beyond it, a higher or lower level changes nothing


def base_level(uses: usage.Uses, now: float) -> float:
    """The logarithm of the sum of each use's age in days, to the power of -DECAY."""
    return log(sum([weight * max((now - at) / DAY, YOUNGEST) ** -DECAY for at, weight in uses]))


def levels(store: Store, items: Sequence[Item], now: float) -> dict[int, float]:
    known = usage.of(store, [item.n for item in items])
    return {item.n: base_level(_uses(item, known), now) for item in items}


def activate(store: Store, hits: list[Hit], now: float) -> list[Hit]:
    """The hits, with their shares for activation and utility."""
    known = usage.of(store, [hit.item.n for hit in hits])
    for hit, noise in zip(hits, _noise(len(hits)), strict=True):
        uses = _uses(hit.item, known)
        level = base_level(uses, now)
        hit.shares["activation"] = weights.ACTIVATION * (max(-LIMIT, min(level, LIMIT)) + noise)
        hit.shares["utility"] = weights.UTILITY * known.get(hit.item.n, ([], 0.0))[1]
        hit.is_dormant = level + noise < DORMANT
        hit.last_used = max(uses)[0]
    return hits


def _uses(item: Item, known: dict[int, tuple[usage.Uses, float]]) -> usage.Uses:
    """Writing it was the first."""
    return [(item.updated_at, usage.FULL), *known.get(item.n, ([], 0.0))[0]]


def _noise(count: int) -> list[float]:
    """Logistic noise, if AGY_MEMORY_NOISE is `SCALE` or `SCALE:SEED`."""
    scale, seeded, seed = setting("AGY_MEMORY_NOISE").partition(":")
    if not scale:
        return [0.0] * count
    if not scale.replace(".", "", 1).isdecimal():
        raise UsageError(f"AGY_MEMORY_NOISE starts with {scale!r}. Set it to a scale such as 0.3, or 0.3:SEED.")
    from random import Random

    generator = Random(seed if seeded else None)
    draws = (generator.uniform(1e-9, 1 - 1e-9) for _ in range(count))
    return [float(scale) * log(draw / (1 - draw)) for draw in draws]
