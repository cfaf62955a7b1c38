"""Measure how long `optimize` takes on a made-up store, and how long an agent in another process waits meanwhile."""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, islice
from statistics import median

from _agy_memory.item import Record
from agy_memory import Memory

from .speed import World, address, timed


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("scripts/bench upkeep", description=__doc__)
    parser.add_argument("--items", type=int, default=20_000)
    world = World(max(parser.parse_args(arguments).items, 100))
    with tempfile.TemporaryDirectory() as folder, Memory(f"{folder}/memory.db") as memory:
        memory.import_records(records(world))
        print(f"{world.size:,} items, {os.path.getsize(memory.path) / 1e6:.0f} MB", flush=True)
        os.environ["AGY_MEMORY_MAX_ITEMS"] = str(world.size * 9 // 10)
        beside_an_agent(memory, "optimize")
        beside_an_agent(memory, "forget", "k2")
        print(f"status: {timed(memory.status):.0f} ms")


def records(world: World) -> Iterator[Record]:
    """Make up records, in which half of the messages are the user's and the first items come twice."""
    for n, record in enumerate(world.records()):
        yield record | ({"speaker": "user" if n % 4 == 1 else "assistant"} if record["kind"] == "message" else {})
    twins = islice(world.records(), 4, world.size // 50, 2)
    yield from (record | {"id": f"general.{record['id']}"} for record in twins)


def beside_an_agent(memory: Memory, *call: str) -> None:
    writes, recalls = [], []
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        job = pool.submit(run, memory.path, *call)
        for n in count():
            writes.append(timed(partial(memory.add, f"{call[0]}.{n}", f"Written during {call[0]}, number {n}")))
            recalls.append(timed(partial(memory.prefetch, f"who has {address(2 * n)}?")))
            if job.done():
                break
            time.sleep(0.05)
        print(f"{call[0]}: {job.result()}")
    for name, times in {"writes": writes, "recalls": recalls}.items():
        print(f"  {len(times)} {name}: median {median(times):.1f} ms, longest {max(times):.0f} ms", flush=True)


def run(path: str, method: str, *arguments: str) -> str:
    began = time.perf_counter()
    with Memory(path) as memory:
        result = getattr(memory, method)(*arguments)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    figures = f"{time.perf_counter() - began:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, peak {peak:.0f} MB"
    if steps := result.get("steps"):
        figures += f"; merged {len(steps['merge']['merged'])}, pruned {steps['prune']['pruned']}"
    return figures + (f"; FAILED {result['failed']}" if result.get("failed") else "")
