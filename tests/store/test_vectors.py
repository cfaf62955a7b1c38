import random
from math import hypot
from operator import mul

import pytest

from _agy_memory.store import read, vectors
from tests.support import fact, message


def unit(rng, size):
    vector = [rng.gauss(0, 1) for _ in range(size)]
    length = hypot(*vector)
    return [number / length for number in vector]


def dot(one, other):
    return sum(map(mul, one, other))


@pytest.mark.parametrize("size", [1, 7, 384, 3072])
def test_the_cosine_survives_the_rounding_to_bytes(size):
    rng = random.Random(size)
    query, vector = unit(rng, size), unit(rng, size)
    scale, packed = vectors.bytes_of(vector)
    assert len(packed) == size
    assert vectors.cosine_with(query)(scale, packed) == pytest.approx(dot(query, vector), abs=0.005)
    assert vectors.cosine_with(vector)(scale, packed) == pytest.approx(1, abs=0.001)
    assert vectors.cosine_with(query)(*vectors.bytes_of([0.0] * size)) == 0


@pytest.mark.parametrize("size", [1, 5, 20, 100])
def test_votes_are_counted_as_a_plain_loop_would(size):
    rng = random.Random(size)
    query = unit(rng, size)
    groups = [[unit(rng, size) for _ in range(count)] for count in (16, 0, 8, 13)]
    blocks = [vectors.planes_of([vectors.signs_of(vector) for vector in group]) for group in groups]
    digits = vectors.count_votes(blocks, query)

    order = sorted(range(size), key=lambda at: -abs(query[at]))
    votes = {at: 4 if n < 0.1 * size else 2 if n < 0.35 * size else n < 0.65 * size for n, at in enumerate(order)}
    every = [vector for group in groups for vector in group]
    expected = [sum(votes[at] for at in order if vector[at] * query[at] > 0) for vector in every]
    counted = [sum((digit >> place & 1) << power for power, digit in enumerate(digits)) for place in range(37)]
    assert counted == expected
    for count in (1, 10, 37, 50):
        places = vectors.most_voted(digits, 2**37 - 1, count)
        assert sorted((expected[place] for place in set(places)), reverse=True) == sorted(expected)[::-1][:count]


class Filled:
    """300 messages and 20 facts with random vectors, in several blocks."""

    def __init__(self, memory):
        self.store, rng = memory._store, random.Random(1)
        memory.import_records(message(f"m{n}", "said", session=f"s{n % 30}") for n in range(300))
        memory.import_records(fact(f"f{n}", "known") for n in range(20))
        with self.store.writing():
            self.items = {item.id: item for item in read.walk(self.store)}
            self.vectors = {key: unit(rng, 60) for key in self.items}
            vectors.put(self.store, "model", zip(self.items.values(), self.vectors.values(), strict=True))
        self.pack()

    def pack(self):
        with self.store.writing():
            for block in (blocks := vectors.blocks_to_pack(self.store, "model")):
                vectors.pack(self.store, "model", block)
        return blocks

    def nearest(self, like, layer="history", model="model", **conditions):
        with self.store.reading():
            found = vectors.Signs(self.store, model, layer).nearest(self.vectors[like], read.Filter(**conditions))
        keys = {item.n: key for key, item in self.items.items()}
        return [keys[n] for n in sorted(found, key=found.get, reverse=True)]

    def truly_nearest(self, like, keys):
        return sorted(keys, key=lambda key: -dot(self.vectors[like], self.vectors[key]))


@pytest.fixture
def filled(memory, monkeypatch):
    monkeypatch.setattr(vectors, "BLOCK", 70)
    return Filled(memory)


def test_the_shortlist_holds_the_nearest(filled):
    for key in ("m0", "m68", "m69", "m299"):
        found = filled.nearest(key)
        assert len(found) == vectors.SHORTLIST
        assert set(filled.truly_nearest(key, [f"m{n}" for n in range(300)])[:5]) <= set(found[:6])


def test_layers_and_models_are_searched_apart(filled):
    assert sorted(filled.nearest("m1", "knowledge")) == sorted(f"f{n}" for n in range(20))
    assert filled.nearest("m1", model="another") == []


def test_a_narrow_filter_is_applied_before_the_shortlist(filled):
    assert sorted(filled.nearest("m1", session="s7")) == sorted(f"m{n}" for n in range(7, 300, 30))


def test_after_forget_the_rest_is_found_and_the_signs_come_back(memory, filled):
    before = filled.nearest("m5")
    memory.forget("m5")
    with filled.store.reading() as store:
        assert store.value("SELECT count(*) FROM signs") == 0
        assert store.value("SELECT count(*) FROM vectors") == 319
    assert filled.nearest("m5")[:10] == before[1:11]
    assert filled.pack() == [0, 1, 2, 3, 4]
    assert filled.nearest("m5")[:10] == before[1:11]
    assert filled.pack() == []


def test_a_block_that_lists_a_removed_item_is_packed_again(filled):
    with filled.store.writing() as store:
        store.run("DELETE FROM vectors WHERE item = ?", filled.items["m100"].n)
    assert "m100" not in filled.nearest("m100")
    assert filled.pack() == [1]
