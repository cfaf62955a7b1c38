"""Check that bad input is taken or refused in our own words, with no other exception, no hang and no damage."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from pathlib import Path
from random import Random

from _agy_memory.errors import AgyMemoryError
from _agy_memory.formats.markdown import export
from agy_memory import Memory

from . import samples
from .common import Outcome, assert_round_trip, assert_sound, quietly, within
from .parsers import TARGETS

CASES_A_MEMORY = 20
PATIENCE = 20  # seconds of processor time for a case, which takes milliseconds


def run(folder: Path, seed: int, rounds: int, names: Iterable[str] = TARGETS) -> Outcome:
    outcome = Outcome()
    for name in names:
        for first in range(0, rounds, CASES_A_MEMORY):
            with tempfile.TemporaryDirectory(dir=folder) as own, Memory(Path(own, "m.db"), project="app") as memory:
                memory.import_records(samples.RECORDS)
                for case in range(first, min(first + CASES_A_MEMORY, rounds)):
                    with outcome.trying(f"{name}, case {case}"):
                        outcome.figures[_feed(name, Random(f"{seed} {name} {case}"), memory, Path(own, str(case)))] += 1
                with outcome.trying(f"{name}, after the cases from {first}"), within(PATIENCE), quietly():
                    _use(memory, Path(own))
    return outcome


def _feed(name: str, random: Random, memory: Memory, folder: Path) -> str:
    folder.mkdir()
    with within(PATIENCE), quietly() as printed:
        try:
            TARGETS[name](random, memory, folder)
        except AgyMemoryError as error:
            assert "SQLite failed on /" not in str(error), error
            return "refused"
    assert "A bug stopped" not in printed.getvalue(), printed.getvalue()
    return "taken"


def _use(memory: Memory, folder: Path) -> None:
    """Use what got in, which must not break what reads it."""
    assert_round_trip(memory)
    export.write(memory.export_records(), str(folder / "pages"))
    for prompt in ("Why did the NAS backup fail?", "Which NAS database?", "the NAS move"):
        memory.prefetch(prompt)
        memory.revisit(prompt)
    memory.brief()
    memory.brief(session="s1")
    memory.brief(since="2020-01-01")
    memory.sessions()
    memory.sync_turn(*samples.TURNS[0], session="s1")
    assert memory.optimize(consolidate=True)["failed"] == {}
    memory.status()
    memory.forget(session="s1")
    assert_sound(Path(memory.path))
