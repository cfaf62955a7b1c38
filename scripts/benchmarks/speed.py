"""Measure speed on a made-up store of half facts and half messages, beside a bare FTS5 query for four words."""

import argparse
import os
import random
import resource
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import accumulate, product
from statistics import mean, median

from _agy_memory.item import Record
from agy_memory import Memory

from .baseline import PlainFts5

PROMPTS = 100
STORED = "2026-01-01T00:00:00Z"  # long enough ago that each hit is recorded as a use, which is part of the cost


class World:
    """Invent 50,000 words that occur by Zipf's law. Each item is made from its number alone, so none is kept."""

    def __init__(self, size: int) -> None:
        self.size = size
        syllables = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
        rng = random.Random(0)
        self.words = list(dict.fromkeys("".join(rng.choices(syllables, k=rng.choice((3, 4)))) for _ in range(55_000)))
        self.ranks = {word: rank for rank, word in enumerate(self.words)}
        self.weights = list(accumulate(1 / (rank + 10) for rank in range(len(self.words))))

    def say(self, rng: random.Random, count: int) -> list[str]:
        return rng.choices(self.words, cum_weights=self.weights, k=count)

    def words_of(self, n: int) -> list[str]:
        return self.say(rng := random.Random(n), rng.randint(8, 20))

    def records(self) -> Iterator[Record]:
        for n in range(self.size):
            text = " ".join(self.words_of(n))
            if n % 2:
                yield {"kind": "message", "id": f"k{n}", "text": text, "at": STORED, "session": f"s{n // 40}"}
            else:
                yield {"kind": "fact", "id": f"k{n}", "text": f"{text} {address(n)}", "at": STORED}

    def prompts(self, rng: random.Random) -> dict[str, tuple[str, str]]:
        """Give a prompt of each kind, and the key that answers it."""
        words, typo, exact, long = (rng.randrange(0, self.size, 2) for _ in range(4))
        rare, other = sorted(set(self.words_of(typo)), key=self.ranks.__getitem__)[:-3:-1]
        return {
            "words": (" ".join(rng.sample(self.words_of(words), 4)), f"k{words}"),
            "identifier": (f"who has {address(exact)}?", f"k{exact}"),
            "typo": (f"{rare[:3]}{rare[4]}{rare[3]}{rare[5:]} {other}", f"k{typo}"),
            "miss": (" ".join("".join(rng.choices("cjqxy", k=7)) for _ in range(4)), ""),
            "300 words": (" ".join([*self.say(rng, 150), address(long), *self.say(rng, 150)]), f"k{long}"),
        }


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("scripts/bench speed", description=__doc__)
    parser.add_argument("--items", type=int, default=20_000)
    world = World(max(parser.parse_args(arguments).items, 2))
    with tempfile.TemporaryDirectory() as folder:
        with Memory(path := f"{folder}/memory.db") as memory:
            seconds = timed(partial(memory.import_records, world.records())) / 1000
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"import of {world.size:,} items: {seconds:.1f} s, {world.size / seconds:,.0f} a second, ", end="")
        print(f"{os.path.getsize(path) / world.size:.0f} bytes an item, peak memory {peak:.0f} MB", flush=True)
        with Memory(path) as memory, closing(PlainFts5(f"{folder}/bare.db", world.records())) as bare:
            in_process(world, memory, bare)
            one_add(world, memory, folder)


def in_process(world: World, memory: Memory, bare: PlainFts5) -> None:
    rng = random.Random(1)
    times, right = defaultdict(list), defaultdict(list)
    for prompts in (world.prompts(rng) for _ in range(PROMPTS)):
        times["bare"].append(timed(partial(bare.search, prompts["words"][0], 5)))
        for kind, (prompt, key) in prompts.items():
            started = time.perf_counter()
            found = [hit.id for hit in memory.prefetch(prompt).hits]
            times[kind].append(1000 * (time.perf_counter() - started))
            right[kind].append(key in found[:5] if key else not found)
    floor = median(times.pop("bare"))
    print(f"bare FTS5 query: {floor:.2f} ms (medians of {PROMPTS})")
    for kind, values in times.items():
        print(
            f"  prefetch, {kind}: {median(values):.2f} ms, {median(values) / floor:.2f}x, {mean(right[kind]):.0%} right"
        )
    paste = " ".join(world.say(rng, 125_000))
    print(f"  prefetch, {len(paste) / 1e6:.1f} MB: {timed(partial(memory.prefetch, paste)):.0f} ms")


def one_add(world: World, large: Memory, folder: str) -> None:
    with Memory(f"{folder}/small.db") as small:
        small.import_records(World(200).records())
        texts = [" ".join(world.words_of(-n)) for n in range(1, 101)]
        pairs = [[timed(partial(memory.add, text[:20], text)) for memory in (small, large)] for text in texts]
    few, many = map(median, zip(*pairs, strict=True))
    print(f"one add: {many:.2f} ms, against {few:.2f} ms at 200 items")


def address(n: int) -> str:
    return ".".join(map(str, (10, *n.to_bytes(3, "big"))))


def timed(call: Callable[[], object]) -> float:
    """Time a call, in milliseconds."""
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)
