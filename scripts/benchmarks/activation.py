"""Simulate half a year of use, to see which parts of activation make the first hit right more often.

The user runs 24 services, half with a product's name and half with an everyday one. Each has five facts, a linked
host, and a supplier whom nothing stored connects with it. Five services interest the user at a time, and one of those
changes every ten days. A conversation is about one service; half of the openings and all later prompts leave it
unnamed. The agent fetches and quotes the right item in the end. Some facts have a stale twin: if that comes first,
the agent fetches it too and the user says that it misled. Each host also runs a tool of one fact, after which the
user asks for the address. There are old notes on household things: a passing remark on one needs no memory, a
question does.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from statistics import mean
from typing import Any
from unittest import mock

from _agy_memory import clock
from _agy_memory.item import Record
from _agy_memory.recall import weights
from agy_memory import Memory

DAYS, CONVERSATIONS_A_DAY, SERVICES, INTERESTS, DRIFT = 180, 2, 24, 5, 10
START = datetime(2026, 1, 1, 9, tzinfo=timezone.utc)
ASPECTS = ("port", "version", "owner", "schedule", "licence")
EVERYDAY = "billing calendar gallery archive payroll inventory forum dashboard mail shop chat weather".split()
THINGS = "kettle lamp ladder toaster vase mirror heater radio blender printer fan clock".split()
PARTS = {
    "base level": ("ACTIVATION",),
    "working memory": ("IN_MIND", "SUBJECT"),
    "spreading along links": ("SPREAD",),
    "associations": ("ASSOCIATION",),
    "utility": ("UTILITY",),
    "retrieval threshold": ("DORMANCY",),
}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("scripts/bench activation", description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(parser.parse_args(arguments).seeds)
    everything = tuple(name for names in PARTS.values() for name in names)
    runs = {"all on": (), "all off": everything} | {f"without {part}": names for part, names in PARTS.items()}
    for title, silenced in runs.items():
        zeros: dict[str, Any] = dict.fromkeys(silenced, 0.0)
        with mock.patch.multiple(weights, __doc__=weights.__doc__, **zeros):
            accuracies = [simulate(seed) for seed in seeds]
        print(f"{title:32} {mean(accuracies):.3f}  ({min(accuracies):.3f} to {max(accuracies):.3f})", flush=True)


def simulate(seed: int) -> float:
    rng = random.Random(seed)
    right = []
    now = START
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(f"{folder}/memory.db") as memory,
        mock.patch.object(clock, "now", lambda: now.timestamp()),
    ):
        memory.import_records(records(rng))
        interests = rng.sample(range(SERVICES), INTERESTS)
        for day in range(DAYS):
            if day % DRIFT == 0:
                interests = [*interests[1:], rng.choice([n for n in range(SERVICES) if n not in interests])]
            for number in range(CONVERSATIONS_A_DAY):
                now = START + timedelta(days=day, hours=4 * number)
                service = rng.choices(interests, range(1, INTERESTS + 1))[0]
                for prompt, key in conversation(rng, service if rng.random() < 0.85 else rng.randrange(SERVICES)):
                    now += timedelta(minutes=2)
                    first = [hit.id for hit in memory.prefetch(prompt, session=f"{day}.{number}").hits[:1]]
                    right.append(first == [key] * bool(key))
                    if key:
                        said = [("user", prompt), ("assistant", memory.show(key)["text"])]
                        turn = {"kind": "message", "session": f"{day}.{number}", "at": now.timestamp() + 5}
                        memory.import_records(turn | {"speaker": speaker, "text": text} for speaker, text in said)
                    if first == [f"{key}~"]:
                        memory.show(first[0])
                        memory.update(first[0], unhelpful=True)
    return mean(right)


def records(rng: random.Random) -> Iterator[Record]:
    for thing in THINGS:
        yield {"kind": "fact", "id": thing, "text": f"The receipt for the {thing} is in a drawer", "at": "2025-01-01"}
    for n in range(SERVICES):
        yield {"kind": "fact", "id": host(n), "text": f"{host(n)} has the address 10.0.{n}.1"}
        yield {"kind": "fact", "id": f"supplier.{n}", "text": f"Supplier: call 555-01{n:02}"}
        yield {"kind": "fact", "id": f"tool.{n}", "text": f"{tool(n)} converts files"}
        yield {"kind": "link", "source": f"tool.{n}", "relation": "on", "target": host(n)}
        for aspect in ASPECTS:
            key = f"{name(n)}.{aspect}"
            if rng.random() < 0.2:
                yield {"kind": "fact", "id": f"{key}~", "text": f"The {aspect} of {name(n)} is 1"}
            yield {"kind": "fact", "id": key, "text": f"The {aspect} of {name(n)} is {rng.randrange(100, 999)}"}
            yield {"kind": "link", "source": key, "relation": "on", "target": host(n)}


def conversation(rng: random.Random, service: int) -> Iterator[tuple[str, str]]:
    """Make up prompts, each with the key that is meant, if any is."""
    if rng.random() < 0.15:
        other = rng.randrange(SERVICES)
        yield from ((f"{tool(other)} hangs", f"tool.{other}"), ("what is the address?", host(other)))
        return
    first, second = rng.sample(ASPECTS, 2)
    named = f" of {name(service)}" if rng.random() < 0.5 else ""
    yield f"what is the {first}{named}?", f"{name(service)}.{first}"
    yield f"and the {second}?", f"{name(service)}.{second}"
    if rng.random() < 0.5:
        yield "what is the address?", host(service)
    if rng.random() < 0.3:
        yield "who is the supplier?", f"supplier.{service}"
    if rng.random() < 0.2:
        thing = rng.choice(THINGS)
        question = f"where is the receipt for the {thing}?", thing
        yield question if rng.random() < 0.2 else (f"sorry, a cat knocked over the {thing}", "")


def name(n: int) -> str:
    return f"zyl{chr(97 + n)}quor" if n % 2 else EVERYDAY[n // 2]


def tool(n: int) -> str:
    return f"kro{chr(97 + n)}bix"


def host(n: int) -> str:
    return f"vex{chr(97 + n)}drum"
