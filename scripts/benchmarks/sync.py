"""Measure what `sync` costs for the same changes, in a small store and in a large one."""

import argparse
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from agy_memory import Memory

from .speed import World, timed

SMALL, CHANGES, ROUNDS = 2_000, 20, 9


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("scripts/bench sync", description=__doc__)
    parser.add_argument("--items", type=int, default=200_000, help="of the large store")
    sizes = SMALL, max(parser.parse_args(arguments).items, SMALL + 1)
    with ExitStack() as stack:
        pairs = [synced_pair(stack, size) for size in sizes]
        rounds = [[one_round(*pair, number) for pair in pairs] for number in range(ROUNDS)]
        for step in rounds[0][0]:
            small, large = (median(each[side][step] for each in rounds) for side in (0, 1))
            print(f"{step}: {small:.1f} ms at {SMALL:,} items, {large:.1f} ms at {sizes[1]:,}, {large / small:.2f}x")


def synced_pair(stack: ExitStack, size: int) -> tuple[Memory, Memory]:
    """Return two machines that hold the same made-up items, which the second got through the folder."""
    top = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (folder := top / "shared").mkdir()
    first, second = (stack.enter_context(Memory(str(top / f"{name}.db"))) for name in ("first", "second"))
    first.import_records(World(size).records())
    for name, machine in {"sending": first, "receiving": second}.items():
        began = time.perf_counter()
        machine.sync(str(folder))
        print(f"{size:,} items, {name} all of them once: {time.perf_counter() - began:.1f} s", flush=True)
    return first, second


def one_round(first: Memory, second: Memory, number: int) -> dict[str, float]:
    for n in range(CHANGES):
        first.add(f"change.{number}.{n}", f"Change {n} of round {number}")
    return {
        f"sending {CHANGES} changes": timed(first.sync),
        "receiving them": timed(second.sync),
        "nothing new": timed(second.sync),
    }
