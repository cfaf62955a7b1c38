"""Models' replies by a hash of what was asked, until they expire. The prompt itself is not kept."""

from __future__ import annotations

import json

from .. import clock
from ..item import Value
from ..records import hex_hash
from ..results import CacheFigures
from . import state
from .database import Store

TTL = clock.DAY
_COUNTING_PATIENCE = 0.05  # seconds


def key(prompt: Value, model: str, system: str, temperature: float) -> str:
    return hex_hash("reply", prompt, model, system, float(temperature))


def get(store: Store, *keys: str) -> Value:
    """The first of these replies that is held, or None; one hit or one miss. Call it outside a transaction."""
    with store.reading():
        sql = "SELECT reply FROM cache WHERE hash = ? AND expires > ?"
        packed = next(filter(None, (store.value(sql, hashed, clock.now()) for hashed in keys)), None)
    counter = "cache_hits" if packed else "cache_misses"
    store.attempt(lambda: state.put(store, counter, state.get(store, counter, 0) + 1), _COUNTING_PATIENCE)
    return json.loads(packed) if packed else None


def put(store: Store, hashed: str, reply: Value, ttl: float = TTL) -> None:
    store.run("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", hashed, clock.now() + ttl, json.dumps(reply))


def prune(store: Store, now: float) -> int:
    """Returns how many replies had expired."""
    return store.run("DELETE FROM cache WHERE expires <= ?", now).rowcount


def epoch(store: Store) -> object:
    """Changes with every `forget`. A reply that was asked for in an earlier epoch may quote what is gone."""
    return store.all("SELECT count(*), total(at) FROM forgotten")


def figures(store: Store) -> CacheFigures:
    hits, misses = (state.get(store, name, 0) for name in ("cache_hits", "cache_misses"))
    entries = store.value("SELECT count(*) FROM cache WHERE expires > ?", clock.now())
    return {"entries": entries, "hits": hits, "misses": misses, "hit_rate": round(hits / (hits + misses or 1), 3)}
