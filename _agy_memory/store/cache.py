"""Keep models' replies by a hash of what was asked, until they expire. The prompt itself is not kept."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import wraps
from inspect import iscoroutinefunction, signature

from .. import clock
from ..errors import AgyMemoryError, UsageError, notice
from ..item import Value
from ..records import amount_argument, hex_hash, text_argument
from ..results import CacheFigures
from . import state
from .database import Store

TTL = clock.DAY
_COUNTING_PATIENCE = 0.05  # seconds


def key(prompt: Value, model: str, system: str, temperature: float) -> str:
    return hex_hash("reply", prompt, model, system, float(temperature))


def get(store: Store, *keys: str) -> Value:
    """Return the first of these replies that is held, or None; one hit or one miss. Call it outside a transaction."""
    with store.reading():
        sql = "SELECT reply FROM cache WHERE hash = ? AND expires > ?"
        packed = next(filter(None, (store.value(sql, hashed, clock.now()) for hashed in keys)), None)
    counter = "cache_hits" if packed else "cache_misses"
    store.try_write(lambda: state.put(store, counter, state.get(store, counter, 0) + 1), _COUNTING_PATIENCE)
    return json.loads(packed) if packed else None


def put(store: Store, hashed: str, reply: Value, ttl: float = TTL) -> None:
    store.run("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", hashed, clock.now() + ttl, json.dumps(reply))


def prune(store: Store, now: float) -> int:
    """Remove the replies that have expired, and return their number."""
    return store.run("DELETE FROM cache WHERE expires <= ?", now).rowcount


def count_expired(store: Store, now: float) -> int:
    return int(store.value("SELECT count(*) FROM cache WHERE expires <= ?", now))


def epoch(store: Store) -> object:
    """Return a value that changes with every `forget`. A reply from an earlier epoch may quote what is gone."""
    return store.all("SELECT count(*), total(at) FROM forgotten")


def figures(store: Store) -> CacheFigures:
    hits, misses = (state.get(store, name, 0) for name in ("cache_hits", "cache_misses"))
    entries = store.value("SELECT count(*) FROM cache WHERE expires > ?", clock.now())
    return {"entries": entries, "hits": hits, "misses": misses, "hit_rate": round(hits / (hits + misses or 1), 3)}


def checked_key(prompt: Value, model: str, system: str = "", temperature: float = 0) -> str:
    model, system = text_argument(model, "model"), text_argument(system, "system")
    return key(_as_json(prompt, "prompt"), model, system, amount_argument(temperature, "temperature"))


def put_checked(store: Store, key: str, reply: Value, ttl: float) -> None:
    ttl = amount_argument(ttl, "ttl")
    if reply is None or _as_json(reply, "reply") != reply:
        raise UsageError("reply: it would not come back as it is. Give text, or lists and dicts with text keys.")
    with store.writing():
        put(store, key, reply, ttl)


def cached(function: Value, store: Callable[[], Store], model: str, ttl: float) -> Value:
    """Return the function, plain or async, answered from the cache. `store` gives the calling thread's."""

    model, ttl = text_argument(model, "model"), amount_argument(ttl, "ttl")

    def key_for(args: Value, kwargs: Value) -> str:
        call = signature(function).bind(*args, **kwargs)
        call.apply_defaults()
        return checked_key([function.__module__, function.__qualname__, call.arguments], model)

    def keep(key: str, reply: Value) -> None:
        try:
            if reply is not None:
                put_checked(store(), key, reply, ttl)
        except AgyMemoryError as error:  # the reply is paid for, so the caller gets it regardless
            notice(f"A reply was not cached: {error}")

    def plain(*args: Value, **kwargs: Value) -> Value:
        if (reply := get(store(), key := key_for(args, kwargs))) is None:
            keep(key, reply := function(*args, **kwargs))
        return reply

    async def awaited(*args: Value, **kwargs: Value) -> Value:
        from asyncio import to_thread

        key = key_for(args, kwargs)
        if (reply := await to_thread(lambda: get(store(), key))) is None:
            await to_thread(keep, key, reply := await function(*args, **kwargs))
        return reply

    return wraps(function)(awaited if iscoroutinefunction(function) else plain)


def _as_json(value: Value, name: str) -> Value:
    """Return a value as it would be read back, with every dict in one order."""
    try:
        return json.loads(json.dumps(value, sort_keys=True, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"{name}: {error}. Give only text, numbers, lists and dicts.") from error
