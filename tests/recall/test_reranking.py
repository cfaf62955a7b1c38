"""A reranker reorders `search`, and can neither stop it nor beat an identifier. The server is a stand-in."""

import json
import threading

import pytest

from _agy_memory.recall import pipeline
from agy_memory import AgyMemoryError, Memory
from tests.support import fact, ids, mcp_call, message

pytest_plugins = ["tests.stand_ins"]

ASKED = "Which disk holds the backup?"


@pytest.fixture(autouse=True)
def stored(memory):
    memory.add("first", "The backup of the red disk is checked")
    memory.add("second", "The backup of the blue disk is checked each week")
    assert ids(memory.search(ASKED)) == ["first", "second"]


def likes(word):
    return lambda query, texts: [float(word in text) for text in texts]


def serving(word):
    def answer(handler):
        body = handler.server.requests[-1].body
        scores = enumerate(likes(word)(body["query"], body["documents"]))
        results = [{"index": index, "relevance_score": score} for index, score in scores]
        return 200, {"results": sorted(results, key=lambda result: -result["relevance_score"])}

    return answer


@pytest.fixture
def server(new_server, monkeypatch):
    started = new_server()
    started.says(serving("blue"))
    monkeypatch.setenv("AGY_MEMORY_RERANK", f"{started.url}/v1/rerank")
    return started


@pytest.mark.parametrize("scale", [lambda score: score, lambda score: score / 1_000 - 11])
def test_its_order_is_one_more_signal_whatever_its_scale(db, scale):
    with Memory(db, rerank=lambda query, texts: map(scale, likes("blue")(query, texts))) as memory:
        hits = memory.search(ASKED)
        assert ids(hits) == ["second", "first"] and {"words", "reranker"} <= hits[0].signals.keys()
        assert ids(memory.search(ASKED, 1)) == ["second"]
        assert not any("reranker" in hit.signals for hit in memory.prefetch(ASKED).hits)


def test_it_is_shown_the_best_fifty_without_secrets(db):
    shown = []
    with Memory(db, rerank=lambda query, texts: shown.extend([query, *texts]) or [0] * len(texts)) as memory:
        memory.import_records(fact(f"f{n}", f"Backup {n} is on a disk") for n in range(70))
        memory.add("login", "The backup disk holds password: huntermouse")
        assert len(memory.search(f"{ASKED} password: hunterhorse", 60)) == 60
    assert len(shown) == 51 and "holds password" in "".join(shown[1:]) and "hunter" not in "".join(shown)


def test_it_outranks_no_identifier_and_lifts_no_former_value(db):
    words = " ".join(f"{letter}zork{letter}" for letter in "abcdefghijklmnopqrstuvwx")
    with Memory(db, rerank=likes("zork")) as memory:
        memory.import_records([message("exact", "It is at 10.0.0.7"), fact("wordy", words)])
        assert ids(memory.search(f"{words} 10.0.0.7"))[:2] == ["exact", "wordy"]
        memory.import_records([message("old", "zork: the printer is at 10.1.1.1", session="s2")])
        for address in ("10.1.1.1", "10.1.1.2"):
            memory.add("printer", f"The printer is at {address}")
        assert ids(memory.search("Where is the printer?")) == ["printer", "old"]


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda query, texts: 1 / 0, "ZeroDivisionError"),
        (lambda query, texts: [1], "1 scores for 2 texts"),
        (lambda query, texts: [float("nan"), 1], "finite number"),
        (lambda query, texts: None, "TypeError"),
    ],
)
def test_a_faulty_one_is_reported_and_left_out(db, capsys, function, cause):
    with Memory(db, rerank=function) as memory:
        assert ids(memory.search(ASKED)) == ["first", "second"]
    assert cause in capsys.readouterr().err


def test_a_late_one_is_not_waited_for(db, capsys, monkeypatch):
    monkeypatch.setattr(pipeline, "SEARCH_DEADLINE", 0.01)
    released = threading.Event()
    with Memory(db, rerank=lambda query, texts: released.wait()) as memory:
        assert ids(memory.search(ASKED)) == ["first", "second"]
    released.set()
    assert "did not answer within" in capsys.readouterr().err
    with pytest.raises(AgyMemoryError, match="expected a function"):
        Memory(db, rerank="http://127.0.0.1")


def test_a_server_serves_the_command_and_mcp(server, cli, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_RERANK_MODEL", "small")
    monkeypatch.setenv("AGY_MEMORY_RERANK_KEY", "dummy")
    assert [hit["id"] for hit in json.loads(cli("search", ASKED, "--json").stdout)] == ["second", "first"]
    assert [each["id"] for each in json.loads(mcp_call("search_memory", query=ASKED)[0])["facts"]] == [
        "second",
        "first",
    ]
    sent = server.requests[0]
    assert (sent.path, sent.headers["Authorization"]) == ("/v1/rerank", "Bearer dummy")
    assert (sent.body["model"], sent.body["query"], sent.body["top_n"]) == ("small", ASKED, 2)
    assert f"go to {server.url}/v1/rerank" in cli("doctor").stdout


@pytest.mark.parametrize("answer", [(500, {}), (200, {"results": []}), (200, []), None])
def test_a_failing_server_costs_only_its_signal(server, cli, answer):
    server.says(answer)
    done = cli("search", ASKED, "--json")
    assert len(json.loads(done.stdout)) == 2 and "without the reranker" in done.stderr
    assert "reranker" in cli("doctor", code=1).stdout


def test_a_bare_address_gets_its_path_and_a_pause_stops_the_calls(server, memory, monkeypatch, capsys):
    monkeypatch.setenv("AGY_MEMORY_RERANK", f"{server.url}/")
    assert ids(memory.search(ASKED))[0] == "second"
    memory.pause()
    assert ids(memory.search(ASKED))[0] == "first"
    assert [request.path for request in server.requests] == ["/rerank"]
    memory.resume()
    monkeypatch.setenv("AGY_MEMORY_RERANK", "llama")
    assert ids(memory.search(ASKED))[0] == "first" and "Use an address" in capsys.readouterr().err
