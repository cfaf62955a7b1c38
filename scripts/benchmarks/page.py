"""Time the web page's calls on an invented store of 200,000 items, of which 5,000 share 40,000 links.

The store is made if the file is missing, and stays there for a look with `agy-memory ui --db DATABASE`.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

from _agy_memory.interfaces.web import access, server
from _agy_memory.item import Record, Value
from _agy_memory.store.opening import File
from agy_memory import Memory

from .speed import timed

COUNTS = {"entity": 5_000, "fact": 95_000, "event": 20_000, "message": 80_000}
LINKS = 40_000
COMMONEST = ["server", "backup", "port", "deploy", "database", "photos"]


def records() -> Iterator[Record]:
    """Make up records whose words and link targets follow Zipf's law, so that there are common words and hubs."""
    chance, syllables = random.Random(1), [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    words = COMMONEST + ["".join(chance.choices(syllables, k=3)) for _ in range(20_000)]
    zipf, nodes = list(accumulate(1 / (rank + 3) for rank in range(len(words)))), range(COUNTS["entity"])
    for kind, count in COUNTS.items():
        for n in range(count):
            text = " ".join(chance.choices(words, cum_weights=zipf, k=25 if kind == "message" else 12))
            yield {
                "kind": kind,
                "id": f"{kind}.{n}",
                "text": text,
                "at": time.time() - chance.uniform(0, 4e7),
                "category": words[n % 40],
                "source": "model" if n % 5 == 0 else "",
                "session": f"s{n // 40}" if kind == "message" else "",
            }
    pairs: set[tuple[int, int]] = set()
    weights = zipf[: len(nodes)]
    while len(pairs) < LINKS:
        pairs.add((chance.choice(nodes), chance.choices(nodes, cum_weights=weights)[0]))
    for source, target in sorted(pairs):
        relation = chance.choice(["uses", "hosted_on", "depends_on"])
        yield {"kind": "link", "source": f"entity.{source}", "relation": relation, "target": f"entity.{target}"}


def call(path: str, name: str, given: Record) -> Value:
    with File(path) as store:
        return server.call_route(access.Visit(store, ""), name, given)


def messages(count: int) -> Iterator[Record]:
    """Yield conversations of 40 messages each, in ten projects."""
    for n in range(count):
        said = {"session": f"s{n // 40}", "project": f"p{n // 40 % 10}", "at": time.time() - 60 * (count - n)}
        yield {"kind": "message", "id": f"m{n}", "text": f"Step {n % 40}", **said}


def compare_lists() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = {count: f"{folder}/{count}.db" for count in (2_000, 200_000)}
        for count, path in paths.items():
            with Memory(path) as memory:
                memory.import_records(messages(count))
        rounds = [[timed(partial(call, path, "conversations", {})) for path in paths.values()] for _ in range(31)]
    small, large = map(median, zip(*rounds, strict=True))
    print(f"The list of conversations: {small:.1f} ms at 2,000 messages, {large:.1f} at 200,000, {large / small:.2f}x")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("scripts/bench page", description=__doc__)
    parser.add_argument("database", nargs="?", help="without it, only the list of conversations is timed, at two sizes")
    if not (path := parser.parse_args(arguments).database):
        compare_lists()
        return
    if not Path(path).exists():
        with Memory(path) as memory:
            memory.import_records(records())
    hub = call(path, "nodes", {})[0]
    calls: list[tuple[str, Record]] = [
        *(("search", {"query": query}) for query in ("", "back", "backup server port", "entity.4321")),
        ("preview", {"prompt": "Which port does the backup server use?"}),
        *((name, {"n": hub["n"]}) for name in ("item", "neighbours")),
        *((name, {}) for name in ("nodes", "choices", "settings", "waiting", "review", "status", "projects")),
        ("events", {"overview": True}),
        ("beliefs", {"project": "", "row": 0, "since": "2020-01-01"}),
        ("conversations", {}),
        ("conversations", {"query": "backup server"}),
        ("conversation", {"session": "s1000"}),
    ]
    print(f"Processor time, median of 5. The hub has {hub['degree']:,} links.")
    for name, given in calls:
        times = []
        for _ in range(5):
            start = time.process_time()
            reply = json.dumps(call(path, name, given))
            times.append(time.process_time() - start)
        print(f"{1000 * median(times):7.0f} ms {len(reply):8,} bytes  {name} {given or ''}")
