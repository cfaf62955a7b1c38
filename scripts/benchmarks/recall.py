"""Measure recall on labelled data, beside plain FTS5.

A file holds one corpus as JSON, or one a line (.jsonl, .jsonl.xz): {"name", "records", "queries"}. A query has
`kind`, `query` and `expect` (keys), and may have `forbid` (keys) and `now`.
"""

import argparse
import json
import lzma
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from statistics import mean, median

from _agy_memory.item import Record
from agy_memory import Memory

from .baseline import PlainFts5

Scores = dict[str, list[float]]  # by kind of query


class Tally:
    def __init__(self) -> None:
        self.scores: Scores = defaultdict(list)
        self.milliseconds: list[float] = []
        self.sizes: list[int] = []  # hits, of the queries that expect any

    def add(self, query: Record, found: list[str], started: float, *, as_prompt: bool) -> None:
        self.milliseconds.append(1000 * (time.perf_counter() - started))
        expected = set(query["expect"])
        score = is_answered(query, found) if as_prompt else len(expected.intersection(found)) / len(expected)
        self.scores[query["kind"]].append(score)
        self.sizes += [len(found)] * bool(expected)

    @property
    def overall(self) -> float:
        return mean(score for scores in self.scores.values() for score in scores)

    def __str__(self) -> str:
        kinds = ", ".join(f"{kind} {mean(scores):.2f}" for kind, scores in sorted(self.scores.items()))
        return f"{self.overall:.3f}, {mean(self.sizes):.1f} hits, {median(self.milliseconds):.1f} ms ({kinds})"


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("scripts/bench recall", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    for path in parser.parse_args(arguments).files:
        ours, plain = Tally(), Tally()
        for corpus in corpora(path):
            measure(corpus, ours, plain)
        print(f"{path.name}\n  agy-memory  {ours}\n  plain FTS5  {plain}", flush=True)


def measure(corpus: Record, ours: Tally, plain: Tally) -> None:
    """Measure `prefetch` if some of the corpus's queries expect nothing, and else the first ten hits of `search`."""
    as_prompt = not all(query["expect"] for query in corpus["queries"])
    with filled(corpus) as memory, closing(PlainFts5(":memory:", corpus["records"])) as baseline:
        for query in corpus["queries"]:
            now = asked_at(query)
            started = time.perf_counter()
            hits = memory.prefetch(query["query"]).hits if as_prompt else memory.search(query["query"], 10, now)
            ours.add(query, [hit.id for hit in hits], started, as_prompt=as_prompt)
            started = time.perf_counter()
            plain.add(query, baseline.search(query["query"], 5 if as_prompt else 10), started, as_prompt=as_prompt)


def asked_at(query: Record) -> datetime | None:
    return datetime.fromisoformat(query["now"].replace("Z", "+00:00")) if "now" in query else None


def share_found(memory: Memory, query: Record) -> float:
    """Return the share of a query's labelled messages among the first ten hits of `search`."""
    found = {hit.id for hit in memory.search(query["query"], 10, asked_at(query))}
    return len(found & set(query["expect"])) / len(set(query["expect"]))


def is_answered(query: Record, found: list[str]) -> bool:
    """Tell whether all that is expected is in the first five with no twin before it, or for an identifier with none."""
    expected, twins = set(query["expect"]), set(query.get("forbid", ()))
    if not expected:
        return not found
    first = next((place for place, key in enumerate(found) if key in expected), 0)
    return expected.issubset(found[:5]) and twins.isdisjoint(found if query["kind"] == "exact" else found[:first])


def corpora(path: Path) -> Iterator[Record]:
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
        yield from [json.load(file)] if path.suffix == ".json" else map(json.loads, file)


@contextmanager
def filled(corpus: Record) -> Iterator[Memory]:
    with tempfile.TemporaryDirectory() as folder, Memory(f"{folder}/memory.db") as memory:
        memory.import_records(corpus["records"])
        yield memory
