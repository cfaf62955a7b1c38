"""Finds the messages that stated an item, in its present or an earlier value, so that `forget` can take them too."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from math import ceil

from ..item import HISTORY, TRUST, Item, Record
from ..store import conversations, forgetting, lookup, revisions, rows
from ..store.database import Store
from ..text.identifiers import EXACT_SHAPES, NUMBER
from ..text.words import language_of, read

MOST_TERMS = 200  # the start of a long text stands for it
# The share of a text's terms that a message must hold. A question about a fact holds most of them too.
SHARE = 0.75
SHARE_BESIDE_IDENTIFIERS = 0.5


def messages_of(store: Store, item: Item) -> list[Item]:
    """Oldest first. Events that were drawn from a conversation count as its messages."""
    if item.layer == HISTORY:
        return []
    found: dict[int, Item] = {}
    for value in (item, *revisions.states(store, item)):
        found |= {entry.n: entry for entry in (*_origins(store, value), *_holders(store, value))}
    return [entry for _, entry in sorted(found.items()) if entry.kind == "message" or entry.source in TRUST]


def spend(store: Store, message: Item, at: float) -> None:
    """A message that outlives the item which it stated must not be promoted in that item's place."""
    forgetting.retire(store, f"{message.id} promoted", message.project, at)


def is_spent(store: Store, message: Item) -> bool:
    return forgetting.bars(store, f"{message.id} promoted", message.project, None)


def _origins(store: Store, value: Item) -> list[Item]:
    """The message that a value was extracted from has its conversation and its time, in whatever words."""
    if not value.session or value.source not in TRUST:
        return []
    moment: Record = {"since": value.updated_at - 1e-4, "until": value.updated_at + 1e-4}
    return rows.newest(store, rows.Filter(kind="message", session=value.session, speaker="user", **moment))


def _holders(store: Store, value: Item) -> Iterator[Item]:
    words = read(value.text)
    language = language_of(words)
    words = [word for word in words if not word.is_stop(language)][:MOST_TERMS]
    terms = {word.term for word in words}
    exact = {word.term for word in words if word.shape in EXACT_SHAPES or word.shape == NUMBER}
    if len(terms) < 2 and not any(word.shape in EXACT_SHAPES or len(word.term) > 3 for word in words if exact):
        return  # a lone word or a small number says nothing without its key
    needed = ceil(len(terms) * (SHARE_BESIDE_IDENTIFIERS if exact else SHARE))
    counts = lookup.counts(store, list(terms))
    rarest = sorted(terms, key=lambda term: counts.get(term, (0, 0))[1])[: len(terms) - needed + 1]
    numbers = lookup.holders(store, HISTORY, [*rarest, *exact], *([term] for term in exact))
    only = rows.Filter(project=value.project or None)
    for start in range(0, len(numbers), 1_000):
        for entry, _, packed in lookup.fetch(store, numbers[start : start + 1_000], only):
            if len(terms.intersection(packed.split())) >= needed:
                yield entry
            yield from _answers(store, entry, terms, exact, needed if exact else len(terms))


def _answers(store: Store, entry: Item, terms: set[str], exact: set[str], needed: int) -> Iterator[Item]:
    """The reply of the entry's turn, if it only gives what the prompt lacked of the text: "It is 10.0.0.5"."""
    around = lookup.fetch(store, conversations.around(store, entry, 1), rows.ALL) if entry.position else []
    said = sorted(((it, terms.intersection(packed.split())) for it, _, packed in around), key=lambda at: at[0].position)
    for (prompt, asked), (reply, told) in pairwise(said):
        is_turn = (prompt.speaker, reply.speaker) == ("user", "assistant")
        if is_turn and told - asked and told >= exact and len(asked | told) >= needed:
            yield reply
