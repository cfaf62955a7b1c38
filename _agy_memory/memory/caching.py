"""The cache of model replies, for programs that call models themselves.

A reply is text or any other JSON value but None. `ttl` is in seconds. `forget` empties the cache.
"""

from __future__ import annotations

from .. import clock
from ..errors import AgyMemoryError, UsageError, notice
from ..item import Value
from .base import Base, amount, sound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Function = TypeVar("Function", bound=Callable[..., Value])


class Caching(Base):
    def cache_get(self, prompt: Value, *, model: str = "", system: str = "", temperature: float = 0) -> Value:
        """The reply that was put for exactly this request, or None. `prompt` may also be a list of messages."""
        from ..store import cache

        return cache.get(self._store, _key(prompt, model, system, temperature))

    def cache_put(
        self,
        prompt: Value,
        reply: Value,
        *,
        model: str = "",
        system: str = "",
        temperature: float = 0,
        ttl: float = clock.DAY,
    ) -> None:
        from ..store import cache

        key, ttl = _key(prompt, model, system, temperature), amount(ttl, "ttl")
        if reply is None or _as_json(reply, "reply") != reply:
            raise UsageError("reply: it would not come back as it is. Give text, or lists and dicts with text keys.")
        with self._store.writing() as store:
            cache.put(store, key, reply, ttl)

    def cached(self, *, model: str = "", ttl: float = clock.DAY) -> Callable[[Function], Function]:
        """Decorates a function, plain or async, that asks a model. Its name and all its arguments are the prompt."""
        from asyncio import to_thread
        from functools import wraps
        from inspect import iscoroutinefunction, signature

        model, ttl = sound(model, "model"), amount(ttl, "ttl")

        def decorate(function: Value) -> Value:
            def prompt_of(args: Value, kwargs: Value) -> Value:
                call = signature(function).bind(*args, **kwargs)
                call.apply_defaults()
                return [function.__module__, function.__qualname__, call.arguments]

            def plain(*args: Value, **kwargs: Value) -> Value:
                prompt = prompt_of(args, kwargs)
                if (reply := self.cache_get(prompt, model=model)) is None:
                    reply = function(*args, **kwargs)
                    self._keep(prompt, reply, model, ttl)
                return reply

            async def awaited(*args: Value, **kwargs: Value) -> Value:
                prompt = prompt_of(args, kwargs)
                if (reply := await to_thread(self.cache_get, prompt, model=model)) is None:
                    reply = await function(*args, **kwargs)
                    await to_thread(self._keep, prompt, reply, model, ttl)
                return reply

            return wraps(function)(awaited if iscoroutinefunction(function) else plain)

        return decorate

    def _keep(self, prompt: Value, reply: Value, model: str, ttl: float) -> None:
        """The reply is paid for, so the caller gets it even if the cache cannot take it."""
        try:
            if reply is not None:
                self.cache_put(prompt, reply, model=model, ttl=ttl)
        except AgyMemoryError as error:
            notice(f"A reply was not cached: {error}")


def _key(prompt: Value, model: str, system: str, temperature: float) -> str:
    from ..store import cache

    model, system = sound(model, "model"), sound(system, "system")
    return cache.key(_as_json(prompt, "prompt"), model, system, amount(temperature, "temperature"))


def _as_json(value: Value, name: str) -> Value:
    """As it would be read back, with every dict in one order."""
    import json

    try:
        return json.loads(json.dumps(value, sort_keys=True, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"{name}: {error}. Give only text, numbers, lists and dicts.") from error
