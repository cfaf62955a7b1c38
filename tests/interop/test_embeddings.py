"""MiniLM on a real Ollama, through its own protocol and through OpenAI's."""

import json

import pytest

from _agy_memory.errors import Unavailable
from _agy_memory.llm.embedding import configured
from _agy_memory.recall import injection, pipeline
from tests.embedders import fill
from tests.support import ROOT, fact, ids

PARAPHRASE = fact("note.7", "I get dizzy and throw up on ferries and sailing boats")
PROMPT = "do I suffer from seasickness?"


@pytest.fixture(autouse=True)
def server(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{ollama}/v1")
    monkeypatch.setattr(injection, "DEADLINE", 120)  # a busy machine must not decide the test
    monkeypatch.setattr(pipeline, "SEARCH_DEADLINE", 120)


@pytest.fixture
def homelab():
    return json.loads((ROOT / "tests/data/prompts-homelab.json").read_bytes())


@pytest.mark.parametrize("embedder", ["ollama:minilm", "openai:minilm"])
def test_a_paraphrase_is_found_that_is_missed_with_vectors_off(memory, homelab, cli, monkeypatch, embedder):
    memory.import_records([*homelab["records"][::4], PARAPHRASE])
    assert "note.7" not in ids(memory.search(PROMPT)) + ids(memory.prefetch(PROMPT))
    monkeypatch.setenv("AGY_MEMORY_EMBED", embedder)
    cli("optimize")
    covered = memory.status()["vectors"]
    assert covered["embedded"] == covered["items"] > 40
    assert ids(memory.search(PROMPT))[0] == "note.7"
    assert "note.7" in ids(memory.prefetch(PROMPT))


def test_silence_and_exact_answers_stay_as_they_are(memory, homelab, monkeypatch):
    memory.import_records(homelab["records"])
    prompts = [case["query"] for case in homelab["queries"] if case["kind"] in ("silent", "unknown", "exact")]
    without = {prompt: set(ids(memory.prefetch(prompt, peek=True))) for prompt in prompts}
    monkeypatch.setenv("AGY_MEMORY_EMBED", "ollama:minilm")
    fill(memory)
    assert {prompt: set(ids(memory.prefetch(prompt, peek=True))) for prompt in prompts} == without


def test_texts_of_many_tokens_get_their_vectors(monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_EMBED", "ollama:minilm")
    _, vectors = configured().documents(["猫" * 2_000, "🙂 " * 2_000, "한국어 " * 2_000, "plain"])
    assert [len(vector) for vector in vectors] == [384] * 4


def test_a_model_that_is_not_pulled_is_named(memory, monkeypatch):
    memory.import_records([PARAPHRASE])
    monkeypatch.setenv("AGY_MEMORY_EMBED", "ollama:absent")
    with pytest.raises(Unavailable, match=r"404.*absent.*Check the address and the model's name"):
        fill(memory)
