"""Half a year of simulated use, to see which parts of activation help. The figure is how often the first hit is right.

The user has 24 services, each with five facts and a host, and each with a colleague that is often needed next but
is not linked to it. Five services interest them at a time, and one of those changes every ten days. Some services
have a stale twin of a fact. A conversation is about one service. Half of its openings and all later prompts leave
the service unnamed. The agent fetches and quotes the right item in the end, and the user says when a stale twin
misled them. There are also old notes on household things: a passing remark on one needs no memory, a question does.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from statistics import mean
from unittest import mock

from _agy_memory import clock
from _agy_memory.item import Record
from _agy_memory.recall import weights
from agy_memory import Memory

DAYS, CONVERSATIONS_A_DAY, SERVICES, INTERESTS, DRIFT = 180, 2, 24, 5, 10
START = datetime(2026, 1, 1, 9, tzinfo=timezone.utc)
ASPECTS = ("port", "version", "owner", "schedule", "licence")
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
        with mock.patch.multiple(weights, __doc__=weights.__doc__, **dict.fromkeys(silenced, 0.0)):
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
                    if first == [f"{key}.draft"]:
                        memory.update(first[0], unhelpful=True)
    return mean(right)


def records(rng: random.Random) -> Iterator[Record]:
    for thing in THINGS:
        yield {"kind": "fact", "id": thing, "text": f"The receipt for the {thing} is in a drawer", "at": "2025-01-01"}
    for n in range(SERVICES):
        yield {"kind": "fact", "id": host(n), "text": f"{host(n)} has the address 10.0.{n}.1"}
        for aspect in ASPECTS:
            key = f"{name(n)}.{aspect}"
            yield {"kind": "fact", "id": key, "text": f"The {aspect} of {name(n)} is {rng.randrange(100, 999)}"}
            yield {"kind": "link", "source": key, "relation": "on", "target": host(n)}
            if rng.random() < 0.2:
                yield {"kind": "fact", "id": f"{key}.draft", "text": f"{name(n)} {aspect}: {rng.randrange(100, 999)}"}


def conversation(rng: random.Random, service: int) -> Iterator[tuple[str, str]]:
    """Prompts, each with the key that is meant, if any is."""
    first, second = rng.sample(ASPECTS, 2)
    named = f" of {name(service)}" if rng.random() < 0.5 else ""
    yield f"what is the {first}{named}?", f"{name(service)}.{first}"
    yield f"and the {second}?", f"{name(service)}.{second}"
    if rng.random() < 0.5:
        yield "what is the address?", host(service)
    if rng.random() < 0.3:
        yield f"and the {first} of the other one?", f"{name((service + 7) % SERVICES)}.{first}"
    if rng.random() < 0.2:
        thing = rng.choice(THINGS)
        question = f"where is the receipt for the {thing}?", thing
        yield question if rng.random() < 0.2 else (f"sorry, a cat knocked over the {thing}", "")


def name(n: int) -> str:
    return f"zyl{chr(97 + n)}quor"


def host(n: int) -> str:
    return f"vex{chr(97 + n)}drum"
