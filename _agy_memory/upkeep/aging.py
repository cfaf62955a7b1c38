"""What time alone does. Both results follow from an item's age, so they do not depend on how often this runs."""

from __future__ import annotations

from ..clock import DAY
from ..item import KNOWLEDGE_KINDS, MODEL, TRANSCRIPT, Item
from ..results import Aged
from ..store import read, reports
from ..store.read import Filter
from .run import Run

DAYS_TO_COOLING, DAYS_TO_HISTORIC = 30, 90

# The most confidence that an extracted item keeps while nobody states, confirms or fetches it.
GRACE_DAYS = 30
FIRST_CEILING, LAST_CEILING = 0.8, 0.3
HALF_LIFE_DAYS = 180


def age_episodes(run: Run, to_cooling: float = DAYS_TO_COOLING, to_historic: float = DAYS_TO_HISTORIC) -> Aged:
    """Only ever forward: a status that the user has set further on stays."""
    moves: dict[str, list[Item]] = {"cooling": [], "historic": []}
    for episode in read.walk(run.store, Filter(kind="episode", status=("active", "cooling"))):
        days = (run.now - episode.updated_at) / DAY
        if days > to_historic:
            moves["historic"].append(episode)
        elif days > to_cooling and episode.status == "active":
            moves["cooling"].append(episode)
    moved = {status: run.adjust([(episode, {"status": status}) for episode in due]) for status, due in moves.items()}
    return {"cooled": moved["cooling"], "historic": moved["historic"]}


def decay(run: Run) -> int:
    with run.store.reading() as store:
        last_used = reports.last_used(store)
    changes = []
    for item in read.walk(run.store, Filter(kind=KNOWLEDGE_KINDS, source=(MODEL, TRANSCRIPT))):
        most = ceiling((run.now - max(item.updated_at, last_used.get(item.n, 0))) / DAY)
        if item.confidence > most and not (item.pinned or item.is_note):  # a note has its quotation
            changes.append((item, {"confidence": most}))
    return run.adjust(changes)


def ceiling(days: float) -> float:
    """In steps of 0.05, so that an item is not rewritten every night."""
    if days <= GRACE_DAYS:
        return 1.0
    return max(round(FIRST_CEILING * 0.5 ** (days / HALF_LIFE_DAYS) * 20) / 20, LAST_CEILING)
