"""Provide what the checks share: their result, child processes, a watch for hangs, and what a sound memory is."""

from __future__ import annotations

import importlib
import json
import os
import pkgutil
import signal
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from types import ModuleType

import _agy_memory
from _agy_memory import clock
from _agy_memory.formats.jsonl import to_line
from _agy_memory.item import TIMES, Record, Value
from _agy_memory.store import index, repair
from agy_memory import Memory

Tell = Callable[[Value], None]
Contents = set[tuple[str, ...]]


@dataclass
class Outcome:
    figures: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    @contextmanager
    def trying(self, case: str) -> Iterator[None]:
        """Count any exception as a fault of this case, and go on."""
        try:
            yield
        except (Exception, Hang) as error:
            self.faults.append(f"{case}: {described(error)}")


class Hang(BaseException):
    """Report a hang. It is no Exception, so that the product's own handlers let it pass."""


def described(error: BaseException) -> str:
    places = [f"{Path(place.filename).name}:{place.lineno}" for place in traceback.extract_tb(error.__traceback__)]
    return f"{error!r:.500} at {' < '.join(places[:-5:-1])}"


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Raise Hang after so much processor time, which a busy machine does not use up."""

    def stop(*_: object) -> None:
        raise Hang(f"not done after {seconds} s")

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


@contextmanager
def quietly() -> Iterator[StringIO]:
    """Gather all that is printed."""
    with redirect_stdout(StringIO()) as printed, redirect_stderr(printed):
        yield printed


class Child:
    """Fork this process, which must have no database open. What `job` reports survives the fork's death."""

    def __init__(self, job: Callable[[Tell], object]) -> None:
        self._told = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.was_killed = False
        self._pid = os.fork()
        if not self._pid:
            try:
                with quietly():
                    job(self._tell)
            except BaseException as error:
                self._tell({"failure": described(error)})
            finally:
                os._exit(0)

    def kill(self) -> list[Value]:
        os.kill(self._pid, signal.SIGKILL)
        return self.wait()

    def wait(self) -> list[Value]:
        """Return all that the job reported, or raise if it did."""
        code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        self.was_killed = code == -signal.SIGKILL
        with self._told as file:
            file.seek(0)
            told = [json.loads(line) for line in file.read().split(b"\n")[:-1]]
        failures = [each["failure"] for each in told if isinstance(each, dict) and "failure" in each]
        assert not failures, failures[0]
        assert self.was_killed or not code, f"the process ended with {code}"
        return told

    def _tell(self, value: Value) -> None:
        self._told.write(json.dumps(value).encode() + b"\n")


def product() -> list[ModuleType]:
    """Import every module, so that a fork starts warm."""
    found = pkgutil.walk_packages(_agy_memory.__path__, "_agy_memory.")
    return [importlib.import_module(module.name) for module in found]


def shapes(name: str) -> ModuleType:
    """Return one of the tests' builders of other programs' files. They have no types, and so are imported by name."""
    return importlib.import_module(f"tests.{name}")


def facts(topic: str, count: int) -> list[Record]:
    return [
        {"kind": "fact", "id": f"{topic}.{n}", "text": f"The {topic} host {topic}-{n:04} listens on port {n + 1024}"}
        for n in range(count)
    ]


def write_records(path: Path, records: list[Record]) -> Path:
    path.write_text("".join(map(to_line, records)), encoding="utf-8")
    return path


def contents(path: Path) -> Contents:
    """Return every value, past value and link, without the times, which differ from run to run."""
    found: Contents = set()
    with Memory(path) as memory:
        for record in memory.export_records():
            if record["kind"] == "link":
                found.add(("link", record["source"], record["relation"], record["target"]))
            elif "text" in record:
                found.add((record["kind"], record["id"], record["text"]))
                found.update(("revision", record["id"], past["text"]) for past in record.get("revisions", []))
    return found


def assert_sound(path: Path) -> None:
    """Assert that the file's pages, its index and its references are all in order."""
    with Memory(path) as memory, memory._store.reading() as store:
        assert not repair.damage(store), repair.damage(store)
        assert index.index_adds_up(store), "the index does not add up"
        assert not list(index.misindexed(store)), "an item is not indexed by its words"
        assert not repair.orphans(store), "a row refers to an item that is gone"


def assert_round_trip(memory: Memory) -> None:
    """Export, import into a new file and export again give the same, and so does importing it twice.

    A message of a transcript keeps a time in the future. As a record it counts as of now, so only its text must last.
    """
    exported = list(memory.export_records())
    ahead = {each["id"] for each in exported if each["kind"] == "message" and clock.is_ahead(clock.parse(each["at"]))}

    def compared(records: Iterable[Record]) -> list[Record]:
        return [each | dict.fromkeys(TIMES) if each.get("id") in ahead else each for each in records]

    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "copy.db")) as copy:
        file = write_records(Path(folder, "export.jsonl"), exported)
        for _ in range(2):
            copy.import_path(file)
            before, again = compared(exported), compared(copy.export_records())
            assert again == before, f"import changed {[each for each in before if each not in again][:1]}"
