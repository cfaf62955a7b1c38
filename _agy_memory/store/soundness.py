"""Checks of the file and its search index that only read, and the repairs and tidying that they may call for."""

from __future__ import annotations

from collections.abc import Iterator

from ..item import HISTORY, HISTORY_KINDS, KNOWLEDGE, KNOWLEDGE_KINDS, Item
from ..text.terms import Terms
from . import census, index, lookup, revisions, rows, schema, state
from .database import Store

MERGE_PAGES = 200  # of an index, in one transaction
WORTH_VACUUM = 0.25  # the share of the file that must be unused
SMALLEST_GAIN = 1_000_000  # bytes
_KINDS = {KNOWLEDGE: KNOWLEDGE_KINDS, HISTORY: HISTORY_KINDS}


def damage(store: Store) -> str:
    """SQLite's first complaint about the file's pages; empty if it has none."""
    verdict = store.value("PRAGMA integrity_check(1)")
    return "" if verdict == "ok" else " ".join(verdict.split())


def index_adds_up(store: Store) -> bool:
    """Whether FTS5, the counts of terms and the totals agree. If not, only a rebuild helps."""
    if store.value("SELECT 1 FROM indexed WHERE item NOT IN (SELECT n FROM items)"):
        return False
    return all(_layer_adds_up(store, layer) for layer in index.LAYERS)


def misindexed(store: Store) -> Iterator[int]:
    """The rows of items that the index lacks, or holds under other terms than they have. Reads every text."""
    for page in census.pages(store):
        with store.reading():
            found = lookup.fetch(store, [item.n for item in page], rows.ALL)
            lacking = rows.numbered(store, list({item.n for item in page} - {item.n for item, _, _ in found}))
        yield from (item.n for item in lacking)
        yield from (item.n for item, _, packed in found if Terms(item).packed != packed)


def reindex(store: Store, n: int) -> int:
    found: list[Item] = rows.numbered(store, [n])
    for item in found:
        index.remove(store, item)
        index.add(store, item)
    return len(found)


def catch_up(store: Store, limit: int) -> None:
    """Renew the terms of the newest items that an earlier format indexed. Until then, recall uses the old ones."""
    if not (last := state.get(store, schema.STALE)):
        return
    numbers = store.column("SELECT n FROM items WHERE n <= ? ORDER BY n DESC LIMIT ?", last, limit)
    for item, _, packed in lookup.fetch(store, numbers, rows.ALL):
        if Terms(item).packed != packed:
            reindex(store, item.n)
        if store.run("DELETE FROM replaced WHERE item = ?", item.n).rowcount:
            revisions.note_replaced(store, item, [past["text"] for past in revisions.of(store, item)])
    state.put(store, schema.STALE, numbers[-1] - 1 if len(numbers) == limit else 0)


def unfindable(store: Store) -> int:
    """The number of items of knowledge that hold no word to find them by."""
    sql = f"SELECT count(*) FROM indexed JOIN items ON n = item WHERE length = 0 AND kind IN {KNOWLEDGE_KINDS}"
    return int(store.value(sql))


def merge_some(store: Store) -> bool:
    """Merge part of each index into fewer segments. Says whether there may be more to do."""
    is_more = False
    for layer in index.LAYERS:
        before = store.connection.total_changes
        # Never a negative number, which merges all: like `merge_all`, each such call would add levels.
        store.run(f"INSERT INTO {layer} ({layer}, rank) VALUES ('merge', ?)", MERGE_PAGES)
        is_more |= store.connection.total_changes - before > 1  # FTS5's documented sign that it did some work
    return is_more


def merge_all(store: Store) -> None:
    """Make each index one segment, without the words of deleted items.

    In SQLite 3.40 each such merge adds empty levels to the index, and at 2,000 levels it counts as damaged. So an index
    that has reached 128 is filled anew first.
    """
    store.settle()
    for layer in index.LAYERS:
        # Row 10 has the structure: four bytes, then the number of levels as a varint.
        if store.value(f"SELECT substr(block, 5, 1) >= x'80' FROM {layer}_data WHERE id = 10"):
            store.run(f"INSERT INTO {layer} ({layer}) VALUES ('delete-all')")
            held = f"SELECT n, terms FROM items NOT INDEXED JOIN indexed ON item = n WHERE kind IN {_KINDS[layer]}"
            store.run(f"INSERT INTO {layer} (rowid, terms) {held} ORDER BY n")
    index.merge(store)


def orphans(store: Store, *, remove: bool = False) -> int:
    """Rows that refer to an item which is gone, as they do after a DELETE in the sqlite3 shell."""
    total = 0
    for table, columns in schema.REFERENCES.items():
        lost = f"FROM {table} WHERE " + " OR ".join(f"{column} NOT IN (SELECT n FROM items)" for column in columns)
        total += store.run(f"DELETE {lost}").rowcount if remove else store.value(f"SELECT count(*) {lost}")
    return total


def vacuum_pays(store: Store) -> bool:
    free, pages, size = (store.value(f"PRAGMA {name}") for name in ("freelist_count", "page_count", "page_size"))
    return bool(free >= pages * WORTH_VACUUM and free * size >= SMALLEST_GAIN)


def vacuum(store: Store) -> None:
    store.outside_transaction("VACUUM")
    store.outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)")


def data_version(store: Store) -> object:
    """A value that changes when another connection commits."""
    with store.reading():
        return store.value("PRAGMA data_version")


def _layer_adds_up(store: Store, layer: str) -> bool:
    store.run(f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{layer}_held USING fts5vocab(main, {layer}, row)")
    agreeing = f"SELECT count(*), total({layer} IS doc) FROM temp.{layer}_held LEFT JOIN terms USING (term)"
    counted = store.value(f"SELECT count(*) FROM terms WHERE {layer} != 0")
    sums = f"SELECT count(*), total(length) FROM indexed JOIN items ON n = item WHERE kind IN {_KINDS[layer]}"
    return bool(store.all(agreeing)[0] == (counted, counted) and store.all(sums)[0] == lookup.totals(store)[layer])
