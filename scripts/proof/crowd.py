"""Check that no write is lost and no recall fails while many processes use one new file beside `optimize`."""

from __future__ import annotations

import fcntl
import os
import time
from functools import partial
from pathlib import Path
from random import Random

from agy_memory import Memory

from .common import Child, Outcome, Tell, assert_sound, contents, product

PROCESSES = 32
SHARED = "shared.key"  # every process overwrites it, so each value must remain as a revision


def run(folder: Path, seed: int, rounds: int) -> Outcome:
    product()
    outcome, path, finished = Outcome(), folder / "crowd.db", folder / "finished"
    agents = [Child(partial(_work, path, Random(f"{seed} {n}"), n, rounds)) for n in range(PROCESSES)]
    optimizer = Child(partial(_optimize, path, finished))
    acknowledged = []
    for n, agent in enumerate(agents):
        with outcome.trying(f"process {n}"):
            acknowledged += agent.wait()
    finished.touch()
    with outcome.trying("optimize"):
        outcome.figures["runs of optimize meanwhile"] = len(optimizer.wait())
    with open(f"{path}.worker", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the worker that a spooled turn started has ended
    with outcome.trying("afterwards"), Memory(path) as memory:
        memory.optimize()
        assert_sound(path)
        lost = {text for _, text in acknowledged} - {entry[-1] for entry in contents(path)}
        assert not lost, f"{len(lost)} writes are lost, such as {min(lost)!r}"
    outcome.figures["acknowledged writes, each followed by a recall"] = len(acknowledged)
    outcome.figures["of them turns that were spooled"] = sum(is_spooled for is_spooled, _ in acknowledged)
    return outcome


def _work(path: Path, random: Random, agent: int, rounds: int, tell: Tell) -> None:
    for step in range(rounds):
        code, is_spooled = f"unit-{agent:02}-{step:04}", False
        text = f"Crate {code} holds spare fans"
        with Memory(path) as memory:  # a new connection each time, like a hook's
            way = random.choice(["own", "own", "shared", "event", "turn"])
            if way == "turn":
                is_spooled = memory.sync_turn("Where are the fans?", text, session=code)["spooled"]
            elif way == "event":
                memory.add_event("observation", text)
            else:
                memory.add(SHARED if way == "shared" else code, text)
            tell([is_spooled, text])
            recalled = memory.prefetch(f"What is in {code}?", session=f"s{agent}").text
            assert way != "own" or text in recalled, f"{code} is not recalled"


def _optimize(path: Path, finished: Path, tell: Tell) -> None:
    parent = os.getppid()
    with Memory(path) as memory:
        while not finished.exists() and os.getppid() == parent:
            if path.exists():
                assert not (failed := memory.optimize()["failed"]), failed
                tell("done")
            time.sleep(0.05)
