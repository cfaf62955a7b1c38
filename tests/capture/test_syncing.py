"""Machines that share a folder end alike."""

import gzip
import json
import random
import shutil
import threading

import pytest

from _agy_memory.capture import background, syncing
from _agy_memory.errors import AgyMemoryError
from agy_memory import Memory
from tests.stand_ins import noting, queue_turn
from tests.support import conversation, fact

pytest_plugins = ["tests.stand_ins"]


@pytest.fixture
def box(home):
    (home / "box").mkdir()
    return home / "box"


@pytest.fixture
def pair(home, box):
    with Memory(home / "a.db") as one, Memory(home / "b.db") as other:
        yield one, other, lambda: [each.sync(box) for each in (one, other, one)]


def content(memory):
    records = list(memory.export_records())
    items = {it["id"]: (it["text"], it.get("pinned")) for it in records if "text" in it}
    return items, {(it["source"], it["target"]) for it in records if it["kind"] == "link"}


def held_in(folder):
    return b"".join(gzip.decompress(path.read_bytes()) for path in folder.rglob("*.gz")).decode()


@pytest.mark.parametrize("seed", range(12))
def test_three_machines_end_alike_whenever_and_however_their_files_arrive(home, seed):
    chance, keys, ends = random.Random(seed), ["nas", "gate", "printer", "router"], ["rack", "shed", "attic"]
    machines = [(Memory(home / f"{n}.db"), home / f"box{n}") for n in range(3)]
    latest, forgotten, turns = {}, [], []

    def carry(source, target, is_sound):
        [own] = (path for path in source.iterdir() if path.stem == mine[source])
        for file in own.iterdir():
            if is_sound or chance.random() < 0.6:
                (target / own.name).mkdir(exist_ok=True)
                data = file.read_bytes()
                (target / own.name / file.name).write_bytes(
                    data if is_sound or chance.random() < 0.7 else data[: chance.randrange(len(data))]
                )

    mine = {}
    for memory, box in machines:
        box.mkdir()
        memory.import_records([fact(end, f"The {end}", at="2026-01-01") for end in ends])
        mine[box] = memory.sync(box)["machines"][0]["id"]
    for step in range(60):
        (memory, box), key, act = chance.choice(machines), chance.choice(keys), chance.random()
        if act < 0.25:
            latest[key] = memory.add(key, f"value{step}x")["text"]
        elif act < 0.35 and key in content(memory)[0]:
            forgotten.append(memory.show(key)["text"])
            memory.forget(key)
            latest.pop(key, None)
        elif act < 0.45:
            turns += memory.sync_turn(f"Dust shelf {step}", "Dusted.", session=box.name)["messages"]
        elif act < 0.6:
            chance.choice([memory.link, memory.unlink])(*chance.sample(ends, 2), "near")
        elif act < 0.8:
            memory.sync()
        else:
            carry(box, chance.choice([other for _, other in machines if other != box]), is_sound=False)
    for _ in range(3):
        for memory, box in machines:
            memory.sync()
            [carry(box, other, is_sound=True) for _, other in machines if other != box]
    first, *others = (content(memory) for memory, _ in machines)
    assert others == [first, first] and set(turns) <= first[0].keys()
    assert {key: first[0][key][0] for key in keys if key in first[0]} == latest
    assert [value for value in forgotten if any(value in held_in(box) for _, box in machines)] == []
    assert [(done["sent"], done["received"]) for done in (memory.sync() for memory, _ in machines)] == [(0, 0)] * 3


def test_what_is_pruned_or_merged_goes_everywhere(pair, monkeypatch):
    one, other, both = pair
    one.import_records([*conversation("old", 400, ("Dust the shelf", "Dusted."), ("And the rack", "Done."))])
    one.import_records([fact(key, "The NAS is at 10.0.0.5") for key in ("nas.ip", "infra.nas.ip")])
    one.link("infra.nas.ip", "rack", "stands_in")
    both()
    monkeypatch.setenv("AGY_MEMORY_MAX_ITEMS", "4")
    assert one.optimize()["steps"]["sync"]["sent"]
    both()
    assert content(other) == content(one) and len(content(one)[0]) == 4 and len(content(one)[1]) == 1


def test_a_digest_travels_and_a_forgotten_conversation_leaves_the_folder(pair, box, model):
    one, other, both = pair
    both()
    model.says(noting(summary="Zyxqua delivers.", open=["Pay them."]))
    queue_turn(one, "Bouquets go out with Zyxqua")
    one.digest()
    both()
    assert (other.digest(limit=9)["calls"], other.sessions()[0]["open"]) == (0, ["Pay them."])
    one.forget(session="s1")
    assert "Zyxqua" not in held_in(box)
    both()
    assert other.sessions() == []


def test_each_machine_keeps_what_is_true_of_itself(pair):
    one, other, both = pair
    for memory, place in ((one, "/opt/android"), (other, "/srv/sdk")):
        memory.sync_turn(f"Remember that on this machine the Android SDK is in {place}", session=place)
        memory.add("sdk.disk", f"This laptop keeps the emulator images in {place}/images")
    both()
    for memory, own, foreign in ((one, "/opt/android", "/srv/sdk"), (other, "/srv/sdk", "/opt/android")):
        lines = memory.prefetch("Where is the Android SDK, and where are the emulator images?").text.splitlines()
        assert {"another machine" in line for line in lines if own in line} == {False}
        assert all("another machine" in line for line in lines if foreign in line)
        assert own in memory.show("sdk.disk")["text"] and len(memory.list()) == 4


def test_a_copied_database_is_another_machine_and_lost_files_are_written_again(pair, home, box):
    one, other, both = pair
    one.add("nas", "The NAS is at 10.0.0.5")
    one.sync(box)
    shutil.rmtree(next(box.iterdir()))
    both()
    assert content(other) == content(one) != ({}, set())
    (home / "elsewhere").mkdir()
    with Memory(shutil.copy(one.backup(), home / "elsewhere/a.db")) as copy:
        assert len(copy.sync()["machines"]) == 3


def test_a_salvaged_database_is_the_same_machine_and_goes_on_syncing(pair, home, box):
    one, other, both = pair
    one.add("sdk.disk", "This laptop keeps the emulator images in /opt/images")
    one.add("gate", "The gate's code word is Zyxqua")
    both()
    one.add("nas", "The NAS is at 10.0.0.5")
    one.close()
    (home / "a.db").write_bytes(bytes(4096) + (home / "a.db").read_bytes()[4096:])
    one.doctor(fix=True)
    handed = one.prefetch("Where are the emulator images?").text
    assert "/opt/images" in handed and "another machine" not in handed
    one.forget("gate")
    assert len(one.sync()["machines"]) == 2 and "Zyxqua" not in held_in(box)
    other.sync()
    assert set(content(other)[0]) == {"sdk.disk", "nas"}


def test_it_runs_when_a_conversation_ends_and_status_tells_of_it(memory, cli, box):
    assert "not encrypted" in cli("sync", str(box)).stdout
    for event in ("UserPromptSubmit", "SessionEnd"):
        cli("hook", "claude", event, stdin=json.dumps({"session_id": "s", "prompt": "Dust the Zyxqua shelf"}))
    background.await_lock(memory._store).close()
    assert "Zyxqua" in held_in(box) and "last seen" in cli("status").stdout
    shutil.rmtree(box)
    assert "is missing" in memory.optimize()["failed"]["sync"] and "is missing" in cli("status").stdout
    cli("sync", "--stop")
    assert memory.optimize()["failed"] == {}


def test_a_wrong_folder_is_refused(memory, home):
    for folder, cause in ((None, "Name the folder"), (home / "absent", "no folder"), (home, "database lies in")):
        with pytest.raises(AgyMemoryError, match=cause):
            memory.sync(folder)


def test_a_stop_is_not_undone_by_a_run_that_is_under_way(memory, box, monkeypatch):
    def write_slowly(*arguments):
        if not stop.ident:
            stop.start()
            stop.join(0.3)
        write(*arguments)

    write, stop = syncing._write, threading.Thread(target=lambda: memory.sync(stop=True))
    monkeypatch.setattr(syncing, "_write", write_slowly)
    memory.add("nas", "The NAS is called Tank")
    memory.sync(box)
    stop.join()
    with pytest.raises(AgyMemoryError, match="Name the folder"):
        memory.sync()
