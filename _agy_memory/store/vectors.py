"""The items' vectors, and the search for the nearest: sign bits pick a shortlist, and the cosine orders it.

An item has at most one vector, of a byte for each number. The table `signs` only repeats what `vectors` holds, in
fewer rows. Any block of it may be missing, and is then read from `vectors`, more slowly.
"""

from __future__ import annotations

import sys
from array import array
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from ..item import HISTORY, KNOWLEDGE, LINKED, Item, Record
from . import quantized, rows, state
from .database import Store, marks

BLOCK = 1_024  # neighbouring items whose signs share a row
SHORTLIST = 100
WORDING = 8_000  # characters; no embedder is shown more

_WANTED = f"NOT (kind = 'entity' AND source = '{LINKED}')"  # the mere end of a link means nothing
_COVERED = "EXISTS (SELECT 1 FROM vectors WHERE item = n AND model = ?)"


def wording(item: Item) -> str:
    """What an item's vector is made from. A person's name is part of what they said; a role is not."""
    lead = item.title or ("" if item.speaker in ("user", "assistant") else item.speaker)
    text = item.text.strip()[:WORDING]
    return f"{lead}: {text}"[:WORDING] if lead else text


def fingerprint(store: Store, model: str) -> list[float]:
    """That of the model which made the vectors of this name; empty if none did."""
    return list(state.get(store, f"fingerprint of {model}", []))


def start_anew(store: Store, model: str, fingerprint: list[float]) -> None:
    """The name now stands for another model, whose vectors cannot be compared with the former one's."""
    for table in ("vectors", "signs"):
        store.run(f"DELETE FROM {table} WHERE model = ?", model)
    state.put(store, f"fingerprint of {model}", [round(number, 4) for number in fingerprint])


def gaps(store: Store, model: str, kinds: Sequence[str], before: int, limit: int) -> list[Item]:
    """The next items without a vector of this model, on a walk from the last stored to the first."""
    clause = f"n < ? AND +kind IN ({marks(kinds)}) AND {_WANTED} AND NOT {_COVERED} ORDER BY n DESC LIMIT ?"
    return rows.where(store, clause, before, *kinds, model, limit)


def coverage(store: Store, model: str) -> Record:
    items, embedded = store.all(f"SELECT count(*), total({_COVERED}) FROM items WHERE {_WANTED}", model)[0]
    return {"model": model, "embedded": int(embedded), "items": items}


def put(store: Store, model: str, made: Iterable[tuple[Item, Sequence[float]]]) -> int:
    """Store vectors of length 1, unless their item has changed or gone meanwhile. Returns how many were stored."""
    stored = 0
    for item, vector in made:
        if any(wording(current) == wording(item) for current in rows.numbered(store, [item.n])):
            values = (item.n, model, item.layer, _hash(item), quantized.signs_of(vector), *quantized.bytes_of(vector))
            store.run(f"INSERT OR REPLACE INTO vectors VALUES ({marks(values)})", *values)
            _drop_signs(store, item)
            stored += 1
    return stored


def drop_if_stale(store: Store, item: Item) -> None:
    """For an item that was just written: a changed text leaves a gap, which the next fill closes."""
    if store.run("DELETE FROM vectors WHERE item = ? AND hash != ?", item.n, _hash(item)).rowcount:
        _drop_signs(store, item)


def blocks_to_pack(store: Store, model: str) -> list[int]:
    """The blocks of `signs` that are missing, or that still list items which have since been removed."""
    sql = "SELECT block, sum(length(items)) / 8 FROM signs WHERE model = ? GROUP BY block"
    listed = dict(store.all(sql, model))
    held = dict(store.all(f"SELECT item / {BLOCK}, count(*) FROM vectors WHERE model = ? GROUP BY 1", model))
    return [block for block in _blocks(store) if listed.get(block) != held.get(block, 0)]


def pack(store: Store, model: str, block: int) -> None:
    for layer in (KNOWLEDGE, HISTORY):  # an empty row too: it spares readers the look into `vectors`
        values = (model, layer, block, *_gather_signs(store, model, layer, block))
        store.run(f"INSERT OR REPLACE INTO signs VALUES ({marks(values)})", *values)


class Signs:
    """The signs of all of one layer's vectors, as they are in the caller's transaction."""

    def __init__(self, store: Store, model: str, layer: str) -> None:
        self.store, self.model = store, model
        sql = "SELECT block, items, signs FROM signs WHERE model = ? AND layer = ?"
        packed = {block: (items, planes) for block, items, planes in store.all(sql, model, layer)}
        self.numbers = array("q")  # by place, the item's row; 0 where a block's planes end within a byte
        self.occupied = 0  # a bit for each place that has an item
        self.blocks: list[bytes] = []
        for block in _blocks(store):
            items, planes = packed.get(block) or _gather_signs(store, model, layer, block)
            self.occupied |= ((1 << len(items) // 8) - 1) << len(self.numbers)
            self.numbers.frombytes(items + bytes(-len(items) % 64))
            self.blocks.append(planes)
        if sys.byteorder == "big":
            self.numbers.byteswap()

    def nearest(self, query: Sequence[float], only: rows.Filter) -> dict[int, float]:
        """By row, the cosines of the items that seem nearest to the query, among those that pass the filter."""
        store, votes = self.store, quantized.count_votes(self.blocks, query)
        shortlist = self._shortlist(votes, self.occupied)
        sql = f"SELECT n FROM items WHERE {only.sql}"
        passed = store.column(f"{sql} AND n IN ({marks(shortlist)})", *only.values, *shortlist)
        if len(shortlist) == SHORTLIST and len(passed) < SHORTLIST / 2:  # a narrow filter: apply it first
            allowed = set(store.column(sql, *only.values))
            passed = self._shortlist(votes, quantized.bits_of([n in allowed for n in self.numbers]))
        return cosines(store, self.model, query, passed)

    def sample(self, size: int) -> list[int]:
        """The rows of about so many items, spread evenly and the same on each call."""
        return [n for n in self.numbers[:: self.occupied.bit_count() // size or 1] if n]

    def _shortlist(self, votes: list[int], eligible: int) -> list[int]:
        return [self.numbers[place] for place in quantized.most_voted(votes, eligible, SHORTLIST)]


def cosines(store: Store, model: str, query: Sequence[float], numbers: Sequence[int]) -> dict[int, float]:
    """By row, for those of the items that have a vector of this model."""
    sql = f"SELECT item, scale, vector FROM vectors WHERE item IN ({marks(numbers)}) AND model = ?"
    cosine = quantized.cosine_with(query)
    return {n: cosine(scale, packed) for n, scale, packed in store.all(sql, *numbers, model)}


def _gather_signs(store: Store, model: str, layer: str, block: int) -> tuple[bytes, bytes]:
    """The rows of a block's items, at eight bytes each, and the planes of their signs."""
    sql = "SELECT item, signs FROM vectors WHERE item >= ? AND item < ? AND model = ? AND layer = ?"
    found = store.all(sql, block * BLOCK, (block + 1) * BLOCK, model, layer)
    return b"".join(n.to_bytes(8, "little") for n, _ in found), quantized.planes_of([signs for _, signs in found])


def _blocks(store: Store) -> range:
    return range((store.value("SELECT max(item) FROM vectors") or -1) // BLOCK + 1)


def _drop_signs(store: Store, item: Item) -> None:
    store.run("DELETE FROM signs WHERE block = ?", item.n // BLOCK)


def _hash(item: Item) -> bytes:
    return blake2b(wording(item).encode(), digest_size=8).digest()
