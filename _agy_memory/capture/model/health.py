"""What `status` and `doctor` say about the models and their queue."""

from __future__ import annotations

from ...config import setting
from ...errors import AgyMemoryError
from ...item import Record
from ...llm import providers
from ...store import cache, queue
from ...store.database import Store
from . import asking


def figures(store: Store) -> Record:
    """Call it inside a transaction."""
    try:
        cap = asking.daily_cap()
    except AgyMemoryError:  # `problems` names it, and no call is made until it is corrected
        cap = 0
    model = {"providers": setting(providers.SETTING), "calls_today": asking.calls_today(store), "daily_cap": cap}
    return {"queue": queue.figures(store), "model": model, "cache": cache.figures(store)}


def problems(store: Store) -> list[str]:
    """One line each. It asks the configured servers for their list of models, and sends them no text."""
    with store.reading():
        waiting = queue.figures(store)
    found: list[str] = []
    try:
        asking.daily_cap()
        found += filter(None, map(_trouble_with, providers.configured()))
    except AgyMemoryError as error:
        found.append(str(error))
    if waiting["set_aside"]:
        found.append(
            f"Turns set aside because a model kept failing on them: {waiting['set_aside']}. Their messages are stored. "
            "`doctor --fix` gives each one more try."
        )
    return found


def _trouble_with(provider: providers.Provider) -> str:
    from ...llm import chat

    try:
        chat.probe(provider)
    except AgyMemoryError as error:
        return f"{provider}: {error}"
    return ""
