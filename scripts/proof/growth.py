"""Check that no text takes more than linear time. Each routine gets long runs of one unit, in two sizes.

Units come from a fixed list, from random pieces, and from the product's regular expressions: one that is worse than
linear by itself must be kept from long texts by its caller, so the texts that slow it down go to every routine.
"""

from __future__ import annotations

import gc
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from types import FrameType

from _agy_memory import clock
from _agy_memory.errors import AgyMemoryError
from _agy_memory.formats.markdown import reader, syntax
from _agy_memory.hosts import host_named, toml
from _agy_memory.interfaces.web import shapes
from _agy_memory.llm.providers import object_in
from _agy_memory.text import secrets
from _agy_memory.text.statements import statements_in
from agy_memory import Memory

from . import fuzz, noise, samples
from .common import Hang, Outcome, product, quietly, within
from .parsers import call_hook, write

SIZE, FACTOR = 10_000, 4  # characters of the smaller text, and how much longer the larger is
WORST_RATIO = 9  # between the 4 of linear time and the 16 of quadratic
SUSPECT_RATIO = 6  # at the smaller sizes, where fixed costs hide more
NOTICEABLE = 0.01  # seconds, below which a ratio is noise
PATIENCE = 10
UNITS = [*noise.SIGNS, *'a. a- a/ a: a@ 1. 1, a\' [[ [a]( <a <!-- ** {" \\" ü 中 \u0301 a,a A. _a <private>'.split()]
UNITS += [
    "a ",
    "- a\n",
    "# a\n",
    " \n",
    "a = 1\n",
    "a: b\n",
    "a and ",
    "my NAS is ",
    "token=",
    "in May ",
    "\u0301\u0323",
]
COUNTER = "\uf8ff"  # in a unit, it stands for a number that rises, because many routines read the same thing only once
UNITS += "wN |10.0.0.N |# hN\n|- kN: v\n|[[tN]]\n|token=a1b2c3N ".replace("N", COUNTER).split("|")

Run = tuple[str, str, str]  # a start, the unit that is repeated, and an end
Routine = Callable[[str], object]


def run(folder: Path, seed: int, rounds: int) -> Outcome:
    outcome, random = Outcome(), Random(seed)
    runs: list[Run] = [("a", unit, "a") for unit in UNITS]
    for (pattern, method), place in _expressions(folder, seed).items():
        outcome.figures["regular expressions"] += 1
        if slow := next(filter(partial(_is_slow, _applied(pattern, method), SIZE // 20), _runs_for(pattern)), None):
            outcome.figures[f"of them slow by themselves, in {place}"] += 1
            runs += [slow] * (slow not in runs)
    for name, (sample, routine) in _routines(folder).items():
        for each in [*runs, *(_random_run(random, sample) for _ in range(rounds))]:
            with outcome.trying(f"{name}, {each[0][-40:]!r} and many {each[1]!r} and {each[2][:20]!r}"), quietly():
                outcome.figures["pairs of runs through a routine"] += 1
                assert not _is_slow(routine, SIZE, each), "worse than linear"
    return outcome


def _routines(folder: Path) -> dict[str, tuple[str, Routine]]:
    """List, by name, a well-formed text to stretch and what reads it."""

    def with_memory(use: Callable[[Memory, str], object]) -> Routine:
        def routine(text: str) -> None:
            with tempfile.TemporaryDirectory(dir=folder) as own, Memory(Path(own, "m.db")) as memory:
                memory.import_records(samples.RECORDS)
                use(memory, text)

        return routine

    def imported(name: str) -> Routine:
        def use(memory: Memory, text: str) -> None:
            memory.import_path(write(Path(memory.path).parent / name, text.encode(errors="replace")))

        return with_memory(use)

    def note(name: str, text: str) -> object:
        return list(reader.read(write(folder / name, text.encode(errors="replace"))))

    def stored(memory: Memory, text: str) -> None:
        memory.add_procedure("note", "Quokka", text)
        memory.prefetch("quokka a")
        memory.optimize()

    def tool_call(memory: Memory, text: str) -> None:
        sent = {"session_id": "s1", "tool_name": "Bash", "tool_input": {"command": text}, "error": text}
        call_hook(host_named("claude"), "PostToolUseFailure", json.dumps(sent).encode(), memory)

    said = " ".join(noise.SENTENCES[::2])
    return {
        "prefetch": (said, with_memory(Memory.prefetch)),
        "search": (said, with_memory(Memory.search)),
        "stored text": (samples.NOTE, with_memory(stored)),
        "redaction": (said, secrets.redact),
        "cleaning": (said, secrets.clean),
        "statements": (said, statements_in),
        "statements, at its bound": (said, lambda text: statements_in(f"Remember that {text[:370]} is x.")),
        "differences": (said, lambda text: shapes.differences(text, text[::-1])),
        "times": (samples.WHEN, clock.parse),
        "front matter": (samples.FRONT_MATTER, syntax.fields_of),
        **{name: (samples.NOTE, partial(note, name)) for name in samples.NOTE_NAMES[:3]},
        "CSV": (samples.CSV, imported("facts.csv")),
        "JSON": (json.dumps(samples.RECORDS[:3], indent=1), imported("records.json")),
        "tool call": ("git commit -m 'Fix it' && pytest -q", with_memory(tool_call)),
        "TOML": (samples.TOML, lambda text: (toml.read(text), toml.without_table(text, ("mcp_servers", "memory")))),
        "model reply": (json.dumps(samples.REPLY), lambda text: object_in(text, "notes")),
    }


def _random_run(random: Random, sample: str) -> Run:
    """Pick a place in a well-formed text, and one of its own spans or other pieces to repeat there."""
    at = random.randrange(len(sample))
    own = sample[at : at + random.choice([1, 2, 5, 20, 60])]
    unit = random.choice([own, own + COUNTER, random.choice(UNITS), noise.piece(random) + noise.piece(random)])
    return sample[:at], unit, sample[at:]


def _is_slow(routine: Routine, size: int, run: Run) -> bool:
    """Tell whether it is slow twice over, at growing sizes, so that neither noise nor a threshold counts."""
    start, unit, end = run

    def seconds(length: int) -> float:
        units = (unit.replace(COUNTER, f"{n:05}") for n in range(length // len(unit.replace(COUNTER, "00000")) + 1))
        text, began = start + "".join(units) + end, time.process_time()
        gc.disable()  # its pauses grow with all that this process holds
        with within(PATIENCE), suppress(AgyMemoryError, ValueError, RecursionError):
            routine(text)
        gc.enable()
        return time.process_time() - began

    try:
        if (middle := seconds(size * FACTOR)) < NOTICEABLE * size / SIZE:
            return False
        return middle > SUSPECT_RATIO * seconds(size) and seconds(size * FACTOR**2) > WORST_RATIO * middle
    except Hang:
        gc.enable()
        return True


def _expressions(folder: Path, seed: int) -> dict[tuple[re.Pattern[str], str], str]:
    """List, by file, each pattern and method that a short round of fuzzing calls, and any other that a module names."""
    found = {}

    def note(frame: FrameType, event: str, called: object) -> None:
        if event == "c_call" and isinstance(pattern := getattr(called, "__self__", None), re.Pattern):
            caller = frame.f_back if frame.f_globals["__name__"] == "re" and frame.f_back else frame
            if "_agy_memory" in (file := caller.f_code.co_filename):
                found[pattern, getattr(called, "__name__", "")] = file.rpartition("_agy_memory/")[2]

    sys.setprofile(note)
    try:
        fuzz.run(folder, seed, 20)
    finally:
        sys.setprofile(None)
    reached = {pattern for pattern, _ in found}
    for module in product():
        for pattern in vars(module).values():
            if isinstance(pattern, re.Pattern) and pattern not in reached:
                found[pattern, "search"] = str(module.__file__).rpartition("_agy_memory/")[2]
    return found


def _applied(pattern: re.Pattern[str], method: str) -> Routine:
    return getattr(pattern, method) if method in ("match", "fullmatch", "search") else pattern.findall


def _runs_for(pattern: re.Pattern[str]) -> Iterator[Run]:
    """Make runs that start with a pattern's own first words and signs, and repeat them."""
    own = re.findall(r"[a-z]{3,}|\W", re.sub(r"\(\?P?<\w+>|\(\?[a-z<]*[:=!)]|[\\|?+]", "", pattern.pattern))
    literals = list(dict.fromkeys(own))[:16]
    for start in ["", "a", *literals]:
        yield from ((start, unit, "\0") for unit in dict.fromkeys([*" \na1", "a ", "a.", start or "A", f"{start} a"]))
