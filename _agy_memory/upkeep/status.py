"""The figures that `status` shows. It only reads, and calls no model."""

from __future__ import annotations

import os
from itertools import accumulate
from math import exp
from statistics import median

from .. import clock
from ..capture import asking, embedding, spool, syncing
from ..config import is_off
from ..item import POLICIES
from ..llm.embedding import Embedder
from ..recall import activation
from ..results import Backups, Latency, Month, Status
from ..store import backups, cache, queue, read, reports, state
from ..store.database import Store
from . import pausing, review

LAST_RUN = "last_optimize"
SIZES = "sizes"  # by day, as `optimize` found them


def figures(store: Store, embedder: Embedder | None, now: float) -> Status:
    with store.reading():
        kinds = dict.fromkeys(POLICIES, 0) | reports.by_kind(store)
        items, dormant = sum(kinds.values()), _dormant(store, now)
        links, linked = reports.link_counts(store)
        return {
            "path": store.path,
            "items": items,
            "kinds": kinds,
            "bytes": reports.file_size(store.path),
            "sizes": [{"day": day, "bytes": size} for day, size in state.get(store, SIZES, {}).items()],
            "growth": _growth(reports.by_month(store)),
            "active": items - dormant,
            "dormant": dormant,
            "links": links,
            "mean_fan": round(2 * links / linked, 2) if linked else 0.0,
            "to_review": review.total(store),
            "paused": pausing.listed(store),
            "off": is_off(),
            "machines": syncing.machines(store),
            "spooled": len(spool.waiting(store.path)),
            "queue": queue.figures(store),
            "model": asking.figures(store),
            "cache": cache.figures(store),
            "vectors": embedding.coverage(store, embedder) if embedder else None,
            "recall_ms": _latency(state.get(store, "recall_ms", [])),
            "last_optimize": state.get(store, LAST_RUN),
            "backups": _backups(store.path),
        }


def _dormant(store: Store, now: float) -> int:
    """An item that was never used turns dormant at a fixed age, so only the others need their level worked out."""
    age = exp(-activation.DORMANT / activation.DECAY) * clock.DAY
    used = reports.used(store)
    pages = (used[start : start + read.PAGE] for start in range(0, len(used), read.PAGE))
    levels = (level for page in pages for level in activation.levels(store, page, now).values())
    return reports.unused_before(store, now - age) + sum(level < activation.DORMANT for level in levels)


def _growth(months: list[tuple[str, int]]) -> list[Month]:
    totals = accumulate(added for _, added in months)
    return [
        {"month": month, "added": added, "items": total} for (month, added), total in zip(months, totals, strict=True)
    ]


def _latency(recent: list[float]) -> Latency | None:
    return {"median": round(median(recent), 2), "slowest": max(recent), "of": len(recent)} if recent else None


def _backups(path: str) -> Backups:
    copies = [copy for copy in backups.copies(path) if copy.is_backup]
    newest = clock.iso(copies[0].made.timestamp()) if copies else None
    return {"count": len(copies), "bytes": sum(os.path.getsize(copy.path) for copy in copies), "newest": newest}
