"""A short, seeded round of each check in scripts/proof. scripts/stress runs them at length."""

import pytest

from scripts.proof import crowd, disks, fuzz, kills, limits, sequences
from scripts.proof.parsers import TARGETS

SEED = 1


def test_32_processes_lose_nothing_beside_optimize(tmp_path):
    outcome = crowd.run(tmp_path, SEED, 3)
    assert outcome.faults == []
    assert outcome.figures["acknowledged writes, each followed by a recall"] == 96
    assert outcome.figures["runs of optimize meanwhile"] > 0


def test_a_kill_loses_nothing(tmp_path):
    outcome = kills.run(tmp_path, SEED, 4)
    assert outcome.faults == []
    assert list(outcome.figures.values()) == [4] * 5


def test_without_room_recall_works_and_a_write_is_refused(tmp_path):
    outcome = disks.run(tmp_path, SEED, 2, [disks.size_limit])
    assert outcome.faults == []
    assert outcome.figures["size limit: jobs refused"] >= 5


def test_random_operations_agree_with_a_dict(tmp_path):
    outcome = sequences.run(tmp_path, SEED, 3)
    assert outcome.faults == []
    assert outcome.figures["operations"] == 300


@pytest.mark.parametrize("parser", TARGETS)
def test_bad_input_is_taken_or_refused(tmp_path, parser):
    outcome = fuzz.run(tmp_path, SEED, 20, [parser])
    assert outcome.faults == []
    assert outcome.figures.total() == 20


def test_input_beyond_a_limit_is_refused(tmp_path):
    outcome = limits.run(tmp_path, SEED, 1)
    assert outcome.faults == []
    assert outcome.figures["refusals"] > 20
