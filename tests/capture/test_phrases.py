import re

import pytest

from _agy_memory.capture.rules.phrases import EXAMPLE, Phrases, tables_of


@pytest.mark.parametrize("language", ["english", "german", "others"])
def test_each_pattern_has_an_example_that_it_matches(language):
    tables = tables_of(language)
    for line in tables.pop("rewrites", []):
        assert re.search(line.partition(" => ")[0], line.rpartition(EXAMPLE)[2], re.IGNORECASE), line
    patterns = [line for lines in tables.values() for line in lines if re.search(r"[][()?*+|^$\\…]", line)]
    assert len(patterns) > 10
    assert [line for line in patterns if not Phrases([line]).within(line.partition(EXAMPLE)[2])] == []
