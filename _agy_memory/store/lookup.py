"""Reads the search index. This is the only place that writes FTS5's query syntax."""

from __future__ import annotations

from collections.abc import Sequence

from ..item import HISTORY, KNOWLEDGE, Item
from .database import Store, marks
from .rows import SELECTED, Filter, load

Indexed = tuple[Item, int, str]  # an item, its length in words, and its packed terms

_LAST = "\U0010ffff"
_SCAN = 400  # spellings to look at for one word, so that a typo costs the same in any store
_WITH_TERMS = f"SELECT {SELECTED}, length, terms FROM items JOIN indexed ON item = n"


def totals(store: Store) -> dict[str, tuple[int, int]]:
    """By layer, the number of items and of their words."""
    store.settle()
    found = {layer: (items, length) for layer, items, length in store.all("SELECT * FROM totals")}
    return {KNOWLEDGE: (0, 0), HISTORY: (0, 0)} | found


def counts(store: Store, terms: Sequence[str]) -> dict[str, tuple[int, int]]:
    """For each term that is held, by how many items of knowledge and of history."""
    found = store.all(
        "SELECT term, knowledge, history FROM json_each(?) CROSS JOIN terms ON term = value", _list(terms)
    )
    return {term: (knowledge, history) for term, knowledge, history in found}


def holders(store: Store, layer: str, *groups: Sequence[str], without: str = "") -> list[int]:
    """The rows of all items that hold a term of each group, and not the term `without`."""
    # One string crosses into Python several times faster than its numbers would as rows.
    packed = store.value(f"SELECT group_concat(rowid) FROM {layer} WHERE {layer} MATCH ?", _match(groups, without))
    return list(map(int, packed.split(","))) if packed else []


def newest_holders(
    store: Store, layer: str, groups: Sequence[Sequence[str]], only: Filter, limit: int, without: str = ""
) -> list[int]:
    """The same for terms that too many items hold: the last stored of those that pass the filter."""
    sql = f"SELECT n FROM {layer} CROSS JOIN items ON n = {layer}.rowid WHERE {layer} MATCH ? AND {only.sql}"
    return store.column(f"{sql} ORDER BY {layer}.rowid DESC LIMIT ?", _match(groups, without), *only.values, limit)


def fetch(store: Store, numbers: Sequence[int], only: Filter) -> list[Indexed]:
    found = store.all(f"{_WITH_TERMS} WHERE n IN ({marks(numbers)}) AND {only.sql}", *numbers, *only.values)
    return [(load(row), row[-2], row[-1]) for row in found]


def history_between(store: Store, start: float, end: float, only: Filter, limit: int) -> list[int]:
    """The rows of the last events and of the last messages of a time."""
    sql = f"SELECT n FROM items WHERE kind = ? AND at >= ? AND at < ? AND {only.sql} ORDER BY at DESC LIMIT ?"
    return [n for kind in ("event", "message") for n in store.column(sql, kind, start, end, *only.values, limit)]


def completions(store: Store, start: str, limit: int) -> list[str]:
    sql = f"SELECT word FROM (SELECT * FROM spellings WHERE word > ? AND word < ? LIMIT {_SCAN})"
    return store.column(f"{sql} ORDER BY items DESC LIMIT ?", start, start + _LAST, limit)


def near_spellings(store: Store, word: str) -> list[str]:
    """A shortlist for a mistyped word. One slip leaves either half intact, unless it swaps the middle letters."""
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
    """The facts that once held one of the terms and no longer do: their rows, each with the term."""
    return store.all("SELECT item, term FROM json_each(?) CROSS JOIN replaced ON term = value", _list(terms))


def _list(terms: Sequence[str]) -> str:
    """As JSON, so that one compiled statement serves any number. A term holds nothing that JSON would escape."""
    return '["' + '","'.join(terms) + '"]'


def _match(groups: Sequence[Sequence[str]], without: str) -> str:
    """Quoted, a term is never an operator."""
    quoted = (['"' + term.replace('"', '""') + '"' for term in group] for group in groups)
    wanted = " AND ".join(f"({' OR '.join(group)})" for group in quoted)
    return f'({wanted}) NOT "{without}"' if without else wanted
