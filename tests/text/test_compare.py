import pytest

from _agy_memory.item import Item
from _agy_memory.text import compare


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("The NAS is at 10.0.0.5", "NAS at 10.0.0.5.", True),
        ("Anna is allergic to penicillin", "Anna is not allergic to penicillin", False),
        ("Ben takes ibuprofen", "Ben's wife takes ibuprofen", False),
        ("The server is encrypted", "The old server is encrypted", False),
        ("Anna owes Ben money", "Ben owes Anna money", False),
        ("It has 2 disks", "It has 3 disks", False),
        ("It is in /srv/Data", "It is in /srv/data", False),
    ],
)
def test_texts(one, other, is_same):
    assert compare.says_the_same(one, other) == is_same
    assert compare.extends(other, one) == is_same


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ({"id": "booster"}, {"id": "health.tetanus.booster"}, True),
        ({"id": "vaccine.anna"}, {"id": "vaccine.ben"}, False),
        ({"id": "booster"}, {"id": "ben.booster"}, False),
        ({"id": "booster"}, {"id": "booster", "project": "farm"}, False),
        ({"kind": "message", "speaker": "Ann"}, {"kind": "message", "speaker": "Bob"}, False),
    ],
)
def test_items_with_one_text(one, other, is_same):
    text = "Tetanus booster is due in March 2027"
    assert compare.are_the_same(Item(text=text, **one), Item(text=text, **other)) == is_same
