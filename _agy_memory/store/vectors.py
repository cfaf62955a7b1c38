"""Keep the items' vectors and search for the nearest: sign bits pick a shortlist, and the cosine orders it.

An item has at most one vector, of a byte for each number. The table `signs` only repeats what `vectors` holds, in fewer
rows. Any block of it may be missing, and is then read from `vectors`, more slowly.
"""

from __future__ import annotations

import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest
from math import ceil, dist, hypot

from ..item import HISTORY, KNOWLEDGE, Item, Source
from ..results import Coverage
from . import read, state
from .database import Store, placeholders
from .schema import BLOCK

SHORTLIST = 100
LONGEST_TEXT = 8_000  # characters; no embedder is shown more

_WANTED = f"NOT (kind = 'entity' AND source = '{Source.LINK}')"  # the mere end of a link means nothing
_COVERED = "EXISTS (SELECT 1 FROM vectors WHERE item = n AND model = ?)"

ZERO = 128  # the byte that stands for 0
# Up to these shares of a query's numbers, largest first, a sign has 4 votes, 2 and 1. Near zero, a sign is noise.
VOTES = (0.1, 0.35, 0.65)


def embedded_text(item: Item) -> str:
    """Return what an item's vector is made from. A person's name is part of what they said; a role is not."""
    lead = item.title or ("" if item.speaker in ("user", "assistant") else item.speaker)
    text = item.text.strip()[:LONGEST_TEXT]
    return f"{lead}: {text}"[:LONGEST_TEXT] if lead else text


def fingerprint(store: Store, model: str) -> list[float]:
    """Return the fingerprint of the model that made the vectors of this name; empty if none did."""
    return list(state.get(store, f"fingerprint of {model}", []))


def start_anew(store: Store, model: str, fingerprint: list[float]) -> None:
    """Drop the vectors of a name that now stands for another model, since the two cannot be compared."""
    for table in ("vectors", "signs"):
        store.run(f"DELETE FROM {table} WHERE model = ?", model)
    state.put(store, f"fingerprint of {model}", [round(number, 4) for number in fingerprint])


def gaps(store: Store, model: str, kinds: Sequence[str], before: int, limit: int) -> list[Item]:
    """Return the next items without a vector of this model, on a walk from the last stored to the first."""
    clause = f"n < ? AND +kind IN ({placeholders(kinds)}) AND {_WANTED} AND NOT {_COVERED} ORDER BY n DESC LIMIT ?"
    return read.where(store, clause, before, *kinds, model, limit)


def coverage(store: Store, model: str) -> Coverage:
    items, embedded = store.all(f"SELECT count(*), total({_COVERED}) FROM items WHERE {_WANTED}", model)[0]
    return {"model": model, "embedded": int(embedded), "items": items}


def put(store: Store, model: str, made: Iterable[tuple[Item, Sequence[float]]]) -> int:
    """Store vectors of length 1, unless their item has changed or gone meanwhile. Return how many were stored."""
    stored = 0
    for item, vector in made:
        if any(embedded_text(current) == embedded_text(item) for current in read.by_rows(store, [item.n])):
            values = (item.n, model, item.layer, b"", signs_of(vector), *bytes_of(vector))  # nothing reads `hash`
            store.run(f"INSERT OR REPLACE INTO vectors VALUES ({placeholders(values)})", *values)
            store.run("DELETE FROM signs WHERE block = ?", item.n // BLOCK)
            stored += 1
    return stored


def blocks_to_pack(store: Store, model: str) -> list[int]:
    """Return the blocks of `signs` that are missing, or that still list items which have since been removed."""
    sql = "SELECT block, sum(length(items)) / 8 FROM signs WHERE model = ? GROUP BY block"
    listed = dict(store.all(sql, model))
    held = dict(store.all(f"SELECT item / {BLOCK}, count(*) FROM vectors WHERE model = ? GROUP BY 1", model))
    return [block for block in _blocks(store) if listed.get(block) != held.get(block, 0)]


def pack(store: Store, model: str, block: int) -> None:
    for layer in (KNOWLEDGE, HISTORY):  # an empty row too: it spares readers the look into `vectors`
        values = (model, layer, block, *_gather_signs(store, model, layer, block))
        store.run(f"INSERT OR REPLACE INTO signs VALUES ({placeholders(values)})", *values)


class Signs:
    """Hold the signs of all of one layer's vectors, as they are in the caller's transaction."""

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

    def nearest(self, query: Sequence[float], only: read.Filter) -> dict[int, float]:
        """Return, by row, the cosines of the items that seem nearest to the query, among those that pass the filter."""
        store, votes = self.store, count_votes(self.blocks, query)
        shortlist = self._shortlist(votes, self.occupied)
        sql = f"SELECT n FROM items WHERE {only.sql}"
        passed = store.column(f"{sql} AND n IN ({placeholders(shortlist)})", *only.values, *shortlist)
        if len(shortlist) == SHORTLIST and len(passed) < SHORTLIST / 2:  # a narrow filter: apply it first
            allowed = set(store.column(sql, *only.values))
            passed = self._shortlist(votes, bits_of([n in allowed for n in self.numbers]))
        return cosines(store, self.model, query, passed)

    def sample(self, size: int) -> list[int]:
        """Return the rows of about so many items, spread evenly and the same on each call."""
        return [n for n in self.numbers[:: self.occupied.bit_count() // size or 1] if n]

    def _shortlist(self, votes: list[int], eligible: int) -> list[int]:
        return [self.numbers[place] for place in most_voted(votes, eligible, SHORTLIST)]


def cosines(store: Store, model: str, query: Sequence[float], numbers: Sequence[int]) -> dict[int, float]:
    """Return, by row, the cosines of those of the items that have a vector of this model."""
    sql = f"SELECT item, scale, vector FROM vectors WHERE item IN ({placeholders(numbers)}) AND model = ?"
    cosine = cosine_with(query)
    return {n: cosine(scale, packed) for n, scale, packed in store.all(sql, *numbers, model)}


def bytes_of(vector: Sequence[float]) -> tuple[float, bytes]:
    """Return the scale that brings the rounded numbers to length 1, and a byte for each."""
    largest = max(map(abs, vector)) or 1.0
    rounded = [round(127 * number / largest) for number in vector]
    return 1 / hypot(*rounded) if any(rounded) else 0.0, bytes(ZERO + number for number in rounded)


def signs_of(vector: Sequence[float]) -> bytes:
    """Return a bit for each number, set if it is positive."""
    return bits_of([number > 0 for number in vector]).to_bytes((len(vector) + 7) // 8, "little")


def bits_of(flags: Sequence[bool]) -> int:
    """Return flags as a number. The first is its lowest bit."""
    return int("0" + "".join(["1" if flag else "0" for flag in reversed(flags)]), 2)


def cosine_with(query: Sequence[float]) -> Callable[[float, bytes], float]:
    """Return a function for the cosine with a query. It uses `dist`, which is much faster than a sum of products."""
    shifted, query_square = tuple(ZERO + number for number in query), hypot(*query) ** 2

    def cosine(scale: float, packed: bytes) -> float:
        return scale and scale * (query_square + scale**-2 - dist(shifted, packed) ** 2) / 2

    return cosine


def planes_of(signs: Sequence[bytes]) -> bytes:
    """Return the signs of several vectors, turned on their side: a plane has one sign of each, in whole bytes."""
    if not signs:
        return b""
    size, plane_size = 8 * len(signs[0]), (len(signs) + 7) // 8
    bits = format(int.from_bytes(b"".join(signs), "little"), f"0{size * len(signs)}b")
    return b"".join(int(bits[size - 1 - at :: size], 2).to_bytes(plane_size, "little") for at in range(size))


def count_votes(blocks: Sequence[bytes], query: Sequence[float]) -> list[int]:
    """Return how well the signs of each vector in these blocks of planes agree with the query's, as binary digits.

    A digit is one long integer with a bit for every vector, so that one `^` or `&` works on all vectors at once.
    """
    sized = [(block, len(block) // (8 * ((len(query) + 7) // 8))) for block in blocks if block]
    everyone = (1 << 8 * sum(size for _, size in sized)) - 1

    def agreeing(at: int) -> int:
        plane = int.from_bytes(b"".join([block[at * size : (at + 1) * size] for block, size in sized]), "little")
        return plane if query[at] > 0 else plane ^ everyone

    largest = sorted(range(len(query)), key=lambda at: abs(query[at]), reverse=True)
    ends = [ceil(share * len(query)) for share in VOTES]
    ballots = [[agreeing(at) for at in largest[start:end] if query[at]] for start, end in pairwise([0, *ends])]
    digits: list[int] = []
    carries: list[int] = []
    while ballots or carries:
        digit, carries = _add(carries + (ballots.pop() if ballots else []))
        digits.append(digit)
    return digits


def most_voted(digits: Sequence[int], eligible: int, count: int) -> list[int]:
    """Return the places of the `count` vectors with the most votes, among those whose bit is set in `eligible`."""
    elected, tied = 0, eligible
    for digit in reversed(digits):
        ahead = tied & digit
        if (elected | ahead).bit_count() > count:
            tied = ahead
        else:
            elected, tied = elected | ahead, tied ^ ahead
    return list(islice(chain(_places(elected), _places(tied)), count))


def _gather_signs(store: Store, model: str, layer: str, block: int) -> tuple[bytes, bytes]:
    """Return the rows of a block's items, at eight bytes each, and the planes of their signs."""
    sql = "SELECT item, signs FROM vectors WHERE item >= ? AND item < ? AND model = ? AND layer = ?"
    found = store.all(sql, block * BLOCK, (block + 1) * BLOCK, model, layer)
    return b"".join(n.to_bytes(8, "little") for n, _ in found), planes_of([signs for _, signs in found])


def _blocks(store: Store) -> range:
    return range((store.value("SELECT max(item) FROM vectors") or -1) // BLOCK + 1)


def _add(summands: list[int]) -> tuple[int, list[int]]:
    """Add with a chain of full adders. Return the lowest digit of the sum, and what is carried to the next."""
    digit, *rest = summands or [0]
    carries = []
    for one, other in zip_longest(rest[::2], rest[1::2], fillvalue=0):
        either = one ^ other
        carries.append(one & other | digit & either)
        digit ^= either
    return digit, carries


def _places(bits: int) -> Iterator[int]:
    """Yield the positions of the set bits, highest first."""
    while bits:
        yield (place := bits.bit_length() - 1)
        bits ^= 1 << place
