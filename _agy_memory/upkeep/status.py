"""Gather the figures that `status` shows. This only reads, and calls no model."""

from __future__ import annotations

import os
from itertools import accumulate
from math import exp
from statistics import median

from .. import clock
from ..capture import models, spool, syncing
from ..config import is_off
from ..item import POLICIES
from ..llm.embedding import Function, configured
from ..recall import activation
from ..results import Backups, Status
from ..store import backups, cache, queue, reports, state, vectors
from ..store.database import Store, in_pages
from . import duplicates, privacy

LAST_RUN = "last_optimize"
SIZES = "sizes"  # by day, as `optimize` found them


def figures(store: Store, embed: Function | None = None) -> Status:
    embedder, now = configured(embed), clock.now()
    with store.reading():
        kinds = dict.fromkeys(POLICIES, 0) | reports.by_kind(store)
        items, dormant = sum(kinds.values()), _dormant(store, now)
        links, linked = reports.link_counts(store)
        by_month, took = reports.by_month(store), state.get(store, "recall_ms", [])
        months = zip(by_month, accumulate(added for _, added in by_month), strict=True)
        return {
            "path": store.path,
            "items": items,
            "kinds": kinds,
            "bytes": reports.file_size(store),
            "sizes": [{"day": day, "bytes": size} for day, size in state.get(store, SIZES, {}).items()],
            "growth": [{"month": month, "added": added, "items": total} for (month, added), total in months],
            "active": items - dormant,
            "dormant": dormant,
            "links": links,
            "mean_fan": round(2 * links / linked, 2) if linked else 0.0,
            "to_review": duplicates.cases_waiting(store),
            "paused": privacy.running_pauses(store),
            "off": is_off(),
            "machines": syncing.machines(store),
            "spooled": len(spool.waiting(store.path)),
            "queue": queue.figures(store),
            "model": models.figures(store),
            "cache": cache.figures(store),
            "vectors": vectors.coverage(store, embedder.name) if embedder else None,
            "recall_ms": {"median": round(median(took), 2), "slowest": max(took), "of": len(took)} if took else None,
            "last_optimize": state.get(store, LAST_RUN),
            "backups": _backups(store.path),
        }


def _dormant(store: Store, now: float) -> int:
    """Count the dormant items. One that was never used turns dormant at a fixed age, and needs no level."""
    age = exp(-activation.DORMANT / activation.DECAY) * clock.DAY
    levels = (level for page in in_pages(reports.used(store)) for level in activation.levels(store, page, now).values())
    return reports.unused_before(store, now - age) + sum(level < activation.DORMANT for level in levels)


def _backups(path: str) -> Backups:
    copies = [copy for copy in backups.copies(path) if copy.is_backup]
    newest = clock.iso(copies[0].made.timestamp()) if copies else None
    return {"count": len(copies), "bytes": sum(os.path.getsize(copy.path) for copy in copies), "newest": newest}
