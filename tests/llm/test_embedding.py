from hashlib import sha256
from operator import mul

import pytest

from _agy_memory.errors import ModelError, Unavailable, UsageError
from _agy_memory.llm.embedding import LONGEST, PROBE, configured
from tests.embedders import Model

pytest_plugins = ["tests.stand_ins"]


@pytest.fixture
def embedder(monkeypatch):
    def named(name):
        monkeypatch.setenv("AGY_MEMORY_EMBED", name)
        return configured()

    return named


def test_vectors_are_off_by_default(embedder):
    assert (configured(), embedder("none")) == (None, None)


@pytest.mark.parametrize("name", ["on", "ollama", "openai:", "anthropic:claude", "builtin:x"])
def test_a_wrong_setting_names_the_right_ones(embedder, name):
    with pytest.raises(UsageError, match="builtin, ollama:MODEL, openai:MODEL or none"):
        embedder(name)


def test_builtin_matches_spelling_and_not_meaning(embedder):
    builtin = embedder("builtin")
    _, query = builtin.query("photograph")
    _, (spelt_alike, synonym, empty) = builtin.documents(["the photography", "a picture", "?!"])
    assert sum(map(mul, query, spelt_alike)) > 0.7
    assert abs(sum(map(mul, query, synonym))) < 0.2
    assert not any(empty)


def test_builtin_is_the_same_everywhere_because_files_hold_its_vectors(embedder):
    _, vector = embedder("builtin").query("Müll 东京 backup")
    assert sha256(repr([round(1000 * number) for number in vector]).encode()).hexdigest()[:12] == "bbeb859379b5"


def test_ollama_gets_nomics_prefixes(embedder, model):
    model.says((200, {"embeddings": [[1, 0], [3, 4]]}))
    nomic = embedder("ollama:nomic-embed-text:v1.5")
    assert nomic.documents(["a dog"]) == ([1, 0], [[0.6, 0.8]])
    nomic.query("my pet")
    embedder("ollama:all-minilm").query("my pet")
    assert {request.path for request in model.requests} == {"/api/embed"}
    assert [(request.body["model"], request.body["input"][1]) for request in model.requests] == [
        ("nomic-embed-text:v1.5", "search_document: a dog"),
        ("nomic-embed-text:v1.5", "search_query: my pet"),
        ("all-minilm", "my pet"),
    ]


@pytest.mark.parametrize(
    "entries",
    [
        [{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [2, 0]}],
        [{"index": 1, "embedding": [0, 2]}, {"embedding": [2, 0]}],
        [{"embedding": [2, 0]}, {"embedding": [0, 2]}],
        [{"index": 0, "embedding": [2, 0]}, {"index": 0, "embedding": [0, 2]}],
    ],
)
def test_openai_is_read_by_index_and_else_by_position(embedder, model, monkeypatch, entries):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    model.says((200, {"data": entries}))
    assert embedder("openai:small").query("my pet") == ([1, 0], [0, 1])
    (request,) = model.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/embeddings", "Bearer dummy")
    assert request.body == {"model": "small", "input": [PROBE, "my pet"]}


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ({"embeddings": []}, "0 vectors for 2 texts"),
        ({"embeddings": [[1], [1, 2]]}, "unequal in size"),
        ({"embeddings": [[], []]}, "empty"),
        ({"embeddings": [[1], [float("nan")]]}, "not finite"),
        ({"embeddings": [[1], [None]]}, "TypeError"),
        ({"other": 1}, "KeyError"),
        ([], "TypeError"),
    ],
)
def test_a_malformed_reply_is_refused(embedder, model, reply, complaint):
    model.says((200, reply))
    with pytest.raises(ModelError, match=complaint):
        embedder("ollama:small").query("my pet")


def test_a_missing_model_is_not_asked_twice(embedder, model):
    model.says((404, {"error": "model not found"}))
    with pytest.raises(Unavailable, match="model not found"):
        embedder("ollama:small").query("my pet")
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        (400, {"error": "the input length exceeds the context length"}),
        (500, {"error": {"message": "input (900 tokens) is too large to process"}}),
    ],
)
def test_only_the_text_with_too_many_tokens_is_shortened(embedder, model, refusal):
    def answer(_):
        texts = model.requests[-1].body["input"]
        if any(text.count("猫") > 150 for text in texts):
            return refusal
        return 200, {"embeddings": [[len(text), 1] for text in texts]}

    model.says(answer)
    _, vectors = embedder("ollama:small").documents(["a" * 300, "猫" * 400, "b" * 200])
    assert [round(length / one) for length, one in vectors] == [300, 100, 200]
    model.says(refusal)
    with pytest.raises(ModelError, match=r"context length|too large"):
        embedder("ollama:small").query("my pet")


def test_an_embedder_sees_a_bounded_text_without_secrets():
    embedder = configured(model := Model())
    embedder.documents(["word " * 200_000, "x" * 480 + " https://ann:tr0ub4dor-horse@nas.example"])
    embedder.query("First this. " + "pasted " * 2_000 + "<private>Oslo</private> export API_TOKEN=tr0ub4dor9 why?")
    assert max(map(len, model.shown)) <= LONGEST + 1
    assert model.shown[2].startswith("First this.") and model.shown[2].endswith("why?")
    assert not any(secret in text for text in model.shown for secret in ("tr0u", "Oslo"))
