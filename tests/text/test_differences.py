import random

import pytest

from _agy_memory.interfaces.web.shapes import ADDED, REMOVED, SAME, differences


@pytest.mark.parametrize(
    ("old", "new", "runs"),
    [
        ("same", "same", [(SAME, "same")]),
        (
            "at 10.0.0.5 now",
            "at 10.0.0.50 now",
            [(SAME, "at "), (REMOVED, "10.0.0.5"), (ADDED, "10.0.0.50"), (SAME, " now")],
        ),
        (
            "in the hall cupboard",
            "in the top rack",
            [(SAME, "in the "), (REMOVED, "hall cupboard"), (ADDED, "top rack")],
        ),
        ("one\nthree\n", "one\ntwo\nthree\n", [(SAME, "one\n"), (ADDED, "two\n"), (SAME, "three\n")]),
        ("a b", "a  b", [(SAME, "a"), (REMOVED, " "), (ADDED, "  "), (SAME, "b")]),
    ],
)
def test_whole_words_change(old, new, runs):
    assert differences(old, new) == runs


def test_the_runs_spell_both_texts():
    generator = random.Random(1)
    for _ in range(500):
        old, new = ("".join(generator.choices(["a", "bb", " ", " ", "\n"], k=generator.randrange(30))) for _ in "12")
        runs = differences(old, new)
        assert "".join(text for change, text in runs if change != ADDED) == old
        assert "".join(text for change, text in runs if change != REMOVED) == new


def test_a_long_text_shows_the_change_and_little_else():
    filler = "word " * 50_000
    runs = differences(f"{filler}old {filler}", f"{filler}new {filler}")
    assert runs[1:3] == [(REMOVED, "old"), (ADDED, "new")]
    assert sum(len(text) for _, text in runs) < 1_000


def test_long_texts_that_differ_throughout_are_not_compared():
    runs = differences("a b " * 50_000 + "x", "b a " * 50_000 + "y")
    assert [(change, len(text) < 6_000) for change, text in runs] == [(REMOVED, True), (ADDED, True)]
