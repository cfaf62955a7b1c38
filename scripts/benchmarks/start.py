"""Time `prefetch` and the hooks as whole processes, beside a Python that only imports sqlite3 (for hooks, json too).

The store is that of `speed`. Each prompt has a hit, which counts as a use. Each hook runs in the middle of a
conversation in a git checkout: it also weighs the turn before, reads the transcript if it must, and keeps the prompt.
The hooks after a tool run on a new store too, and on one that has logged a year of work in that checkout.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
import venv
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count, product
from pathlib import Path
from statistics import median

from _agy_memory.action import FAILURE, SUCCESS, Action
from _agy_memory.capture.actions import event_of
from _agy_memory.clock import DAY
from _agy_memory.hosts import host_named
from _agy_memory.hosts.host import PROMPT, TURN_END, Host
from _agy_memory.item import Record
from _agy_memory.project import project_of
from _agy_memory.text.secrets import Redactor
from agy_memory import Memory

from . import ROOT
from .speed import World, address, timed

SCRIPT = str(ROOT / "agy_memory.py")
QUESTION = "who has {address}?"
REPLY = "That address belongs to one of the machines in the rack. I looked it up in the inventory and changed nothing."
# These need re: for the patterns of secrets, and for difflib.
SPECIAL = {"with a secret": QUESTION + " The password is Tr0ub4dor&3", "with a typo": QUESTION + " {typo}"}
# By name, the event after a tool and its fields. Each has a number of its own, as no two calls are the same.
TOOL_CALLS = {
    "command": ("PostToolUse", "Bash", {"command": "make check JOBS={n}"}, ""),
    "edit": ("PostToolUse", "Edit", {"file_path": "src/module{n}.py"}, ""),
    "failure": ("PostToolUseFailure", "Bash", {"command": "make {n}"}, "ld: cannot find the library of module {n}"),
}
YEAR = 250 * 200  # edits and commands: working days, times those of a day


class Runner:
    """Run Python in a bare venv, so that no installed package adds to either side."""

    def __init__(self, folder: Path, database: Path) -> None:
        venv.create(folder / "venv", symlinks=True)
        self._python = folder / "venv/bin/python"
        self._environment = {"HOME": folder, "AGY_MEMORY_DB": database, "PYTHONPYCACHEPREFIX": folder / "bytecode"}

    def __call__(self, *words: str, stdin: str = "", expect: str = "") -> None:
        printed = subprocess.check_output([self._python, *words], env=self._environment, input=stdin, text=True)
        if expect not in printed:
            raise SystemExit(f"`{' '.join(words)}` did not print {expect}, so its time means nothing.")


class Chat:
    """Play a host."""

    def __init__(self, run: Runner, host: Host, session: str, project: Path) -> None:
        self._run, self._host, self._steps = run, host, count()
        self._transcript = project.with_name(f"{session}.jsonl")
        self._fields = {"session": session, "folder": str(project), "transcript": str(self._transcript)}

    def turn(self, prompt: str, expect: str) -> float:
        """Play a turn, and return how long the hook before it takes."""
        self._log("USER_INPUT", prompt)
        took = timed(partial(self._hook, PROMPT, expect, prompt=prompt))
        self._log("PLANNER_RESPONSE", REPLY)
        self._hook(TURN_END, "{", prompt=prompt, reply=REPLY)
        return took

    def use(self, kind: str, database: Path) -> float:
        """Use one of Claude Code's tools, and return how long the hook after it takes."""
        n, (event, tool, arguments, error) = next(self._steps), TOOL_CALLS[kind]
        payload = {"session_id": self._fields["session"], "cwd": self._fields["folder"], "tool_use_id": f"call{n}"}
        filled = {name: value.format(n=n) for name, value in arguments.items()}
        sent = json.dumps(payload | {"tool_name": tool, "tool_input": filled, "error": error.format(n=n)})
        return timed(partial(self._run, SCRIPT, "hook", "claude", event, "--db", str(database), stdin=sent, expect="{"))

    def _hook(self, action: str, expect: str, **fields: str) -> None:
        event = next(event for event, its in self._host.events.items() if its == action)
        paths = ((self._host.fields[name].partition("."), value) for name, value in (self._fields | fields).items())
        payload = {name: [value] if is_list else value for (name, is_list, _), value in paths}
        self._run(SCRIPT, "hook", self._host.name, event, stdin=json.dumps(payload), expect=expect)

    def _log(self, kind: str, content: str) -> None:
        """Extend the transcript in agy's form, since no other host's prompt hook reads more than the bytes."""
        with self._transcript.open("a") as file:
            print(json.dumps({"step_index": next(self._steps), "type": kind, "content": content}), file=file)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("scripts/bench start", description=__doc__)
    parser.add_argument("--rounds", type=int, default=40, choices=range(1, 1001), metavar="1..1000")
    rounds = parser.parse_args(arguments).rounds
    times, ratios = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for name, took, floor in samples(Path(folder), rounds):
            times[name].append(took)
            ratios[name].append(took / floor)
    print(f"medians of {rounds}; each run is set against a bare import just before it")
    for name, values in times.items():
        print(f"  {name}: {median(values):.1f} ms, {median(ratios[name]):.2f}x")


def samples(folder: Path, rounds: int) -> Iterator[tuple[str, float, float]]:
    """Yield a name, its time and that of the bare import. One more round comes first, to fill the caches."""
    world = World(20_000)
    with Memory(database := folder / "memory.db") as memory:
        memory.import_records(world.records())
    run = Runner(folder, database)
    run(str(ROOT / "scripts/build-single-file"), single := str(folder / "single"))
    (project := folder / "project").joinpath(".git").mkdir(parents=True)
    (project / ".git/config").write_text('[remote "origin"]\nurl = git@example.org:team/project.git\n')
    cases = [(f"{name} hook", host_named(name), QUESTION) for name in ("agy", "claude", "gemini", "codex")]
    cases += [(f"claude hook, {name}", host_named("claude"), question) for name, question in SPECIAL.items()]
    chats = {name: (Chat(run, host, name, project), question) for name, host, question in cases}
    stores = {"new store": folder / "new.db", "after a year": shutil.copyfile(database, folder / "year.db")}
    with Memory(stores["after a year"]) as memory:
        memory.import_records(year_of_work(project_of(str(project))))
    worker = Chat(run, host_named("claude"), "tools", project)
    unused, words = map(address, count(0, 2)), iter(world.words)

    def one_round() -> Iterator[tuple[str, float, float]]:
        first, second = next(unused), next(unused)
        for name, program, asked in (
            ("prefetch, noting a use", SCRIPT, first),
            ("prefetch, with nothing to note", SCRIPT, first),
            ("prefetch, single file, noting a use", single, second),
        ):
            floor = timed(partial(run, "-c", "import sqlite3"))
            yield "import sqlite3", floor, floor
            yield name, timed(partial(run, program, "prefetch", QUESTION.format(address=asked), expect=asked)), floor
        for name, (chat, question) in chats.items():
            floor = timed(partial(run, "-c", "import sqlite3, json"))
            yield "import sqlite3, json", floor, floor
            asked, word = next(unused), next(words)  # new each time, since a typo that was stored is none
            prompt = question.format(address=asked, typo=f"{word[:3]}{word[4]}{word[3]}{word[5:]}")
            yield name, chat.turn(prompt, asked), floor
        for kind, (age, store) in product(TOOL_CALLS, stores.items()):
            floor = timed(partial(run, "-c", "import sqlite3, json"))
            yield f"claude hook after a tool, {kind}, {age}", worker.use(kind, store), floor

    list(one_round())
    for _ in range(rounds):
        yield from one_round()


def year_of_work(project: str) -> Iterator[Record]:
    """Make up events as the hooks log them, on the same files and with the same errors as the timed calls."""
    for n in range(YEAR):
        origin = {"agent": "claude", "session": f"work{n // 100}", "project": project}
        action = Action("", [f"src/module{n % 300}.py"]) if n % 3 == 0 else Action(f"make check JOBS={n % 300}")
        action.ended(FAILURE if n % 10 == 1 else SUCCESS, TOOL_CALLS["failure"][3].format(n=n))
        fields = event_of(action, origin | {"at": time.time() - 365 * DAY * (1 - n / YEAR)}, Redactor(""))
        yield {name: value for name, value in fields.items() if value}
