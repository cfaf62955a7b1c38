import asyncio
import inspect

import pytest

from _agy_memory import clock
from _agy_memory.errors import UsageError
from _agy_memory.store import cache
from agy_memory import Memory

REQUEST = {"prompt": "Capital of Norway?", "model": "m", "system": "Be brief.", "temperature": 0}


def figures(memory):
    with memory._store.reading() as store:
        return cache.figures(store)


def test_a_reply_is_found_by_exactly_its_request_in_any_process(memory, db):
    assert memory.cache_get(**REQUEST) is None
    memory.cache_put(reply="Oslo", **REQUEST)
    with Memory(db) as other:
        assert other.cache_get(**REQUEST | {"temperature": 0.0}) == "Oslo"
    for change in ({"prompt": "Capital of norway?"}, {"model": "n"}, {"system": ""}, {"temperature": 0.7}):
        assert memory.cache_get(**REQUEST | change) is None
    assert figures(memory) == {"entries": 1, "hits": 1, "misses": 5, "hit_rate": 0.167}


@pytest.mark.parametrize("reply", ["", 0, False, [], {"a": [1.5, None]}, "\0\ud800ü"], ids=range(6))
def test_any_json_comes_back_as_it_was(memory, reply):
    memory.cache_put([{"role": "user", "content": "Hi"}], reply)
    assert repr(memory.cache_get([{"content": "Hi", "role": "user"}])) == repr(reply)


def test_a_reply_lasts_a_day_unless_told_otherwise(memory, monkeypatch):
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now)
    memory.cache_put("day", "a")
    memory.cache_put("minute", "b", ttl=60)
    now += clock.DAY - 1
    assert (memory.cache_get("day"), memory.cache_get("minute")) == ("a", None)
    with memory._store.writing() as store:
        assert cache.prune(store, now) == 1
    now += 1
    assert memory.cache_get("day") is None


@pytest.mark.parametrize(
    "wrong",
    [
        {"reply": None},
        {"reply": (1,)},
        {"reply": {1: 2}},
        {"prompt": b"x"},
        {"ttl": -1},
        {"temperature": "0"},
        {"model": 1},
    ],
)
def test_a_wrong_argument_is_named(memory, wrong):
    with pytest.raises(UsageError, match=f"^{next(iter(wrong))}: "):
        memory.cache_put(**{"prompt": "p", "reply": "r"} | wrong)


def test_the_decorator_tells_functions_and_arguments_apart(memory):
    calls = []

    @memory.cached(model="m")
    def ask(prompt, temperature=0):
        calls.append(prompt)
        return f"{prompt} at {temperature}"

    @memory.cached(model="m")
    def shout(prompt, temperature=0):
        return prompt.upper()

    assert [ask("a"), ask(prompt="a", temperature=0), ask("a", 1), shout("a")] == ["a at 0", "a at 0", "a at 1", "A"]
    assert (calls, ask.__name__) == (["a", "a"], "ask")


def test_the_decorator_takes_async_functions_and_caches_no_failure(memory):
    outcomes = [OSError("down"), "Oslo"]

    @memory.cached()
    async def ask(prompt):
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    assert inspect.iscoroutinefunction(ask)
    with pytest.raises(OSError, match="down"):
        asyncio.run(ask("a"))
    assert [asyncio.run(ask("a")), asyncio.run(ask("a"))] == ["Oslo", "Oslo"]


def test_a_reply_that_cannot_be_cached_still_reaches_the_caller(memory, capsys):
    assert memory.cached()(lambda prompt: {prompt})("a") == {"a"}
    assert "was not cached" in capsys.readouterr().err


def test_a_hit_does_not_need_the_write_lock(memory, db):
    memory.cache_put("p", "r")
    with Memory(db) as other, other._store.writing():
        assert memory.cache_get("p") == "r"


def test_forget_empties_the_cache(memory):
    memory.add("pin", "The PIN is 4711")
    memory.cache_put("PIN?", "4711")
    memory.forget("pin")
    assert memory.cache_get("PIN?") is None
