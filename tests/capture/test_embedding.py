import time

import pytest

from _agy_memory.errors import ModelError
from agy_memory import Memory
from tests.embedders import Model, coverage, fill
from tests.support import fact, link, message


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def memory(db, model):
    with Memory(db, embed=model) as opened:
        yield opened


def test_writes_call_no_embedder_and_a_fill_embeds_each_item_once(memory, model):
    memory.add("car", "The car is blue")
    memory.add_episode("trip", "travel", "Norway", "We drove north")
    memory.import_records([message("a", "hello there"), message("b", "hi", speaker="Ann"), link("car", "in", "garage")])
    assert (model.shown, coverage(memory)) == ([], (0, 4))
    assert (fill(memory), fill(memory), coverage(memory)) == (4, 0, (4, 4))
    assert model.shown == ["Norway: We drove north", "The car is blue", "Ann: hi", "hello there"]


def test_a_fill_creates_no_file(memory, db):
    assert (fill(memory), db.exists()) == (0, False)


def test_only_a_changed_text_is_embedded_again(memory, model):
    memory.import_records([fact("car", "The car is blue"), fact("dog", "The dog is old")])
    fill(memory)
    memory.add("car", "The bicycle is red")
    memory.update("dog", importance=0.9)
    assert coverage(memory) == (1, 2)
    assert "car" not in [hit.id for hit in memory.search("jalopy")]
    assert (fill(memory), model.shown[-1]) == (1, "The bicycle is red")


def test_what_changes_or_goes_during_the_call_gets_no_vector(db):
    def meddling(texts):
        if "The car is blue" in texts:
            with Memory(db) as other:  # it would wait in vain if a transaction were open
                other.add("car", "The car is red")
                other.forget("dog")
        return Model()(texts)

    with Memory(db, embed=meddling) as memory:
        memory.import_records([fact("car", "The car is blue"), fact("dog", "The dog is old"), fact("cat", "Tabby")])
        assert (fill(memory), coverage(memory)) == (1, (1, 2))
        assert (fill(memory), coverage(memory)) == (1, (2, 2))


def test_an_interrupted_fill_goes_on_where_it_stopped(memory, model):
    memory.import_records(fact(f"f{n}", f"Fact {n}") for n in range(70))

    def interrupt(embedded, items):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fill(memory, interrupt)
    steps = []
    assert fill(memory, lambda *step: steps.append(step)) == 38
    assert steps == [(64, 70), (70, 70)]
    assert len(model.shown) == 70


def test_a_refused_text_holds_up_no_other(db):
    def picky(texts):
        if "Fact 40" in texts:
            raise ValueError("not that one")
        return Model()(texts)

    with Memory(db, embed=picky) as memory:
        memory.import_records(fact(f"f{n}", f"Fact {n}") for n in range(70))
        with pytest.raises(ModelError, match=r"'f40' has no vector.*not that one"):
            fill(memory)
        assert coverage(memory) == (69, 70)


@pytest.mark.parametrize("change", [{"seed": 1}, {"size": 50}])
def test_another_model_under_the_same_name_is_never_compared(memory, model, change):
    memory.import_records([fact("f1", "The car"), fact("f2", "The garden")])
    fill(memory)
    assert memory.search("jalopy")[0].id == "f1"
    vars(model).update(change)
    assert memory.search("jalopy") == []
    assert fill(memory) == 2
    assert memory.search("jalopy")[0].id == "f1"


def test_a_model_of_another_name_embeds_everything_again(memory, db, monkeypatch):
    memory.add("car", "The car is blue")
    fill(memory)
    monkeypatch.setenv("AGY_MEMORY_EMBED", "builtin")
    with Memory(db) as other:
        assert (coverage(other), fill(other), coverage(other)) == ((0, 1), 1, (1, 1))
    assert (coverage(memory), memory.search("jalopy")) == ((0, 1), [])


def test_the_worker_fills_the_gaps_after_a_turn(db, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_EMBED", "builtin")
    with Memory(db) as memory:
        memory.sync_turn("How do otters sleep?", "They hold hands.")
        deadline = time.monotonic() + 120
        while coverage(memory) != (2, 2):
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_optimize_fills_the_gaps(memory):
    memory.add("car", "The car is blue")
    memory.optimize()
    assert memory.status()["vectors"] == {"model": "python:Model", "embedded": 1, "items": 1}


def test_a_secret_that_only_its_key_gives_away_is_not_embedded(memory, model):
    memory.add("router.password", "Tr0ub4dor3xK9")
    memory.add("db.password", "It is kept in the safe")
    fill(memory)
    assert model.shown == ["It is kept in the safe", "[redacted]"]
