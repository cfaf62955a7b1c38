"""Keep the search index in step with the items, search it, and check it. Only this writes FTS5's query syntax."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..item import HISTORY, HISTORY_KINDS, KNOWLEDGE, KNOWLEDGE_KINDS, Item, public
from ..text.terms import Terms
from . import read
from .database import Store, placeholders
from .read import SELECTED, Filter, load

LAYERS = (KNOWLEDGE, HISTORY)

Indexed = tuple[Item, int, str]  # an item, its length in words, and its packed terms

_LAST = "\U0010ffff"
_SCAN = 400  # spellings to look at for one word, so that a typo costs the same in any store
_WITH_TERMS = f"SELECT {SELECTED}, length, terms FROM items JOIN indexed ON item = n"

MERGE_PAGES = 200  # of an index, in one transaction
_KINDS = {KNOWLEDGE: KNOWLEDGE_KINDS, HISTORY: HISTORY_KINDS}


class _Changes:
    """Gather a transaction's changes to a layer, so that a term's count is written once, and FTS5 flushes once."""

    def __init__(self, store: Store, layer: str) -> None:
        self.store, self.layer = store, layer
        self.entries: list[tuple[str | None, int, str]] = []
        self.terms, self.spellings = Counter[str](), Counter[str]()
        self.items = self.length = 0

    def note(self, n: int, terms: set[str], length: int, spellings: set[str], change: int) -> None:
        self.entries.append((None if change > 0 else "delete", n, " ".join(terms)))
        count = Counter.update if change > 0 else Counter.subtract
        count(self.terms, terms)
        count(self.spellings, spellings)
        self.items, self.length = self.items + change, self.length + change * length

    def __call__(self) -> None:
        store, layer = self.store, self.layer
        store.run_many(f"INSERT INTO {layer} ({layer}, rowid, terms) VALUES (?, ?, ?)", self.entries)
        adding = "DO UPDATE SET items = items + excluded.items, length = length + excluded.length"
        store.run(f"INSERT INTO totals VALUES (?, ?, ?) ON CONFLICT (layer) {adding}", layer, self.items, self.length)
        counts = "?, 0" if layer == KNOWLEDGE else "0, ?"
        adding = f"DO UPDATE SET {layer} = {layer} + excluded.{layer}"
        insert = f"INSERT INTO terms VALUES (?, {counts}) ON CONFLICT (term) {adding}"
        store.run_many(insert, sorted(self.terms.items()))
        fewer = ((term,) for term, change in self.terms.items() if change <= 0)
        store.run_many("DELETE FROM terms WHERE term = ? AND knowledge <= 0 AND history <= 0", fewer)
        store.run_many(
            "INSERT INTO spellings VALUES (?, ?, ?) ON CONFLICT (word) DO UPDATE SET items = items + excluded.items",
            ((word, word[::-1], change) for word in sorted(self.spellings) if (change := self.spellings[word])),
        )
        fewer = ((word,) for word, change in self.spellings.items() if change < 0)
        store.run_many("DELETE FROM spellings WHERE word = ? AND items <= 0", fewer)


def prepare(store: Store, messages: Iterable[Item]) -> None:
    """Work out the terms of messages that are about to be added, so that no lock is held meanwhile."""
    store.ready = {_terms_key(message): Terms(message) for message in messages}


def add(store: Store, item: Item) -> None:
    terms = (store.ready and store.ready.pop(_terms_key(item), None)) or Terms(item)
    store.run("INSERT INTO indexed VALUES (?, ?, ?)", item.n, terms.length, terms.packed)
    _changes(store, item.layer).note(item.n, terms.distinct, terms.length, terms.spellings, +1)


def remove(store: Store, item: Item) -> None:
    # FTS5 must be told exactly the terms that it was given, whichever version of this program gave them.
    for length, packed in store.all("SELECT length, terms FROM indexed WHERE item = ?", item.n):
        store.run("DELETE FROM indexed WHERE item = ?", item.n)
        _changes(store, item.layer).note(item.n, set(packed.split()) - {"|"}, length, Terms(item).spellings, -1)


def flush_knowledge(store: Store) -> None:
    """Make the knowledge findable that this transaction has written."""
    if changes := store.deferred.pop(KNOWLEDGE, None):
        changes()


def rebuild(store: Store) -> None:
    """Index every item anew, in the caller's one transaction."""
    store.finish_deferred()
    for layer in LAYERS:
        store.run(f"INSERT INTO {layer} ({layer}) VALUES ('delete-all')")
    for table in ("indexed", "terms", "totals", "spellings"):
        store.run(f"DELETE FROM {table}")
    for page in read.pages(store):
        for item in page:
            add(store, item)
        store.finish_deferred()
    merge_all(store)


def totals(store: Store) -> dict[str, tuple[int, int]]:
    """Return, by layer, the number of items and of their words."""
    store.finish_deferred()
    found = {layer: (items, length) for layer, items, length in store.all("SELECT * FROM totals")}
    return {KNOWLEDGE: (0, 0), HISTORY: (0, 0)} | found


def counts(store: Store, terms: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Return, for each term that is held, by how many items of knowledge and of history."""
    sql = "SELECT term, knowledge, history FROM json_each(?) CROSS JOIN terms ON term = value"
    return {term: (knowledge, history) for term, knowledge, history in store.all(sql, _list(terms))}


def holders(store: Store, layer: str, *groups: Sequence[str], without: str = "") -> list[int]:
    """Return the rows of all items that hold a term of each group, and not the term `without`."""
    # One string crosses into Python several times faster than its numbers would as rows.
    packed = store.value(f"SELECT group_concat(rowid) FROM {layer} WHERE {layer} MATCH ?", _match(groups, without))
    return list(map(int, packed.split(","))) if packed else []


def newest_holders(
    store: Store, layer: str, groups: Sequence[Sequence[str]], only: Filter, limit: int, without: str = ""
) -> list[int]:
    """Return the newest such rows that pass a filter, for terms that too many items hold."""
    sql = f"SELECT n FROM {layer} CROSS JOIN items ON n = {layer}.rowid WHERE {layer} MATCH ? AND {only.sql}"
    return store.column(f"{sql} ORDER BY {layer}.rowid DESC LIMIT ?", _match(groups, without), *only.values, limit)


def fetch(store: Store, numbers: Sequence[int], only: Filter) -> list[Indexed]:
    found = store.all(f"{_WITH_TERMS} WHERE n IN ({placeholders(numbers)}) AND {only.sql}", *numbers, *only.values)
    return [(item, row[-2], row[-1]) for row in found if read.shown(store, item := load(row))]


def history_between(store: Store, start: float, end: float, only: Filter, limit: int) -> list[int]:
    """Return the rows of the last events and of the last messages of a time."""
    sql = f"SELECT n FROM items WHERE kind = ? AND at >= ? AND at < ? AND {only.sql} ORDER BY at DESC LIMIT ?"
    return [n for kind in ("event", "message") for n in store.column(sql, kind, start, end, *only.values, limit)]


def completions(store: Store, start: str, limit: int) -> list[str]:
    sql = f"SELECT word FROM (SELECT * FROM spellings WHERE word > ? AND word < ? LIMIT {_SCAN})"
    return store.column(f"{sql} ORDER BY items DESC LIMIT ?", start, start + _LAST, limit)


def terms_from(store: Store, start: str, limit: int) -> list[str]:
    """Return the first terms that go on from a beginning."""
    return store.column("SELECT term FROM terms WHERE term > ? AND term < ? LIMIT ?", start, start + _LAST, limit)


def near_spellings(store: Store, word: str) -> list[str]:
    """Return a shortlist for a mistyped word. One slip leaves either half intact, or swaps the middle letters."""
    half = len(word) // 2
    start, end = word[:half], word[half:][::-1][: max(half, 2)]
    swapped = word[: half - 1] + word[half] + word[half - 1] + word[half + 1 :]
    similar_length = f"length(word) BETWEEN {len(word) - 2} AND {len(word) + 2} LIMIT {_SCAN}"
    return store.column(
        f"SELECT * FROM (SELECT word FROM spellings WHERE word >= ? AND word < ? AND {similar_length}) UNION ALL "
        f"SELECT * FROM (SELECT word FROM spellings WHERE backwards >= ? AND backwards < ? AND {similar_length}) "
        "UNION ALL SELECT word FROM spellings WHERE word = ?",
        *(start, start + _LAST, end, end + _LAST, swapped),
    )


def replaced(store: Store, terms: Sequence[str]) -> list[tuple[int, str]]:
    """Return the facts that once held one of the terms and no longer do: their rows, each with the term."""
    return store.all("SELECT item, term FROM json_each(?) CROSS JOIN replaced ON term = value", _list(terms))


def index_adds_up(store: Store) -> bool:
    """Tell whether FTS5, the counts of terms and the totals agree. If not, only a rebuild helps."""
    if store.value("SELECT 1 FROM indexed WHERE item NOT IN (SELECT n FROM items)"):
        return False
    return all(_layer_adds_up(store, layer) for layer in LAYERS)


def misindexed(store: Store) -> Iterator[int]:
    """Yield the rows of items that the index lacks, or holds under other terms than they have. Reads every text."""
    for page in read.pages(store):
        with store.reading():
            found = fetch(store, [item.n for item in page], read.ALL)
            lacking = read.by_rows(store, list({item.n for item in page} - {item.n for item, _, _ in found}))
        yield from (item.n for item in lacking)
        yield from (item.n for item, _, packed in found if Terms(item).packed != packed)


def reindex(store: Store, n: int) -> int:
    found: list[Item] = read.by_rows(store, [n])
    for item in found:
        remove(store, item)
        add(store, item)
    return len(found)


def unfindable(store: Store) -> int:
    """Return the number of items of knowledge that hold no word to find them by."""
    sql = f"SELECT count(*) FROM indexed JOIN items ON n = item WHERE length = 0 AND kind IN {KNOWLEDGE_KINDS}"
    return int(store.value(sql))


def merge_some(store: Store) -> bool:
    """Merge part of each index into fewer segments, and tell whether there may be more to do."""
    is_more = False
    for layer in LAYERS:
        before = store.connection.total_changes
        # The count must be positive: a negative one merges all, and like `merge_all` adds levels each time.
        store.run(f"INSERT INTO {layer} ({layer}, rank) VALUES ('merge', ?)", MERGE_PAGES)
        is_more |= store.connection.total_changes - before > 1  # FTS5's documented sign that it did some work
    return is_more


def merge_all(store: Store) -> None:
    """Make each index one segment, without the words of deleted items.

    In SQLite 3.40 each such merge adds empty levels to the index, and at 2,000 levels it counts as damaged. So an index
    that has reached 128 is filled anew first.
    """
    store.finish_deferred()
    for layer in LAYERS:
        # Row 10 has the structure: four bytes, then the number of levels as a varint.
        if store.value(f"SELECT substr(block, 5, 1) >= x'80' FROM {layer}_data WHERE id = 10"):
            store.run(f"INSERT INTO {layer} ({layer}) VALUES ('delete-all')")
            held = f"SELECT n, terms FROM items NOT INDEXED JOIN indexed ON item = n WHERE kind IN {_KINDS[layer]}"
            store.run(f"INSERT INTO {layer} (rowid, terms) {held} ORDER BY n")
        store.run(f"INSERT INTO {layer} ({layer}) VALUES ('optimize')")


def _terms_key(item: Item) -> object:
    """Return all that the terms of a message depend on."""
    return item.kind, item.speaker, item.text, item.title, item.keywords, item.category, bool(public(item.details))


def _changes(store: Store, layer: str) -> _Changes:
    changes = store.deferred.get(layer)
    if not isinstance(changes, _Changes):
        changes = store.deferred[layer] = _Changes(store, layer)
    return changes


def _list(terms: Sequence[str]) -> str:
    """Pack terms as JSON, so that one compiled statement serves any number. No term needs escaping."""
    return '["' + '","'.join(terms) + '"]'


def _match(groups: Sequence[Sequence[str]], without: str) -> str:
    """Return an FTS5 query. Its terms are quoted, so that none is an operator."""
    quoted = (['"' + term.replace('"', '""') + '"' for term in group] for group in groups)
    wanted = " AND ".join(f"({' OR '.join(group)})" for group in quoted)
    return f'({wanted}) NOT "{without}"' if without else wanted


def _layer_adds_up(store: Store, layer: str) -> bool:
    store.run(f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{layer}_held USING fts5vocab(main, {layer}, row)")
    agreeing = f"SELECT count(*), total({layer} IS doc) FROM temp.{layer}_held LEFT JOIN terms USING (term)"
    counted = store.value(f"SELECT count(*) FROM terms WHERE {layer} != 0")
    sums = f"SELECT count(*), total(length) FROM indexed JOIN items ON n = item WHERE kind IN {_KINDS[layer]}"
    return bool(store.all(agreeing)[0] == (counted, counted) and store.all(sums)[0] == totals(store)[layer])
