"""Ask a chat model, redacted, cached and within the daily cap, and report on its use for `status`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar, cast

from .. import clock
from ..config import count_setting, setting
from ..errors import AgyMemoryError, BadReply, ModelError, Unavailable
from ..item import Record, Value
from ..llm import providers
from ..llm.providers import SETTING, TEMPERATURE, ModelPrompt, Provider, compact
from ..results import ModelFigures
from ..store import cache, pauses, state
from ..store.database import Store
from ..text import secrets

CAP_SETTING = "AGY_MEMORY_LLM_CALLS"
DEFAULT_CAP = 200
_USAGE = "model_usage"

Result = TypeVar("Result")


class Overtaken(ModelError):
    """Report that something was forgotten while the model was at work, so that its reply might bring that back."""


def ask(store: Store, providers: list[Provider], prompt: ModelPrompt, validate: Callable[[Record], Result]) -> Result:
    """Return what `validate` makes of the first reply for which it raises no ModelError. Hold no transaction."""
    from ..llm import chat  # urllib is slow to import, and `status` needs only the figures

    if pauses.holds_now(store):
        raise Unavailable("Memory is paused, so no model is asked. `agy-memory resume` ends that.")
    keys = [cache.key(prompt.data, compact(provider), prompt.system, TEMPERATURE) for provider in providers]
    with store.reading():
        epoch = cache.epoch(store)
    failures: list[tuple[Provider, ModelError]] = []
    if (held := cache.get(store, *keys)) is not None:
        return validate(held)
    for provider, key in zip(providers, keys, strict=True):
        _count_call(store, 1, size := len(prompt.whole.encode()))
        try:
            reply = redacted(chat.complete(provider, prompt))
            result = validate(reply)
        except ModelError as error:
            failures.append((provider, error))
            if isinstance(error, Unavailable):
                _count_call(store, -1, -size)  # no model worked
            continue
        with store.writing():
            check_epoch(store, epoch)
            cache.put(store, key, reply)
        return result
    raise _together(failures)


def prompt_of(instructions: str, data: Value, schema: Record) -> ModelPrompt:
    """Make a question without secrets. `add` stores one as it is given, so they are redacted on the way out."""
    return ModelPrompt(instructions, compact(secrets.redact_all(data)), schema)


def check_epoch(store: Store, epoch: object) -> None:
    if cache.epoch(store) != epoch:
        raise Overtaken("Something was forgotten while the model was at work, so its reply was dropped. Try again.")


def daily_cap() -> int:
    return count_setting(CAP_SETTING, DEFAULT_CAP)


def usage(store: Store) -> dict[str, int]:
    """Return the calls and the bytes that were sent, in all and today."""
    day, used = state.get(store, _USAGE, ("", {"calls": 0, "bytes": 0}))
    return dict(used) | ({} if day == clock.local_day(clock.now()) else {"calls_today": 0, "bytes_today": 0})


def figures(store: Store) -> ModelFigures:
    """Return the figures for `status`. Call it inside a transaction."""
    try:
        cap = daily_cap()
    except AgyMemoryError:  # `doctor` names it, and no call is made until it is corrected
        cap = 0
    return cast(ModelFigures, {"providers": setting(providers.SETTING), "daily_cap": cap, **usage(store)})


def _count_call(store: Store, calls: int, size: int) -> None:
    """Count a call before it is made, so that one which kills the worker counts too."""
    with store.writing():
        if (used := usage(store))["calls_today"] + calls > daily_cap():
            message = f"Today's {daily_cap()} model calls are used up. Wait until tomorrow, or raise {CAP_SETTING}."
            raise Unavailable(message, pause=clock.end_of_day(clock.now()) - clock.now())
        used = {name: max(count + (calls if name.startswith("calls") else size), 0) for name, count in used.items()}
        state.put(store, _USAGE, (clock.local_day(clock.now()), used))


def _together(failures: list[tuple[Provider, ModelError]]) -> ModelError:
    """Return one error for all providers. It is the request's fault if any got as far as reading it."""
    if not failures:
        return Unavailable(f"No model is configured. Set {SETTING}.")
    kinds = {type(error) for _, error in failures}
    kind = BadReply if BadReply in kinds else Unavailable if kinds == {Unavailable} else ModelError
    message = " ".join(f"{provider.name}: {error}" for provider, error in failures)
    return kind(secrets.redact(message), pause=min(error.pause for _, error in failures))


def redacted(reply: Record) -> Value:
    try:
        return secrets.redact_all(reply)
    except RecursionError:
        raise BadReply("The reply is nested too deeply. If that keeps happening, use another model.") from None
