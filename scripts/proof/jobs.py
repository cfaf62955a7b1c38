"""Define the jobs that change a file, for the checks that interrupt them. Each can be run again afterwards."""

from __future__ import annotations

import gzip
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from _agy_memory.store import backups
from _agy_memory.upkeep import aging
from agy_memory import Memory

from .common import Contents, assert_sound, contents, facts, product, quietly, shapes, write_records

Step = Callable[[Memory], object]


@dataclass
class Job:
    """Describe a job. `states` are the contents at its start and after each step; an atomic step has none between."""

    name: str
    template: Path
    steps: list[Step]
    states: list[Contents]
    is_atomic: bool

    def fresh(self, folder: Path) -> Path:
        """Copy the file as it is before the job."""
        shutil.rmtree(folder, ignore_errors=True)
        return shutil.copytree(self.template.parent, folder) / self.template.name

    def assert_whole(self, path: Path, done: int) -> None:
        """Assert that the file is whole after `done` steps were acknowledged and the next was under way."""
        assert_sound(path)
        found, allowed = contents(path), self.states[done : done + 2]
        if self.is_atomic:
            assert found in allowed, f"after {done} steps, these differ: {sorted(found ^ allowed[0])[:3]}"
        assert not (alien := found - allowed[0] - allowed[-1]), f"nobody wrote {min(alien)}"
        kept = {entry[-1] for entry in found} | _set_aside(path)
        assert self.name == "writes" or not (lost := {entry[-1] for entry in allowed[0]} - kept), f"{min(lost)} is lost"

    def assert_resumes(self, path: Path, done: int) -> None:
        """Assert that the rest of the job ends where an undisturbed run does."""
        done += self.is_atomic and contents(path) != self.states[done]
        with Memory(path) as memory, quietly():
            for step in self.steps[done:]:
                step(memory)
        assert contents(path) == self.states[-1], "running it again ends differently"


def prepared(folder: Path) -> list[Job]:
    product()
    jobs = []
    for prepare in (_writes, _import, _adoption, _optimize, _restore):
        name = prepare.__name__.lstrip("_")
        (template := folder / name / "memory.db").parent.mkdir()
        with Memory(template) as memory:
            steps = prepare(memory)
        job = Job(name, template, steps, [], is_atomic=prepare not in (_import, _optimize))
        with Memory(path := job.fresh(folder / "undisturbed")) as memory, quietly():
            job.states.append(contents(path))
            for step in steps:
                step(memory)
                job.states.append(contents(path))
                assert job.states[-1] != job.states[-2], f"a step of {name} changes nothing"
        jobs.append(job)
    return jobs


def _writes(memory: Memory) -> list[Step]:
    memory.import_records(facts("rack", 30))
    return [
        lambda memory: memory.add("nas.ip", "The NAS is at 10.0.0.5"),
        lambda memory: memory.sync_turn("Remember that my printer is at 10.0.0.7.", "Noted.", session="s1"),
        lambda memory: memory.add("nas.ip", "The NAS is at 10.0.0.6"),
        lambda memory: memory.link("jellyfin", "nas.ip", "hosted_on"),
        lambda memory: memory.add_learning("log", " ".join(f"line{n}" for n in range(2_000))),
        lambda memory: memory.forget("rack.3"),
        lambda memory: memory.revert("nas.ip"),
    ]


def _import(memory: Memory) -> list[Step]:
    """Make a job in which each file takes a transaction, and the transcript two."""
    memory.import_records(facts("rack", 30))
    (files := _beside(memory, "files")).mkdir()
    for topic in ("attic", "cellar"):
        write_records(files / f"{topic}.jsonl", facts(topic, 60))
    turns = [(f"Is job-{n:04} done?", "") for n in range(210)]
    write_records(files / "transcript.jsonl", shapes("transcripts").codex(turns))
    return [lambda memory: memory.import_path(_beside(memory, "files"))]


def _adoption(memory: Memory) -> list[Step]:
    legacy = shapes("legacy_files")
    legacy.create(Path(memory.path), "G3")
    rows = ", ".join(f"('{fact['id']}', '{fact['text']}')" for fact in facts("rack", 100))
    legacy.execute(memory.path, f"INSERT INTO memories (id, fact) VALUES {rows}")
    return [lambda memory: memory.add("nas.room", "The NAS stands in the cellar")]


def _optimize(memory: Memory) -> list[Step]:
    """Make a job with an episode to age, events to merge and messages to prune."""
    old = {"session": "s1", "at": "2020-03-01T10:00:00Z"}
    messages = [{"kind": "message", "id": f"m{n}", "text": f"Job-{n:04} is done"} | old for n in range(60)]
    events = [{"kind": "event", "id": f"e{n}", "text": "The backup ran", "importance": 0.7} | old for n in range(5)]
    memory.import_records([*facts("rack", 50), *messages, *events, {"kind": "episode", "text": "The move"} | old])

    def optimize(memory: Memory) -> object:
        with patch.dict(os.environ, {aging.MAX_ITEMS_SETTING: "80"}):
            return memory.optimize()

    return [optimize]


def _restore(memory: Memory) -> list[Step]:
    memory.import_records(facts("rack", 300))
    shutil.move(memory.backup(), _beside(memory, "backup"))
    memory.import_records(facts("later", 50))
    return [lambda memory: memory.restore(_beside(memory, "backup"))]


def _beside(memory: Memory, name: str) -> Path:
    """Name a file beside the database, so that what a job reads is copied along with it."""
    return Path(memory.path).with_name(name)


def _set_aside(path: Path) -> set[str]:
    """Return the texts that were pruned, or replaced by a restore. Every copy that has its final name must be whole."""
    texts = set()
    for copy in backups.copies(str(path)):
        if copy.is_backup:
            backups.verify(copy.path, copy.path)
        if copy.reason == "restore":
            texts |= {entry[-1] for entry in contents(Path(copy.path))}
        elif copy.reason == "pruned":
            with gzip.open(copy.path) as lines:
                texts |= {json.loads(line).get("text") for line in lines}
    return texts
