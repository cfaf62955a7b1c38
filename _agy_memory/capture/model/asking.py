"""The one way to a chat model, redacted, cached and within the daily cap, and how it stands for `status`."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import TypeVar

from ... import clock
from ...config import count_setting, setting
from ...errors import AgyMemoryError, ModelError, Unavailable
from ...item import Record, Value
from ...llm import providers
from ...llm.prompt import TEMPERATURE, Prompt, compact
from ...llm.providers import SETTING, Provider
from ...results import ModelFigures
from ...store import cache, pauses, queue, state
from ...store.database import Store
from ...text import secrets

CAP_SETTING = "AGY_MEMORY_LLM_CALLS"
DEFAULT_CAP = 200

Result = TypeVar("Result")


class Overtaken(ModelError):
    """Something was forgotten while the model was at work, and its reply might bring that back."""


def ask(
    store: Store,
    providers: list[Provider],
    instructions: str,
    data: Value,
    schema: Record,
    validate: Callable[[Record], Result],
) -> Result:
    """What `validate` makes of the first reply for which it raises no ModelError. Call it outside a transaction."""
    from ...llm import chat  # urllib is slow to import, and `status` needs only the figures

    if pauses.holds_now(store):
        raise Unavailable("Memory is paused, so no model is asked. `agy-memory resume` ends that.")
    prompt = Prompt(instructions, compact(_redacted(data)), schema)
    keys = [cache.key(prompt.data, compact(provider), prompt.system, TEMPERATURE) for provider in providers]
    with store.reading():
        epoch = cache.epoch(store)
    failures: list[tuple[Provider, ModelError]] = []
    if (held := cache.get(store, *keys)) is not None:
        return validate(held)
    for provider, key in zip(providers, keys, strict=True):
        _count_call(store, 1)
        try:
            reply = _redacted(chat.complete(provider, prompt))
            result = validate(reply)
        except ModelError as error:
            failures.append((provider, error))
            if isinstance(error, Unavailable):
                _count_call(store, -1)  # no model worked
            continue
        with store.writing():
            check_epoch(store, epoch)
            cache.put(store, key, reply)
        return result
    raise _together(failures)


def check_epoch(store: Store, epoch: object) -> None:
    if cache.epoch(store) != epoch:
        raise Overtaken("Something was forgotten while the model was at work, so its reply was dropped. Try again.")


def daily_cap() -> int:
    return count_setting(CAP_SETTING, DEFAULT_CAP)


def calls_today(store: Store) -> int:
    day, calls = state.get(store, "model_calls", ("", 0))
    return int(calls) if day == clock.local_day(clock.now()) else 0


def figures(store: Store) -> ModelFigures:
    """Call it inside a transaction."""
    try:
        cap = daily_cap()
    except AgyMemoryError:  # `problems` names it, and no call is made until it is corrected
        cap = 0
    return {"providers": setting(providers.SETTING), "calls_today": calls_today(store), "daily_cap": cap}


def problems(store: Store) -> list[str]:
    """One line each. It asks the configured servers for their list of models, and sends them no text."""
    with store.reading():
        waiting = queue.figures(store)
    found: list[str] = []
    try:
        daily_cap()
        found += filter(None, map(_trouble_with, providers.configured()))
    except AgyMemoryError as error:
        found.append(str(error))
    if waiting["set_aside"]:
        found.append(
            f"Turns set aside because a model kept failing on them: {waiting['set_aside']}. Their messages are stored. "
            "`doctor --fix` gives each one more try."
        )
    return found


def _count_call(store: Store, calls: int) -> None:
    """Before the call, so that one which kills the worker counts too."""
    with store.writing():
        if (total := calls_today(store) + calls) > daily_cap():
            midnight = datetime.combine(date.fromtimestamp(clock.now()) + timedelta(days=1), time())
            message = f"Today's {daily_cap()} model calls are used up. Wait until tomorrow, or raise {CAP_SETTING}."
            raise Unavailable(message, pause=midnight.timestamp() - clock.now())
        state.put(store, "model_calls", (clock.local_day(clock.now()), max(total, 0)))


def _together(failures: list[tuple[Provider, ModelError]]) -> ModelError:
    """It is the request's fault if any provider got as far as reading it."""
    if not failures:
        return Unavailable(f"No model is configured. Set {SETTING}.")
    kind = Unavailable if all(isinstance(error, Unavailable) for _, error in failures) else ModelError
    message = " ".join(f"{provider.name}: {error}" for provider, error in failures)
    return kind(secrets.redact(message), pause=min(error.pause for _, error in failures))


def _redacted(value: Value, depth: int = 32) -> Value:
    """An explicit `add` stores a secret as it is given, so stored text is redacted again on its way out."""
    if not depth:
        raise ModelError("The reply is nested too deeply. If that keeps happening, use another model.")
    if isinstance(value, dict):
        return {name: _redacted(inner, depth - 1) for name, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_redacted(inner, depth - 1) for inner in value]
    return secrets.redact(value) if isinstance(value, str) else value


def _trouble_with(provider: providers.Provider) -> str:
    from ...llm import chat

    try:
        chat.probe(provider)
    except AgyMemoryError as error:
        return f"{provider}: {error}"
    return ""
