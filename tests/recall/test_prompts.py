"""Sets of model-labelled prompts, each about another invented person."""

from statistics import mean

import pytest

from scripts.benchmarks.recall import Tally, corpora, measure
from tests.support import ROOT


@pytest.mark.parametrize(
    ("name", "floor"), [("homelab", 0.97), ("farm", 0.97), ("clinic", 0.92), ("radio", 0.96), ("club", 0.97)]
)
def test_prompts_are_answered_right(name, floor):
    ours, plain = Tally(), Tally()
    measure(*corpora(ROOT / f"tests/data/prompts-{name}.json"), ours, plain)
    assert ours.overall >= floor > plain.overall
    assert mean(ours.scores["exact"]) == mean(ours.scores["unknown"]) == 1
    assert mean(ours.scores["silent"]) >= 0.88
    assert mean(ours.sizes) <= 3
