"""Kill a job at a random moment, and check that the file is sound, nothing acknowledged is lost, and it can go on."""

from __future__ import annotations

import time
from functools import partial
from pathlib import Path
from random import Random

from agy_memory import Memory

from . import jobs
from .common import Child, Outcome, Tell


def run(folder: Path, seed: int, rounds: int) -> Outcome:
    outcome, random = Outcome(), Random(seed)
    for job in jobs.prepared(folder):
        work = partial(_work, job, path := job.fresh(folder / "killed"))
        began = time.monotonic()
        Child(work).wait()
        seconds, figure = time.monotonic() - began, f"kills during {job.name}"
        while outcome.figures[figure] < rounds and not outcome.faults:
            job.fresh(path.parent)
            with outcome.trying(f"{job.name}, kill {outcome.figures[figure]}"):
                child = Child(work)
                time.sleep(random.uniform(0, seconds))
                done = len(child.kill())
                # Only a kill during the job counts. About one in ten comes too late, so that the end is reached too.
                is_in_time = done < len(job.steps)
                seconds *= 1.01 if is_in_time else 0.9
                outcome.figures[figure] += is_in_time
                job.assert_whole(path, done)
                job.assert_resumes(path, done)
    return outcome


def _work(job: jobs.Job, path: Path, tell: Tell) -> None:
    for step in job.steps:
        with Memory(path) as memory:  # closing folds the WAL into the file, which may be interrupted too
            step(memory)
            tell("acknowledged")
