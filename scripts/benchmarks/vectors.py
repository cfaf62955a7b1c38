"""Measure what vectors add to recall, and what they cost.

A suite is a JSON Lines file, plain or .xz, of corpora: {"records": [...], "queries": [{"query", "expect", "now"}]}.
"""

from __future__ import annotations

import argparse
import os
import sqlite3
import subprocess
import sys
from array import array
from collections.abc import Callable
from hashlib import sha256
from heapq import nlargest
from operator import mul
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any, TypeVar

import agy_memory
from _agy_memory.capture.worker import BATCH, fill_vectors
from _agy_memory.errors import AgyMemoryError
from _agy_memory.item import HISTORY
from _agy_memory.llm.embedding import SETTING, Embedder, Vector, configured
from _agy_memory.store import read, vectors
from _agy_memory.store.database import Store
from agy_memory import Memory

from .recall import corpora, share_found

Corpus = dict[str, Any]
Result = TypeVar("Result")

QUERIES = 100
PROCESSES = 15
FIRST_SEARCH = """
import sys, time
from _agy_memory.store import read, vectors
from _agy_memory.store.opening import File
path, model, *numbers = sys.argv[1:]
query, started = [float(number) for number in numbers], time.perf_counter()
with File(path).reading() as store:
    assert vectors.Signs(store, model, "history").nearest(query, read.ALL)
print(1000 * (time.perf_counter() - started))
"""


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="bench vectors", description=__doc__)
    parser.add_argument("measure", choices=["recall", "speed"])
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--embed", required=True, help=f"the embedder, as in {SETTING}: ollama:all-minilm")
    parser.add_argument("--cache", default=":memory:", help="a file that keeps one model's embeddings between runs")
    parser.add_argument("--size", type=int, default=20_000, help="the number of vectors for `speed`")
    options = parser.parse_args(arguments)
    try:
        embedder = cached(named(options.embed), options.cache)
        if options.measure == "speed":
            speed(options.suites, embedder, options.size)
        else:
            for suite in options.suites:
                recall(suite, embedder)
    except AgyMemoryError as error:
        sys.exit(str(error))


def named(name: str) -> Embedder:
    """Return the embedder and leave the setting off, so that a Memory has vectors only where it is given one."""
    os.environ[SETTING] = name
    embedder = configured()
    os.environ[SETTING] = "none"
    return embedder or sys.exit("--embed must name an embedder.")


def recall(suite: Path, embedder: Embedder) -> None:
    """Measure the mean share of a question's labelled messages among the first ten hits of `search`."""
    without: list[float] = []
    with_vectors: list[float] = []
    for corpus in corpora(suite):
        with TemporaryDirectory() as folder, Memory(f"{folder}/memory.db") as plain:
            plain.import_records(corpus["records"])
            without += (share_found(plain, query) for query in corpus["queries"])
            with Memory(plain.path, embed=embedder.function) as memory:
                fill_vectors(memory._store, configured(embedder.function) or embedder)
                with_vectors += (share_found(memory, query) for query in corpus["queries"])
    print(f"{suite.name}: recall@10 {mean(without):.3f} without vectors, {mean(with_vectors):.3f} with", flush=True)


def speed(suites: list[Path], embedder: Embedder, size: int) -> None:
    """Measure speed on the suites' first `size` distinct texts, with questions taken evenly from all of theirs."""
    everything = [corpus for suite in suites for corpus in corpora(suite)]
    texts = list(dict.fromkeys(record["text"] for corpus in everything for record in corpus["records"]))[:size]
    questions = [case["query"] for corpus in everything for case in corpus["queries"]]
    questions = questions[:: len(questions) // QUERIES or 1][:QUERIES]
    with TemporaryDirectory() as folder, Memory(f"{folder}/memory.db") as memory:
        memory.import_records({"kind": "message", "id": str(n), "text": text} for n, text in enumerate(texts))
        fill_vectors(memory._store, embedder)
        compare_with_loop(memory._store, embedder, [embedder.query(question)[1] for question in questions])
        time_new_processes(memory.path, embedder, questions[0])


def compare_with_loop(store: Store, embedder: Embedder, queries: list[Vector]) -> None:
    """Compare the shortlist, which reads the file, with a loop over exact vectors in memory, in processor time."""
    with store.reading():
        items = list(read.walk(store))
    exact: dict[int, Vector] = {}
    for batch in (items[start : start + BATCH] for start in range(0, len(items), BATCH)):
        _, made = embedder.documents([vectors.embedded_text(item) for item in batch])
        exact |= {item.n: vector for item, vector in zip(batch, made, strict=True)}

    def loop(query: Vector) -> dict[int, float]:
        return {n: sum(map(mul, query, vector)) for n, vector in exact.items()}

    def shortlist(query: Vector) -> dict[int, float]:
        with store.reading():
            return vectors.Signs(store, embedder.name, HISTORY).nearest(query, read.ALL)

    slow, fast, kept = [], [], []
    for query in queries:
        loop_ms, truth = timed(process_time, loop, query)
        shortlist_ms, found = timed(process_time, shortlist, query)
        slow.append(loop_ms)
        fast.append(shortlist_ms)
        # Texts that begin alike have the same vector, so whatever ties with the tenth is in the top ten.
        tenth = nlargest(10, truth.values())[-1]
        kept.append(mean(truth[n] >= tenth for n in nlargest(10, found, key=found.__getitem__)))
    print(
        f"{len(exact):,} vectors, {len(queries)} queries: loop {median(slow):.0f} ms, shortlist {median(fast):.1f} ms, "
        f"{median(slow) / median(fast):.0f} times as fast, with {mean(kept):.1%} of the loop's top ten"
    )


def time_new_processes(path: str, embedder: Embedder, question: str) -> None:
    """Take the best of several runs each. These commands call the embedder itself, not the cache."""
    program = Path(agy_memory.__file__)

    def run(words: list[str], embed: str = "none") -> str:
        environment = os.environ | {SETTING: embed, "PYTHONPYCACHEPREFIX": f"{path}.bytecode"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        done = subprocess.run([sys.executable, *words], cwd=program.parent, env=environment, capture_output=True)
        if done.returncode or b"without vectors" in done.stderr:
            sys.exit(done.stderr.decode())
        return done.stdout.decode()

    first_search = ["-c", FIRST_SEARCH, path, embedder.name, *map(str, embedder.query(question)[1])]
    best = min(float(run(first_search)) for _ in range(PROCESSES))
    print(f"a new process opens the file and finds the nearest in {best:.1f} ms")
    settings = (embedder.name, "none")
    for command in ("search", "prefetch"):
        words = [str(program), command, "--db", path, question]
        on, off = (min(timed(perf_counter, run, words, name)[0] for _ in range(PROCESSES)) for name in settings)
        print(f"the whole command `{command}`: {off:.0f} ms without vectors, {on:.0f} ms with")


def cached(embedder: Embedder, path: str) -> Embedder:
    cache = sqlite3.connect(path, check_same_thread=False)
    cache.execute("CREATE TABLE IF NOT EXISTS vectors (hash TEXT PRIMARY KEY, vector BLOB)")

    def known(text: str) -> bytes | None:
        row = cache.execute("SELECT vector FROM vectors WHERE hash = ?", (key(text),)).fetchone()
        return row[0] if row else None

    def key(text: str) -> str:
        return sha256(text.encode()).hexdigest()

    def embed(texts: list[str]) -> list[array[float]]:
        if missing := [text for text in texts if not known(text)]:
            made = (array("f", vector).tobytes() for vector in embedder.function(missing))
            with cache:
                cache.executemany("REPLACE INTO vectors VALUES (?, ?)", zip(map(key, missing), made, strict=True))
        return [array("f", known(text) or b"") for text in texts]

    embed.__qualname__ = embedder.name  # as a user's function it then still gets the model's prefixes
    return Embedder(embedder.name, embed)


def timed(clock: Callable[[], float], call: Callable[..., Result], *arguments: object) -> tuple[float, Result]:
    started = clock()
    result = call(*arguments)
    return 1000 * (clock() - started), result
