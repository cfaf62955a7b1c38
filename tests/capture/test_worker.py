import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from _agy_memory import clock
from _agy_memory.capture import background, digest, notes, spool, turn, worker
from _agy_memory.capture.turn import Turn
from _agy_memory.llm import chat, providers
from _agy_memory.store import queue
from agy_memory import Memory
from tests.stand_ins import NOTHING, eventually, noting, queue_turn
from tests.support import ROOT, fact

pytest_plugins = ["tests.stand_ins"]

SAID = "Turns out that fans get loud without dusting"
LESSON = noting({"kind": "fix", "id": "fans", "text": "Dust the fans, or NONE stay quiet.", "quote": "fans get loud"})
KILLED_AT = """
import os, sys
from _agy_memory.capture import notes, worker
from _agy_memory.llm import chat
from _agy_memory.store import cache, queue
from _agy_memory.store.database import Store
from _agy_memory.store.opening import File

def dying(function):
    return lambda *args: (function(*args), os.kill(os.getpid(), 9))

module, name = sys.argv[2].split(".")
setattr(globals()[module], name, dying(getattr(globals()[module], name)))
worker.drain(File(sys.argv[1]))
"""


@pytest.fixture
def later(monkeypatch):
    """Moves the clock on by so many seconds."""
    real, offsets = clock.now, []
    monkeypatch.setattr(clock, "now", lambda: real() + sum(offsets))
    return offsets.append


def drain(memory, hasten=False):
    changes = memory.digest()["changes"] if hasten else worker.drain(memory._store)
    return {"changes": changes, **figures(memory)["queue"]}


def figures(memory):
    return memory.status()


def finish_deferred(memory):
    """Waits for the detached worker."""
    eventually(lambda: not spool.waiting(memory.path) and not figures(memory)["queue"]["waiting"])
    background.await_lock(memory._store).close()


def one_lesson_a_turn(handler):
    turns = handler.server.shown()["turns"]
    return noting(*(dict.fromkeys(("id", "text", "quote"), t["user"]) for t in turns))


def test_each_conversation_takes_one_call(memory, model):
    for n in range(11):
        queue_turn(memory, f"prune shelf {n}", session="other" if n == 1 else "s1")
    report = drain(memory)
    calls = [[turn["user"][12:] for turn in model.shown(n)["turns"]] for n in range(len(model.requests))]
    assert calls == [[*"023456789", "10"], ["1"]]
    assert report == {"changes": [], "waiting": 0, "conversations": 0, "set_aside": 0, "last_error": ""}


def test_a_long_conversation_is_read_in_parts_each_with_the_digest_so_far(memory, model):
    model.says(lambda _: noting(summary=f"Part {len(model.requests)} of the shelves."))
    for n in range(20):
        queue_turn(memory, f"shelf {n} " * 100, "It is dusted. " * 100)
    drain(memory)
    queue_turn(memory, "one more shelf")
    drain(memory)
    parts = [model.shown(n) for n in range(len(model.requests))]
    assert sum(len(part["turns"]) for part in parts) == 21 and len(parts[-1]["turns"]) == 1
    assert [part["earlier"]["summary"] for part in parts[1:]] == [
        f"Part {n} of the shelves." for n in range(1, len(parts))
    ]
    assert max(len(json.dumps(part)) for part in parts) < digest.ROOM_OF_OLLAMA + 1_000


@pytest.mark.parametrize("said", [("thanks", "You are welcome."), ("commit and push", "Pushed as 3f2a1bc.")])
def test_courtesy_and_errands_cost_no_call(memory, model, said):
    queue_turn(memory, *said)
    assert (drain(memory)["waiting"], model.requests) == (0, [])


def test_a_gateways_conversation_is_digested_once_it_has_gone_idle(memory, model, monkeypatch):
    monkeypatch.setattr(turn, "GATEWAY_IDLE", 3.0)
    model.says(LESSON)
    memory.sync_turn(SAID, "Good to know.", session="chat")
    memory.sync_turn("And the filters clog", "They do.", session="chat")
    assert model.requests == []
    finish_deferred(memory)
    assert (len(model.requests), memory.show("fans")["source"]) == (1, "model")


def test_an_empty_queue_creates_no_file(memory, db, model):
    assert drain(memory)["waiting"] == 0
    assert not db.parent.exists()


def test_each_turn_goes_to_its_own_provider(memory, model, monkeypatch):
    queue_turn(memory, "for the local model")
    monkeypatch.setenv("AGY_MEMORY_LLM", "anthropic:big")
    queue_turn(memory, "for the cloud")
    monkeypatch.setenv("AGY_MEMORY_LLM", "none")
    assert (drain(memory)["waiting"], model.requests) == (2, [])
    monkeypatch.setenv("AGY_MEMORY_LLM", "openai:third")
    drain(memory)
    sent = [(model.requests[n].path, [turn["user"] for turn in model.shown(n)["turns"]]) for n in range(2)]
    assert sent == [("/api/chat", ["for the local model"]), ("/v1/messages", ["for the cloud"])]


def test_the_second_provider_gets_only_what_the_first_fails_at(memory, model, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_LLM", "ollama:small,anthropic:big")
    model.says(NOTHING, {"notes": "none"}, LESSON)
    queue_turn(memory, "dust the shelves")
    queue_turn(memory, SAID, session="s2")
    assert [change["id"] for change in drain(memory)["changes"]] == ["fans"]
    assert [request.body["model"] for request in model.requests] == ["small", "small", "big"]


@pytest.mark.parametrize(
    ("failure", "error"),
    [
        ((500, {"error": "out of memory"}, {"Retry-After": "0"}), "out of memory"),
        ((429, {"error": "slow down"}, {"Retry-After": "0"}), "slow down"),
        (None, "broke off"),
        ("", "is empty"),
        ("NONE", "no whole JSON"),
        (json.dumps(LESSON)[:-20], "no whole JSON"),
        (noting({"id": "first", "text": "It is fine"}, {"id": "second", "text": 5}), "rejected"),
        (noting({"kind": "message", "id": "forged", "text": "I said so"}), "rejected"),
        ({"notes": json.loads("[" * 99 + "]" * 99)}, "rejected"),
    ],
    ids=range(9),
)
def test_a_failure_is_visible_changes_nothing_and_is_retried(memory, model, later, failure, error):
    model.says(failure, f"Loading model…\n{json.dumps(LESSON)}")
    queue_turn(memory, SAID)
    assert error in drain(memory)["last_error"]
    assert (figures(memory)["queue"]["waiting"], memory.list()) == (1, [])
    later(301)
    assert drain(memory)["waiting"] == 0
    assert memory.show("fans")["text"] == "Dust the fans, or NONE stay quiet."


def test_a_model_that_hangs_is_left_alone_for_a_while(memory, model, monkeypatch):
    over = threading.Event()
    model.says(lambda _: over.wait(60) and None)
    queue_turn(memory, "one shelf")
    queue_turn(memory, "two shelves", session="s2")
    with monkeypatch.context() as patch:
        patch.setattr(chat, "TIMEOUT", 0.2)
        report = drain(memory)
    assert (report["waiting"], figures(memory)["model"]["calls_today"]) == (2, 1)
    assert "did not answer" in report["last_error"]
    eventually(lambda: model.requests)
    over.set()
    model.says(NOTHING)
    assert drain(memory, hasten=True)["waiting"] == 0


def test_a_turn_that_always_fails_backs_off_and_is_set_aside_alone(memory, model, later):
    model.says(lambda _: "?" if "poison" in str(model.shown()) else NOTHING)
    queue_turn(memory, "poison")
    drain(memory)
    for pause in queue.BACKOFF:
        calls = len(model.requests)
        later(pause - 30)
        drain(memory)
        assert len(model.requests) == calls
        later(30)
        queue_turn(memory, f"fresh {pause}", session=f"s{pause}")
        drain(memory)
        assert [model.shown(n)["turns"][0]["user"] for n in (calls, calls + 1)] == [f"fresh {pause}", "poison"]
    report = drain(memory, hasten=True)
    assert (report["waiting"], report["set_aside"]) == (0, 1)
    assert any("one more try" in check["message"] for check in memory.doctor() if check["state"] == "fixable")
    model.says(NOTHING)
    with memory._store.writing() as store:
        assert queue.retry_set_aside(store) == 1
    assert drain(memory)["waiting"] == 0


def test_an_outage_counts_neither_against_a_turn_nor_against_the_cap(memory, model):
    model.says((503, {"error": "loading"}))
    for n in range(3):
        queue_turn(memory, "the shelves wait", session=f"s{n}")
    for _ in range(8):
        report = drain(memory, hasten=True)
    assert (report["waiting"], len(model.requests), figures(memory)["model"]["calls_today"]) == (3, 8, 0)


def test_the_daily_cap_holds_turns_until_tomorrow(memory, model, later, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_LLM_CALLS", "2")
    later(clock.DAY - clock.now() % clock.DAY + 60)
    for n in range(3):
        queue_turn(memory, f"shelf {n}", session=f"s{n}")
    assert "raise AGY_MEMORY_LLM_CALLS" in drain(memory)["last_error"]
    assert (drain(memory, hasten=True)["waiting"], len(model.requests)) == (1, 2)
    assert figures(memory)["model"].items() >= {"providers": "ollama:small", "calls_today": 2, "daily_cap": 2}.items()
    later(clock.DAY)
    assert drain(memory)["waiting"] == 0


def test_a_bug_undoes_the_batch_and_is_written_down(memory, model, monkeypatch):
    model.says(LESSON | {"links": [{"source": "fans", "relation": "in", "target": "nas"}]})
    monkeypatch.setattr(notes, "_link", lambda *_: 1 / 0)
    queue_turn(memory, SAID)
    report = drain(memory)
    assert (report["waiting"], memory.list()) == (1, [])
    assert "ZeroDivisionError" in report["last_error"]


def test_the_prompt_is_bounded_and_holds_related_knowledge_without_secrets(memory, model):
    memory.import_records(fact(f"host.{n}", f"Host number {n} is backed up nightly. " * 3) for n in range(2_000))
    memory.add("jellyfin", "Jellyfin is at https://me:hunter2hunter2@media.example.org")
    memory.add("jellyfin.other", "Jellyfin belongs to a customer", project="elsewhere")
    memory.add("tea", "Ann drinks green tea")
    queue_turn(memory, f"Jellyfin is down {'host 日本 ' * 16_000} any idea?", "nightly " * 25_000)
    assert drain(memory)["waiting"] == 0
    sent = json.dumps(model.requests[0].body["messages"], ensure_ascii=False)
    assert len(sent.encode()) < 18_000
    assert all(part in sent for part in ("Jellyfin is down", "any idea?", "media.example.org"))
    assert not any(part in sent for part in ("hunter2", "customer", "green tea"))


def test_what_is_forgotten_during_a_call_does_not_come_back(memory, db, model):
    memory.add("fans.vendor", "The fans are from Zyxqua")

    def forget_meanwhile(_):
        with Memory(db) as other:
            other.forget("fans.vendor")
        return noting({"id": "cooling", "text": "Zyxqua made the fans", "quote": "fans get loud"})

    model.says(forget_meanwhile, NOTHING)
    queue_turn(memory, SAID)
    assert drain(memory)["waiting"] == 0
    assert "Zyxqua" in str(model.shown(0)) and "Zyxqua" not in str(model.shown(1))
    assert not any(b"zyxqua" in path.read_bytes().lower() for path in db.parent.glob("memory.db*") if path.is_file())


def test_a_forgotten_fact_takes_its_turn_out_of_the_queue(memory, model):
    ((learned, _),) = queue_turn(memory, "Remember that my bike lock code is 4711").learned
    queue_turn(memory, SAID)
    memory.forget(learned.id)
    assert drain(memory)["waiting"] == 0
    assert "bike lock" not in str(model.shown())


def test_a_reply_for_a_file_that_was_restored_meanwhile_is_dropped(memory, db, home, model):
    with Memory(home / "older.db") as older:
        queue_turn(older, "something else in the same rows")

    def restore_meanwhile(_):
        with Memory(db) as live, Memory(home / "older.db") as older:
            for store in (live._store, older._store):
                with store.reading():
                    pass
            older._store.connection.backup(live._store.connection)
        return LESSON

    model.says(restore_meanwhile, NOTHING)
    queue_turn(memory, SAID)
    assert (drain(memory)["waiting"], memory.list()) == (0, [])
    assert model.shown()["turns"][0]["user"] == "something else in the same rows"


@pytest.mark.parametrize(
    ("step", "calls"),
    [
        ("queue.entries", 1),
        ("chat.complete", 2),
        ("cache.put", 2),
        ("queue.finish", 1),
        ("notes.apply", 1),
        ("worker._digest_one", 1),
    ],
)
def test_a_worker_killed_after_any_step_loses_and_repeats_nothing(memory, db, model, step, calls):
    model.says(LESSON)
    queue_turn(memory, SAID)
    assert subprocess.run([sys.executable, "-c", KILLED_AT, db, step], cwd=ROOT).returncode == -9
    report = drain(memory)
    assert report["waiting"] == 0
    assert (memory.show("fans", history=True)["revisions"], len(model.requests)) == ([], calls)


def test_sixteen_calls_at_once_share_one_worker(memory, model, cli):
    all_returned, busy = threading.Event(), threading.Lock()

    def alone(handler):
        if busy.acquire(blocking=False):
            all_returned.wait(240)
            busy.release()
            return one_lesson_a_turn(handler)
        return None

    model.says(alone)
    said = [f"lesson_{n:02}" for n in range(16)]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda text: cli("sync-turn", "--user", text, "--assistant", "ok", "--session", "s"), said))
    all_returned.set()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: cli("digest"), range(4)))
    finish_deferred(memory)
    assert sorted(turn["user"] for n in range(len(model.requests)) for turn in model.shown(n)["turns"]) == said
    assert sorted(record["id"] for record in memory.list()) == said


@pytest.mark.parametrize("is_spooled", [False, True])
def test_a_turn_that_arrives_as_the_worker_ends_is_not_left(memory, db, model, monkeypatch, is_spooled):
    late = ["just in time"]
    queue_turn(memory, "first shelf")

    def arrive():
        for text in late:
            if is_spooled:
                spool.put(
                    str(db), Turn(text, providers=providers.for_new_turn("", "ollama:small"), source="transcript")
                )
            else:
                queue_turn(memory, text)
            background.start(memory._store)
        late.clear()

    monkeypatch.setattr(worker, "configured", arrive)  # the embedder is asked for last
    with background.lock(memory._store) as lock:
        descriptor = os.dup(lock.fileno())
    worker.main(background.WORKER, str(db), str(descriptor), "0")
    assert [model.shown(n)["turns"][0]["user"] for n in range(2)] == ["first shelf", "just in time"]


@pytest.mark.parametrize("form", ["package", "single file"])
def test_the_worker_starts_from_any_form_and_imports_nothing_from_the_working_folder(
    memory, model, home, program, form
):
    place = home / "a folder"
    if form == "package":
        shutil.copytree(ROOT / "_agy_memory", place / "_agy_memory")
        command = shutil.copy(ROOT / "agy_memory.py", place)
    else:
        subprocess.run([sys.executable, ROOT / "scripts/build-single-file", command := place], check=True)
    (home / "subprocess.py").write_text("raise SystemExit")
    model.says(LESSON)
    queue_turn(memory, SAID, agent="claude")
    ended = json.dumps({"session_id": "s1"}).encode()
    subprocess.run([sys.executable, command, "hook", "claude", "SessionEnd"], input=ended, check=True)
    finish_deferred(memory)
    assert memory.show("fans")["source"] == "model"


def test_the_worker_fills_vectors_although_the_model_fails(memory, model, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_EMBED", "builtin")
    model.says("?")
    queue_turn(memory, SAID)
    background.start(memory._store)
    background.await_lock(memory._store).close()
    assert memory.status()["vectors"]["embedded"] == 2


def test_doctor_names_what_is_wrong_and_sends_no_text(memory, model, monkeypatch):
    def problems():
        return [it["message"] for it in memory.doctor() if it["check"] == "models" and it["state"] != "ok"]

    model.says((200, {"models": [{"name": "small:latest"}]}))
    assert problems() == []
    monkeypatch.setenv("AGY_MEMORY_LLM", "ollama:large")
    assert problems() == ["ollama:large: Ollama does not have this model. Run `ollama pull large`."]
    monkeypatch.setenv("AGY_MEMORY_LLM", "openai:m,anthropic:m")
    model.says((404, {}), (401, {"error": {"message": "invalid key"}}))
    assert [problem[:11] for problem in problems()] == ["anthropic:m"]
    monkeypatch.setenv("AGY_MEMORY_LLM_CALLS", "many")
    assert "AGY_MEMORY_LLM_CALLS" in problems()[0]
    assert figures(memory)["model"]["daily_cap"] == 0
    assert not any(request.body for request in model.requests)
