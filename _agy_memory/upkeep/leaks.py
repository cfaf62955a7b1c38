"""Finds the secrets that are stored already, and takes them out of all that was recorded and not written on purpose."""

from __future__ import annotations

from ..capture import scrubbing
from ..item import FROM_USER, HISTORY, Item, Record
from ..store import backups, forget, gate, read, revisions, write
from ..store.database import Store
from .run import Run


def find(store: Store) -> tuple[list[Item], list[Item]]:
    """The items that hold a secret, or once did: those that were recorded, and those of explicit writes."""
    found = []
    for page in read.pages(store):
        with store.reading():
            found += [item for item in page if any(map(_changes, (item, *revisions.states(store, item))))]
    recorded = {item.n for item in found if item.layer == HISTORY or item.is_recorded or item.origin != FROM_USER}
    return [item for item in found if item.n in recorded], [item for item in found if item.n not in recorded]


def redact(run: Run, items: list[Item]) -> str:
    """Redact the items and their past, and rewrite the file. Returns what is left to say."""

    def clean(seen: Item) -> int:
        for item in read.numbered(run.store, [seen.n]):
            pasts = [past.but(**_changes(past)) for past in revisions.states(run.store, item)]
            revisions.drop(run.store, item)
            revisions.keep(run.store, write.adjust(run.store, item, **_changes(item)), pasts)
        forget.drop_traces(run.store)
        return 1

    run.each(items, clean)
    scrubbing.insist(run.store)
    return "They are redacted." + " Earlier backups still hold them." * bool(backups.copies(run.store.path))


def _changes(item: Item) -> Record:
    return {name: value for name, value in gate.redacted(vars(item)).items() if value != getattr(item, name)}
