"""The cache of model replies for programs that call models themselves: the checks, and the decorator."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import wraps
from inspect import iscoroutinefunction, signature

from ..errors import AgyMemoryError, UsageError, notice
from ..item import Value
from ..records import amount_argument, text_argument
from ..store import cache
from ..store.database import Store


def key_of(prompt: Value, model: str, system: str = "", temperature: float = 0) -> str:
    model, system = text_argument(model, "model"), text_argument(system, "system")
    return cache.key(_as_json(prompt, "prompt"), model, system, amount_argument(temperature, "temperature"))


def put(store: Store, key: str, reply: Value, ttl: float) -> None:
    if reply is None or _as_json(reply, "reply") != reply:
        raise UsageError("reply: it would not come back as it is. Give text, or lists and dicts with text keys.")
    with store.writing():
        cache.put(store, key, reply, ttl)


def wrapped(function: Value, store: Callable[[], Store], model: str, ttl: float) -> Value:
    """The function, plain or async, answered from the cache. `store` gives the calling thread's."""

    def key_for(args: Value, kwargs: Value) -> str:
        call = signature(function).bind(*args, **kwargs)
        call.apply_defaults()
        return key_of([function.__module__, function.__qualname__, call.arguments], model)

    def keep(key: str, reply: Value) -> None:
        try:
            if reply is not None:
                put(store(), key, reply, ttl)
        except AgyMemoryError as error:  # the reply is paid for, so the caller gets it regardless
            notice(f"A reply was not cached: {error}")

    def plain(*args: Value, **kwargs: Value) -> Value:
        if (reply := cache.get(store(), key := key_for(args, kwargs))) is None:
            keep(key, reply := function(*args, **kwargs))
        return reply

    async def awaited(*args: Value, **kwargs: Value) -> Value:
        from asyncio import to_thread

        key = key_for(args, kwargs)
        if (reply := await to_thread(lambda: cache.get(store(), key))) is None:
            await to_thread(keep, key, reply := await function(*args, **kwargs))
        return reply

    return wraps(function)(awaited if iscoroutinefunction(function) else plain)


def _as_json(value: Value, name: str) -> Value:
    """As it would be read back, with every dict in one order."""
    try:
        return json.loads(json.dumps(value, sort_keys=True, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"{name}: {error}. Give only text, numbers, lists and dicts.") from error
