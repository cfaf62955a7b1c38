"""Check that where nothing can be written, recall works, and a write fails in our own words and changes nothing."""

from __future__ import annotations

import ctypes
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from random import Random

from agy_memory import AgyMemoryError, Memory

from . import jobs
from .common import Child, Outcome, Tell, contents

NOBODY = 65_534
MOST_ROOM = 600_000  # bytes; enough for any of the jobs
_NEW_MOUNTS = 0x20000  # CLONE_NEWNS

# Takes the database and the bytes that may still be written, and yields the path at which it is then hindered.
Hindrance = Callable[[Path, int], AbstractContextManager[Path]]


def run(folder: Path, seed: int, rounds: int, hindrances: list[Hindrance] | None = None) -> Outcome:
    may_mount = sys.platform == "linux" and not os.geteuid()
    outcome, random, prepared = Outcome(), Random(seed), jobs.prepared(folder)
    for hinder in hindrances or [size_limit, read_only_folder, *([full_disk, read_only_disk] if may_mount else [])]:
        name = hinder.__name__.replace("_", " ")
        for job in prepared:
            rooms = [int(MOST_ROOM * random.random() ** 2) for _ in range(rounds - 1)]
            for room in [0] if "read only" in name else [0, *rooms]:
                with outcome.trying(f"{name}, {job.name}, {room} bytes free"):
                    (done,) = Child(partial(_work, job, job.fresh(folder / "hindered"), hinder, room)).wait()
                    assert room or not done, "nothing hindered it"
                    outcome.figures[f"{name}: jobs {'finished' if done == len(job.steps) else 'refused'}"] += 1
    return outcome


@contextmanager
def size_limit(path: Path, room: int) -> Iterator[Path]:
    """Set a quota, as any user can: no file is written beyond so many bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield path
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def read_only_folder(path: Path, room: int) -> Iterator[Path]:
    """Make the folder read-only. Root may write anywhere, so it becomes another user meanwhile."""
    user = os.geteuid()
    with tempfile.TemporaryDirectory(dir="/tmp") as reachable:
        os.environ["HOME"] = str(folder := shutil.copytree(path.parent, Path(reachable), dirs_exist_ok=True))
        for own in (folder, *folder.rglob("*")):
            os.chown(own, user or NOBODY, -1)
        folder.chmod(0o500)
        os.seteuid(user or NOBODY)
        try:
            yield folder / path.name
        finally:
            os.seteuid(user)
            folder.chmod(0o700)
            shutil.copytree(folder, path.parent, dirs_exist_ok=True)


@contextmanager
def full_disk(path: Path, room: int) -> Iterator[Path]:
    with _own_disk(path) as disk:
        status = os.statvfs(disk)
        (filler := disk / "filler").write_bytes(bytes(status.f_bavail * status.f_frsize - room))
        yield disk / path.name
        filler.unlink()


@contextmanager
def read_only_disk(path: Path, room: int) -> Iterator[Path]:
    with _own_disk(path) as disk:
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
        yield disk / path.name


@contextmanager
def _own_disk(path: Path) -> Iterator[Path]:
    """Mount a small tmpfs with a copy of the folder. Only this process sees it, and it goes when the process does."""
    assert not ctypes.CDLL(None).unshare(_NEW_MOUNTS), "mounting needs root"
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    (disk := path.parent.with_name("disk")).mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
    yield shutil.copytree(path.parent, disk, dirs_exist_ok=True)
    shutil.copytree(disk, path.parent, dirs_exist_ok=True)


def _work(job: jobs.Job, path: Path, hinder: Hindrance, room: int, tell: Tell) -> None:
    done = 0
    with hinder(path, room) as hindered, Memory(hindered) as memory:
        _assert_recalls(memory)
        try:
            for step in job.steps:
                report = step(memory)
                if isinstance(report, dict) and (report.get("failed") or report.get("problems")):
                    break
                done += 1
        except AgyMemoryError as error:
            assert any(cause in str(error) for cause in ("space", "writable", "write", "folder")), error
        _assert_recalls(memory)
    assert not job.is_atomic or contents(path) == job.states[done], "a write that failed changed the file"
    job.assert_whole(path, done)
    job.assert_resumes(path, done)
    tell(done)


def _assert_recalls(memory: Memory) -> None:
    with Memory(memory.path) as another:
        for reader in (memory, another):
            assert "port 1031" in reader.prefetch("Where does rack-0007 listen?", session="s2").text
            assert reader.search("rack-0007")[0].id == reader.show("rack.7")["id"]
