import json
import subprocess
import sys
import threading

import pytest

from _agy_memory.errors import UsageError
from _agy_memory.recall import injection, pipeline
from agy_memory import Memory
from tests.embedders import Model, fill
from tests.support import ROOT, fact, ids, message

FACTS = [
    fact("f1", "Sedan: Corolla"),
    fact("f2", "Medic: Okafor"),
    fact("f3", "The printer is at 10.0.0.51"),
    fact("f4", "Backups start nightly"),
    fact("f5", "Rent is due monthly"),
    fact("f6", "The wifi router stands upstairs"),
]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(injection, "DEADLINE", 60)
    monkeypatch.setattr(pipeline, "SEARCH_DEADLINE", 60)


@pytest.fixture
def remembering(db):
    """Opens the facts and any further records with an embedder, all embedded."""
    opened = []

    def start(*records, embed=None):
        opened.append(memory := Memory(db, embed=embed or Model()))
        memory.import_records([*FACTS, *records])
        fill(memory)
        return memory

    yield start
    for memory in opened:
        memory.close()


def test_a_paraphrase_is_found_only_with_vectors(remembering, memory):
    with_vectors = remembering(message("m1", "the hound barks"), message("m2", "tea is ready", session="s2"))
    assert (ids(memory.search("jalopy")), ids(memory.prefetch("who is my physician?"))) == ([], [])
    (hit,) = with_vectors.prefetch("who is my physician?").hits
    assert (hit.id, hit.score) == ("f2", hit.signals["meaning"])
    assert ids(with_vectors.search("dog"))[0] == "m1"
    assert "meaning" in with_vectors.search("dog")[0].signals


def test_a_reply_borrows_the_meaning_of_its_question(remembering):
    elsewhere = message("elsewhere", "Green one", session="s2")
    memory = remembering(message("asks", "Your jalopy?"), message("replies", "Green two"), elsewhere)
    meaning = {hit.id: hit.signals.get("meaning", 0) for hit in memory.search("sedan, sedan, one or two?")}
    assert meaning["asks"] > meaning["replies"] > 0.7 * meaning["asks"] > meaning["elsewhere"]


def test_a_model_whose_cosines_are_all_high_works_alike(remembering):
    memory = remembering(embed=lambda texts: [[*vector, 25] for vector in Model()(texts)])
    assert ids(memory.prefetch("who is my physician?")) == ["f2"]
    assert ids(memory.prefetch("where is my umbrella?")) == []


def test_a_store_of_one_item_has_paraphrases_and_silence(db):
    with Memory(db, embed=Model()) as memory:
        memory.import_records(FACTS[1:2])
        fill(memory)
        assert ids(memory.prefetch("who is my physician?")) == ["f2"]
        assert ids(memory.prefetch("where is my umbrella?")) == []


@pytest.mark.parametrize(
    "prompt", ["where is my umbrella?", "who is a physician?", "thanks, that worked!", "is my physician at 10.9.9.9?"]
)
def test_silence_holds(remembering, prompt):
    assert remembering().prefetch(prompt).text == ""


def test_meaning_never_outranks_an_identifier(remembering):
    memory = remembering(fact("log", "Seen once in a long dull list of things: 10.0.0.5"))
    prompt = "is the printer at 10.0.0.5? " + "the printer. " * 500
    assert ids(memory.search(prompt))[0] == "log"
    assert ids(memory.prefetch("is my printer at 10.0.0.5?")) == ["log"]
    assert ids(memory.search("10.0.0.52")) == []


def test_a_paraphrase_with_another_number_stays_out(remembering):
    memory = remembering(fact("a", "Choir room 639"), fact("b", "Choir room 693 has a broken heater since winter"))
    assert ids(memory.prefetch("is my choir in room 693?")) == ["b"]


def test_filters_and_projects_hold(remembering):
    memory = remembering(fact("theirs", "physician", project="other"), message("m1", "my doctor"))
    assert "theirs" not in ids(memory.search("medic", project=""))
    assert ids(memory.search("medic", project="other")) == ["theirs"]
    assert ids(memory.search("medic", kind="message")) == ["m1"]


def test_an_item_that_waits_for_its_vector_keeps_its_place(remembering):
    memory = remembering(fact("old", "Boiler serviced"))
    memory.add("new", "Boiler serviced in spring")
    assert ids(memory.search("boiler serviced spring"))[:2] == ["new", "old"]


def test_recall_answers_without_an_embedder_that_fails_or_hangs(remembering, monkeypatch, capsys):
    fault, released = [], threading.Event()

    def embed(texts):
        return fault[0]() if fault else Model()(texts)

    memory = remembering(embed=embed)
    fault[:] = [lambda: 1 / 0]
    assert ids(memory.search("backups")) == ["f4"]
    assert "without vectors. The embedder" in capsys.readouterr().err
    fault[:] = [released.wait]
    monkeypatch.setattr(injection, "DEADLINE", 0.01)
    assert ids(memory.prefetch("when do backups start?")) == ["f4"]
    assert "did not answer within 0.01 s" in capsys.readouterr().err
    memory.add("later", "The hanging call holds no lock")
    released.set()


def test_the_embedder_is_spared_when_it_cannot_help(db):
    with Memory(db, embed=(model := Model())) as memory:
        memory.import_records(FACTS)
        memory.search("backups")
        assert model.shown == []
        fill(memory)
        memory.prefetch("thanks!")
        assert len(model.shown) == len(FACTS)


def test_a_wrong_setting_does_not_block_a_prompt(memory, cli):
    memory.import_records(FACTS)
    done = cli("prefetch", "when do backups start?", env={"AGY_MEMORY_EMBED": "yes"})
    assert "nightly" in done.stdout and "Use builtin" in done.stderr
    with pytest.raises(UsageError, match="expected a function"):
        Memory(embed="builtin")


def test_explain_shows_the_meaning(memory, cli, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_EMBED", "builtin")
    memory.import_records(FACTS)
    fill(memory)
    assert " meaning" in cli("search", "backups", "--explain").stdout


def test_builtin_changes_no_right_answer_of_a_prompt_set(memory, monkeypatch):
    corpus = json.loads((ROOT / "tests/data/prompts-homelab.json").read_bytes())
    memory.import_records(corpus["records"])
    corpus["queries"] = [case for case in corpus["queries"] if case["kind"] in ("exact", "unknown", "silent", "link")]
    without = [set(ids(memory.prefetch(case["query"], peek=True))) for case in corpus["queries"]]
    monkeypatch.setenv("AGY_MEMORY_EMBED", "builtin")
    fill(memory)
    for case, before in zip(corpus["queries"], without, strict=True):
        after = set(ids(memory.prefetch(case["query"], peek=True)))
        assert before & set(case["expect"]) <= after, case
        assert after == before or (case["expect"] and (after - before).isdisjoint(case.get("forbid", ()))), case


def test_nothing_of_it_is_imported_with_vectors_off(memory):
    memory.import_records(FACTS)
    command = [sys.executable, "-X", "importtime", ROOT / "agy_memory.py", "prefetch", "when do backups start?"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "nightly" in done.stdout and "recall.pipeline" in done.stderr
    assert not any(name in done.stderr for name in ("similarity", "embedding", "vectors", "quantized"))
