"""Keep an item's past values."""

from __future__ import annotations

from ..item import Item, Record
from ..records import checked, from_json, to_record, upgraded
from ..text import identifiers, lexicon
from ..text.words import content_terms
from . import read
from .database import Store


def of(store: Store, item: Item) -> list[Record]:
    """Return an item's past, oldest first, as records without what never changes: kind, key, project and first time."""
    sql = "SELECT record FROM revisions WHERE item = ? ORDER BY updated_at, rowid"
    records = map(from_json, store.column(sql, item.n))
    return [past for past in records if store.shown_at is None or read.shown(store, as_item(item, past))]


def states(store: Store, item: Item) -> list[Item]:
    """Return the item as it was before each change, oldest first."""
    return [as_item(item, revision) for revision in of(store, item)]


def with_present(store: Store, item: Item) -> list[Item]:
    """Return copies of an item as it was before each change and as it is now, oldest first."""
    return [*states(store, item), item.but()]


def as_item(item: Item, revision: Record) -> Item:
    """Return the item as it was then."""
    constant = {name: getattr(item, name) for name in ("n", "kind", "id", "project", "position", "at")}
    return Item(**upgraded(checked(revision) | {"kind": item.kind}) | constant)


def has(store: Store, past: Item) -> bool:
    sql = "SELECT 1 FROM revisions WHERE item = ? AND updated_at = ? AND record = ?"
    return bool(store.value(sql, past.n, past.updated_at, _packed(past)))


def keep(store: Store, current: Item, pasts: list[Item]) -> int:
    """Add the past states that are not yet known, and return how many those were."""
    known = store.connection.total_changes
    for past in (past for past in pasts if not has(store, past)):
        store.run("INSERT INTO revisions VALUES (?, ?, ?)", current.n, past.updated_at, _packed(past))
    added = store.connection.total_changes - known
    note_replaced(store, current, [past.text for past in pasts])
    return added


def drop_copy(store: Store, current: Item) -> None:
    """Remove a past state that has become the present one again, to its very time."""
    store.run("DELETE FROM revisions WHERE item = ? AND record = ?", current.n, _packed(current))


def drop(store: Store, item: Item) -> None:
    """Remove all of an item's past."""
    for table in ("revisions", "replaced"):
        store.run(f"DELETE FROM {table} WHERE item = ?", item.n)


def note_replaced(store: Store, current: Item, past_texts: list[str]) -> None:
    """Record which terms an item no longer holds. A lesson is often reworded, so only its figures count."""
    if current.kind in ("fact", "decision", "learning"):
        held = set(content_terms(current.text))
        former = _former_figures if current.is_note else _former_values
        gone = {term for text in past_texts for term in former(text, held)}
        gone = {term for term in gone if current.kind != "learning" or not term.isalpha()}
        store.run_many("INSERT OR IGNORE INTO replaced VALUES (?, ?)", ((term, current.n) for term in gone))
        store.run_many("DELETE FROM replaced WHERE term = ? AND item = ?", ((term, current.n) for term in held))


def renew_replaced(store: Store, item: Item) -> None:
    store.run("DELETE FROM replaced WHERE item = ?", item.n)
    note_replaced(store, item, [past["text"] for past in of(store, item)])


def _former_values(past: str, held: set[str]) -> set[str]:
    """Return the terms that a text has lost. Everyday words count if others took their place, or nothing else went."""
    terms = set(content_terms(past))
    lost, gained = terms - held, held - terms
    everyday = {term for term in lost | gained if term.isalpha() and lexicon.is_english(term)}
    return lost if lost <= everyday or gained & everyday else lost - everyday


def _former_figures(past: str, held: set[str]) -> set[str]:
    """Return the addresses and numbers that a note has lost to one like them. A model rewords the rest freely."""
    terms = set(content_terms(past))
    lost, gained = ({it for it in each if len(it) > 2 and it[0].isdecimal()} for each in (terms - held, held - terms))
    shapes = {(identifiers.classify(term)[0], term.isdecimal() and len(term)) for term in gained}
    return {term for term in lost if (identifiers.classify(term)[0], term.isdecimal() and len(term)) in shapes}


def _packed(past: Item) -> str:
    import json  # `prefetch` only reads, and is to start without it

    record = {name: value for name, value in to_record(past).items() if name not in ("kind", "id", "project", "at")}
    return json.dumps(record, ensure_ascii=False, sort_keys=True)
