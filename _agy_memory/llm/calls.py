"""Calls what may hang or raise anything: a server, or a user's function."""

from __future__ import annotations

from collections.abc import Callable
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

from ..errors import AgyMemoryError, ModelError
from ..text import inert

Result = TypeVar("Result")


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """What a call returns or raises, or TimeoutError. It cannot be interrupted, so its thread is left behind."""
    outcomes: SimpleQueue[Result | Exception] = SimpleQueue()

    def run() -> None:
        try:
            outcomes.put(call())
        except Exception as error:
            outcomes.put(error)

    Thread(target=run, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=seconds)
    except Empty:
        raise TimeoutError from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def in_time(name: str, seconds: float, call: Callable[[], Result]) -> Result:
    """The same for a model that recall waits for. Being late is a ModelError."""
    try:
        return within(seconds, call)
    except TimeoutError:
        raise ModelError(f"{name} did not answer within {seconds:g} s. Try a smaller model.") from None


def guarded(name: str, wanted: str, call: Callable[[], Result]) -> Result:
    """What a call returns. Whatever it raises becomes a ModelError that says what was `wanted`."""
    try:
        return call()
    except AgyMemoryError:
        raise
    except Exception as error:
        reason = inert.cut(inert.one_line(f"{type(error).__name__}: {error}"), 200)
        raise ModelError(f"{name} failed ({reason}). It must return {wanted}.") from error
