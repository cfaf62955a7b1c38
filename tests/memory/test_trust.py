import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agy_memory import AgyMemoryError, Memory
from tests.support import days_ago, fact, ids, usage_of


def test_a_verdict_moves_an_item_without_changing_it(memory, cli, call):
    before = [memory.add(key, f"About {key}") for key in "abcd"]
    cli("update", "a", "--helpful")
    cli("update", "b", "--unhelpful")
    with pytest.raises(AgyMemoryError, match="Nothing is stored"):
        call("record_event", type="task_complete", summary="Done", helpful=["c", "missing"])
    call("record_event", type="task_complete", summary="Done", helpful=["c"], unhelpful=["d"])
    a, b, c, d = (usage_of(memory, key)[1] for key in "abcd")
    assert a == c > 0 > b == d
    assert (memory.list()[::-1], len(memory.list(kind="event"))) == (before, 1)


def test_confirming_makes_it_the_users_word(memory):
    doubted = {"source": "transcript", "confidence": 0.6, "category": "preference", "conflicts": [{"text": "Spaces"}]}
    memory.import_records([fact("indent", "Indent with tabs", **doubted)])
    assert memory.prefetch("what is the weather in Bern").text == ""
    memory.update("indent", confirm=True)
    assert memory.show("indent", peek=True).keys().isdisjoint({"source", "confidence", "conflicts"})
    assert usage_of(memory, "indent")[0] == 1
    assert "Indent with tabs" in memory.prefetch("what is the weather in Bern").text


def test_restating_counts_as_a_use(memory):
    memory.add("pet", "The cat is Tom")
    memory.update("pet", category="home")
    assert usage_of(memory, "pet")[0] == 0
    memory.add("pet", "The cat is Tom")
    assert usage_of(memory, "pet")[0] == 1


def test_low_confidence_shows_in_recall(memory):
    memory.add("pet", "The cat is called Tom", source="a neighbour")
    assert "confidence" not in memory.prefetch("what is the cat called?").text
    assert memory.update("pet", confidence=0.4)["source"] == "a neighbour"
    assert "confidence 0.4" in memory.prefetch("what is the cat called?").text


def test_the_users_word_outranks_extraction_and_that_outranks_notes(memory):
    sources = {"a": ("red", "note"), "b": ("blue", ""), "c": ("green", "model")}
    memory.import_records(
        fact(f"x.{key}1", f"The bike is {colour}", source=by) for key, (colour, by) in sources.items()
    )
    assert ids(memory.search("bike")) == ["x.b1", "x.c1", "x.a1"]


def test_a_secret_is_stored_as_given_with_a_warning(memory, cli, call):
    secret = "export API_TOKEN=x9Kq2mVt7Lp4Zr8s"
    done = cli("add", "--id", "token", "--fact", secret)
    assert "'token' seems to hold a secret" in done.stderr and "x9Kq" not in done.stderr
    assert (done.stdout, memory.show("token")["text"]) == ("Added fact token\n", secret)
    assert "left out" in call("record_event", type="action", summary="Set up", details={"ran": secret})
    assert "x9Kq" not in str(memory.list(kind="event"))
    assert "secret" not in call("store_memory", id="ip", fact="The NAS is at 10.0.0.5")


def test_a_write_is_tagged_with_its_agent(memory, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_AGENT", "claude")
    assert [memory.add("a", "One")["agent"], memory.add("b", "Two", agent="codex")["agent"]] == ["claude", "codex"]
    assert memory.add("b", "Two")["agent"] == "codex"  # saying it again changes nothing
    assert memory.update("b", text="Three")["agent"] == "claude"


@pytest.mark.parametrize("source", ["note", "log", "model", "transcript"])
@pytest.mark.parametrize("way", ["whole state", "record"])
def test_no_way_in_replaces_the_users_value_with_a_less_trusted_one(memory, source, way):
    memory.import_records([fact("nas", "The NAS is at 10.0.0.5", at=days_ago(2))])
    newer = fact("nas", "The NAS is at 10.0.0.6", source=source)
    memory.import_records([newer | {"updated_at" if way == "whole state" else "at": days_ago(1)}])
    kept = memory.show("nas")
    assert (kept["text"], [each["text"] for each in kept["conflicts"]]) == ("The NAS is at 10.0.0.5", [newer["text"]])


def test_the_users_value_wins_in_whatever_order_they_arrive(memory):
    memory.import_records([fact("nas", "The NAS is at 10.0.0.6", source="note", updated_at=days_ago(1))])
    memory.import_records([fact("nas", "The NAS is at 10.0.0.5", updated_at=days_ago(2))])
    assert (memory.show("nas")["text"], len(memory.show("nas")["conflicts"])) == ("The NAS is at 10.0.0.5", 1)


def test_a_time_in_the_future_counts_as_now_also_when_it_is_imported_again(memory, capsys):
    ahead = fact("nas", "The NAS is at 10.0.0.5", at=days_ago(-300))
    memory.import_records([ahead])
    assert "in the future" in capsys.readouterr().err
    memory.sync_turn("The NAS moved to 10.0.0.6")
    memory.import_records([ahead])
    assert memory.show("nas")["text"] == "The NAS moved to 10.0.0.6"


@pytest.fixture
def machines(home):
    def merge():
        for source, target in ((one, other), (other, one)):
            target.import_records(list(source.export_records()))

    with Memory(home / "one.db") as one, Memory(home / "other.db") as other:
        yield one, other, merge


def test_a_pin_on_one_machine_undoes_neither_a_change_nor_a_forget_on_the_other(machines):
    one, other, merge = machines
    one.add("nas", "The NAS is at 10.0.0.5")
    one.add("locker", "My locker number is 4821")
    merge()
    one.add("nas", "The NAS is at 10.0.0.9")
    one.forget("locker")
    other.update("nas", pinned=True)
    other.update("locker", importance="high")
    merge()
    for memory in (one, other):
        assert [(each["text"], each["pinned"]) for each in memory.list()] == [("The NAS is at 10.0.0.9", True)]


def test_a_key_that_two_machines_made_for_different_things_keeps_both(machines):
    one, other, merge = machines
    one.sync_turn("Remember that my car is a Tesla. Remember: The staging IP is 10.0.0.5")
    other.sync_turn("Remember that my car is red. Remember: The staging IP is 10.0.0.6")
    merge()
    merge()
    ours, theirs = ({each["id"]: each["text"] for each in memory.list()} for memory in (one, other))
    assert ours == theirs
    assert sorted(ours.values()) == [
        "Remember that my car is a Tesla.",
        "Remember that my car is red.",
        "Remember: The staging IP is 10.0.0.6",
    ]


def test_recall_does_not_wait_behind_a_thread_that_waits_to_write(memory):
    memory.add("nas", "The NAS is at 10.0.0.5")
    with Memory(memory.path) as holder, ThreadPoolExecutor(2) as threads:
        with holder._store.writing():
            write = threads.submit(memory.add, "tv", "The TV is at 10.0.0.6")
            time.sleep(0.1)
            assert ids(threads.submit(memory.prefetch, "Where is the NAS?").result(20)) == ["nas"]
            assert not write.done()
        assert write.result()["id"] == "tv"
