"""`optimize --consolidate`: near duplicates merge, and a model may word merges and shorten old episodes.

The model only proposes. A text that drops or adds an identifier, number, date or negation is refused, and one that
would replace the user's own words waits for review instead.
"""

from __future__ import annotations

from collections import Counter

from ..capture.model import asking
from ..item import INFERRED, USER_TRUST, Item, Record, trust
from ..llm import providers
from ..llm.errors import ModelError, Unavailable
from ..llm.prompt import strict_object
from ..records import as_text
from ..store import census, items, merging
from ..store.rows import Filter
from . import duplicates, likeness
from .review import Pair
from .run import Run

MOST_CALLS = 20  # of each kind in one run
SUMMARY = 1_000  # characters; a longer episode is worth shortening, and its summary must fit
LONGEST = 10_000  # characters that the model is shown
KEPT_WORDS = 0.7  # the share of each item's words that a merged text must hold

_KEEP = "Keep every name, identifier, number, date and negation as it is written, add none, and keep the language. "
_REPLY = 'Reply with {"ids": the ids of all items given, "text": your text}, or an empty text to change nothing.'
MERGE = f"The items are stored memories. If they say the same, write one text that says all of it. {_KEEP}{_REPLY}"
SHORTEN = f"The item is a story that is over. Summarise it in fewer than {SUMMARY} characters. {_KEEP}{_REPLY}"
SCHEMA = strict_object(ids={"type": "array", "items": {"type": "string"}}, text={"type": "string"})


def merge_near(run: Run, pairs: list[Pair]) -> list[Pair]:
    """Merge where one text has all the other's words in their order, and is trusted no less. That text stands."""
    plans, taken = [], set[int]()
    for keeper, twin in filter(None, map(duplicates.keeper_first, pairs)):
        by_age = sorted((keeper, twin), key=lambda item: -item.updated_at)
        for fuller, other in (by_age, by_age[::-1]):
            is_whole = likeness.includes(likeness.gist(fuller.text), likeness.gist(other.text))
            if is_whole and trust(fuller) >= trust(other) and taken.isdisjoint((keeper.n, twin.n)):
                plans.append((keeper, twin, fuller.text))
                taken |= {keeper.n, twin.n}
    return duplicates.merge(run, plans)


def ask_model(run: Run, pairs: list[Pair]) -> Record:
    """Counts the texts that were `reworded`, `proposed` for review, and `refused`."""
    if run.dry_run or not providers.configured():
        return {}
    with run.store.reading() as store:
        waiting = {item.n for item in census.disputed(store)}
    over = census.walk(run.store, Filter(kind="episode", status=("historic", "resolved")))
    stories = [(story,) for story in over if SUMMARY < len(story.text) <= LONGEST and story.n not in waiting]
    mergeable = [pair for pair in map(duplicates.keeper_first, pairs) if pair and pair[0].n not in waiting]
    outcomes = Counter(_rewrite(run, group) for group in (*mergeable[:MOST_CALLS], *stories[:MOST_CALLS]))
    return {name: outcomes[name] for name in ("reworded", "proposed", "refused")}


def validated(group: tuple[Item, ...], reply: Record) -> str:
    """The proposed text, which is empty if the model wants no change."""
    text, named = reply.get("text"), reply.get("ids")
    if not isinstance(text, str) or not isinstance(named, list) or len(text) > LONGEST:
        raise ModelError("The reply has no list of ids, or no text of a sensible length.")
    if not (text := as_text(text).strip()):
        return ""
    if sorted(map(str, named)) != sorted(item.id for item in group):
        raise ModelError("The reply leaves out an item, or names another.")
    new, olds = likeness.gist(text), [likeness.gist(item.text) for item in group]
    if set(new.specifics) != {specific for old in olds for specific in old.specifics}:
        raise ModelError("The text drops or adds an identifier, a number, a date or a negation.")
    if len(group) == 1 and len(text) > SUMMARY:
        raise ModelError("The summary is too long.")
    if len(group) > 1 and any(len({*old.words} & {*new.words}) < KEPT_WORDS * len({*old.words}) for old in olds):
        raise ModelError("The text leaves out what one of the items says.")
    return text


def _rewrite(run: Run, group: tuple[Item, ...]) -> str:
    """One item is to be shortened, two are to be merged into the first."""
    with run.store.reading():
        if not run.are_unchanged(*group):
            return "overtaken"
    question = (MERGE if len(group) > 1 else SHORTEN, [{"id": item.id, "text": item.text} for item in group], SCHEMA)
    try:
        text = asking.ask(run.store, providers.configured(), *question, lambda reply: validated(group, reply))
    except Unavailable:
        raise
    except ModelError:
        return "refused"
    with run.store.writing():
        return _apply(run, group, text) if text and run.are_unchanged(*group) else "unchanged"


def _apply(run: Run, group: tuple[Item, ...], text: str) -> str:
    keeper = group[0]
    if any(trust(item) == USER_TRUST for item in group) and not any(
        item.text == text and trust(item) == USER_TRUST for item in group
    ):
        items.add_conflict(run.store, keeper, text, INFERRED, run.now)
        return "proposed"
    if len(group) > 1:
        merging.merge(run.store, keeper, group[1], run.now, text=text)
    else:  # it stays as old as it was
        items.replace(run.store, keeper, keeper.but(text=text, updated_at=round(keeper.updated_at + 1e-6, 6)))
    return "reworded"
