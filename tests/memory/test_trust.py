import pytest

from agy_memory import AgyMemoryError
from tests.support import fact, ids, usage_of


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
    assert "seems to hold a secret" in call("record_event", type="action", summary="Set up", details={"ran": secret})
    assert "secret" not in call("store_memory", id="ip", fact="The NAS is at 10.0.0.5")


def test_a_write_is_tagged_with_its_agent(memory, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_AGENT", "claude")
    assert [memory.add("a", "One")["agent"], memory.add("b", "Two", agent="codex")["agent"]] == ["claude", "codex"]
    assert memory.add("b", "Two")["agent"] == "codex"  # saying it again changes nothing
    assert memory.update("b", text="Three")["agent"] == "claude"
