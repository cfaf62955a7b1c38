"""The items' vectors, and the search for the nearest: sign bits pick a shortlist, and the cosine orders it.

An item has at most one vector, of a byte for each number. The table `signs` only repeats what `vectors` holds, in
fewer rows. Any block of it may be missing, and is then read from `vectors`, more slowly.
"""

from __future__ import annotations

import struct
from array import array
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from operator import mul

from ..item import HISTORY, KNOWLEDGE, LINKED, Item, Record
from . import rows, state
from .database import Store, marks

BLOCK = 1_024  # neighbouring items whose signs share a row
SHORTLIST = 200
TELLING_SHARE = 0.6  # of a query's numbers, the largest; the sign of a number near zero is noise
WORDING = 8_000  # characters; no embedder is shown more

Block = tuple[int, bytes, bytes]  # its number, its items' offsets at two bytes each, and their signs

_WANTED = f"NOT (kind = 'entity' AND source = '{LINKED}')"  # the mere end of a link means nothing
_COVERED = "EXISTS (SELECT 1 FROM vectors WHERE item = n AND model = ?)"


def wording(item: Item) -> str:
    """What an item's vector is made from. A person's name is part of what they said; a role is not."""
    lead = item.title or ("" if item.speaker in ("user", "assistant") else item.speaker)
    return (f"{lead}: " * bool(lead) + item.text.strip()[:WORDING])[:WORDING]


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
            scale = max(map(abs, vector)) / 127 or 1.0
            signs = _bits(number > 0 for number in vector).to_bytes(_width(vector), "big")
            packed = array("b", [round(number / scale) for number in vector]).tobytes()
            values = (item.n, model, item.layer, _hash(item), signs, scale, packed)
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
    sql = "SELECT block, sum(length(items)) / 2 FROM signs WHERE model = ? GROUP BY block"
    listed = dict(store.all(sql, model))
    held = dict(store.all(f"SELECT item / {BLOCK}, count(*) FROM vectors WHERE model = ? GROUP BY 1", model))
    return [block for block in _blocks(store) if listed.get(block) != held.get(block, 0)]


def pack(store: Store, model: str, block: int) -> None:
    for layer in (KNOWLEDGE, HISTORY):  # an empty row too: it spares readers the look into `vectors`
        values = (model, layer, *_gather_signs(store, model, layer, block))
        store.run(f"INSERT OR REPLACE INTO signs VALUES ({marks(values)})", *values)


def nearest(store: Store, model: str, layer: str, query: Sequence[float], only: rows.Filter) -> dict[int, float]:
    """By row, the cosines of the items that seem nearest to a vector of length 1, among those that pass the filter."""
    numbers, distances = _distances(store, model, layer, query)
    order = sorted(range(len(numbers)), key=distances.__getitem__)
    shortlist = [numbers[at] for at in order[:SHORTLIST]]
    sql = f"SELECT n FROM items WHERE {only.sql}"
    passed = store.column(f"{sql} AND n IN ({marks(shortlist)})", *only.values, *shortlist)
    if len(passed) < SHORTLIST // 2 and len(numbers) > SHORTLIST:  # a narrow filter: apply it first
        allowed = set(store.column(sql, *only.values))
        passed = [numbers[at] for at in order if numbers[at] in allowed][:SHORTLIST]
    return cosines(store, model, query, passed)


def cosines(store: Store, model: str, query: Sequence[float], numbers: Sequence[int]) -> dict[int, float]:
    """By row, for those of the items that have a vector of this model."""
    sql = f"SELECT item, scale, vector FROM vectors WHERE item IN ({marks(numbers)}) AND model = ?"
    return {n: scale * sum(map(mul, query, array("b", packed))) for n, scale, packed in store.all(sql, *numbers, model)}


def sample(store: Store, model: str, layer: str, size: int) -> list[int]:
    """The rows of about so many items with a vector, spread evenly and the same on each call."""
    numbers = [block * BLOCK + at for block, offsets, _ in _signs(store, model, layer) for at in _offsets(offsets)]
    return numbers[:: len(numbers) // size or 1]


def _distances(store: Store, model: str, layer: str, query: Sequence[float]) -> tuple[list[int], list[int]]:
    """The rows of all items with a vector, and how many of each one's signs differ from the query's."""
    least = sorted(map(abs, query), reverse=True)[int(len(query) * TELLING_SHARE)]
    telling, wanted = _bits(abs(x) >= least and x != 0 for x in query), _bits(x > 0 for x in query)
    width, as_number = _width(query), int.from_bytes
    numbers: list[int] = []
    distances: list[int] = []
    for block, offsets, signs in _signs(store, model, layer):
        numbers += map((block * BLOCK).__add__, _offsets(offsets))
        starts = range(0, len(signs), width)
        distances += [((as_number(signs[at : at + width], "big") ^ wanted) & telling).bit_count() for at in starts]
    return numbers, distances


def _signs(store: Store, model: str, layer: str) -> list[Block]:
    sql = "SELECT block, items, signs FROM signs WHERE model = ? AND layer = ?"
    packed = {row[0]: row for row in store.all(sql, model, layer)}
    return [packed.get(block) or _gather_signs(store, model, layer, block) for block in _blocks(store)]


def _gather_signs(store: Store, model: str, layer: str, block: int) -> Block:
    sql = f"SELECT item % {BLOCK}, signs FROM vectors WHERE item >= ? AND item < ? AND model = ? AND layer = ?"
    found = store.all(sql, block * BLOCK, (block + 1) * BLOCK, model, layer)
    offsets = struct.pack(f"<{len(found)}H", *(offset for offset, _ in found))
    return block, offsets, b"".join(signs for _, signs in found)


def _offsets(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 2}H", packed)


def _blocks(store: Store) -> range:
    return range((store.value("SELECT max(item) FROM vectors") or -1) // BLOCK + 1)


def _drop_signs(store: Store, item: Item) -> None:
    store.run("DELETE FROM signs WHERE block = ?", item.n // BLOCK)


def _hash(item: Item) -> bytes:
    return blake2b(wording(item).encode(), digest_size=8).digest()


def _bits(flags: Iterable[bool]) -> int:
    return int("".join(["01"[flag] for flag in flags]), 2)


def _width(vector: Sequence[float]) -> int:
    return (len(vector) + 7) // 8
