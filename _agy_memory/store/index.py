"""Keeps the search index in step with the items. `lookup` reads it."""

from __future__ import annotations

from collections import Counter

from ..item import HISTORY, KNOWLEDGE, Item
from ..text.terms import Terms
from . import rows
from .database import Store

LAYERS = (KNOWLEDGE, HISTORY)


class _Changes:
    """A transaction's changes, applied together: a term's count is then written once, and FTS5 flushes once."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.entries: list[tuple[str, str | None, int, str]] = []
        self.terms = {layer: Counter[str]() for layer in LAYERS}
        self.totals = {layer: Counter[str]() for layer in LAYERS}
        self.spellings = Counter[str]()

    def note(self, item: Item, packed: str, length: int, spellings: set[str], change: int) -> None:
        terms = set(packed.split()) - {"|"}
        self.entries.append((item.layer, None if change > 0 else "delete", item.n, " ".join(terms)))
        count = Counter.update if change > 0 else Counter.subtract
        count(self.terms[item.layer], terms)
        count(self.totals[item.layer], {"items": 1, "length": length})
        count(self.spellings, spellings)

    def __call__(self) -> None:
        for layer in LAYERS:
            entries = (entry[1:] for entry in self.entries if entry[0] == layer)
            self.store.run_many(f"INSERT INTO {layer} ({layer}, rowid, terms) VALUES (?, ?, ?)", entries)
            self.store.run(
                "INSERT INTO totals VALUES (?, ?, ?) "
                "ON CONFLICT (layer) DO UPDATE SET items = items + excluded.items, length = length + excluded.length",
                layer,
                self.totals[layer]["items"],
                self.totals[layer]["length"],
            )
        knowledge, history = self.terms.values()
        terms = [(term, knowledge[term], history[term]) for term in sorted(knowledge.keys() | history.keys())]
        self.store.run_many(
            "INSERT INTO terms VALUES (?, ?, ?) ON CONFLICT (term) "
            "DO UPDATE SET knowledge = knowledge + excluded.knowledge, history = history + excluded.history",
            terms,
        )
        fewer = ((term,) for term, *changes in terms if min(changes) < 0 or max(changes) == 0)
        self.store.run_many("DELETE FROM terms WHERE term = ? AND knowledge <= 0 AND history <= 0", fewer)
        self.store.run_many(
            "INSERT INTO spellings VALUES (?, ?, ?) ON CONFLICT (word) DO UPDATE SET items = items + excluded.items",
            ((word, word[::-1], change) for word, change in sorted(self.spellings.items()) if change),
        )
        fewer = ((word,) for word, change in self.spellings.items() if change < 0)
        self.store.run_many("DELETE FROM spellings WHERE word = ? AND items <= 0", fewer)


def add(store: Store, item: Item) -> None:
    terms = Terms(item)
    store.run("INSERT INTO indexed VALUES (?, ?, ?)", item.n, terms.length, terms.packed)
    _changes(store).note(item, terms.packed, terms.length, terms.spellings, +1)


def remove(store: Store, item: Item) -> None:
    # FTS5 must be told exactly the terms that it was given, whichever version of this program gave them.
    for length, packed in store.all("SELECT length, terms FROM indexed WHERE item = ?", item.n):
        store.run("DELETE FROM indexed WHERE item = ?", item.n)
        _changes(store).note(item, packed, length, Terms(item).spellings, -1)


def merge(store: Store) -> None:
    """Make each index one segment. That speeds up reading, and drops the words of deleted items."""
    store.settle()
    for layer in LAYERS:
        store.run(f"INSERT INTO {layer} ({layer}) VALUES ('optimize')")


def rebuild(store: Store) -> None:
    """Index every item anew, in the caller's one transaction."""
    store.settle()
    for layer in LAYERS:
        store.run(f"INSERT INTO {layer} ({layer}) VALUES ('delete-all')")
    for table in ("indexed", "terms", "totals", "spellings"):
        store.run(f"DELETE FROM {table}")
    last = 0
    while page := rows.after(store, last, limit=5_000):
        for item in page:
            add(store, item)
        store.settle()
        last = page[-1].n
    merge(store)


def _changes(store: Store) -> _Changes:
    changes = store.deferred.get("index")
    if not isinstance(changes, _Changes):
        changes = store.deferred["index"] = _Changes(store)
    return changes
