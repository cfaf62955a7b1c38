import os
import random
import shutil

import pytest

from _agy_memory.hosts import failures
from agy_memory import AgyMemoryError, Memory
from tests import legacy_files
from tests.support import fact, ids, link
from tests.upkeep.support import execute, is_sound, many, stored

pytest_plugins = ["tests.stand_ins"]
PAGE = 4096


def findings(memory, **options):
    return [(result["check"], result["state"]) for result in memory.doctor(**options) if result["state"] != "ok"]


def overwrite(path, page, content=bytes(PAGE)):
    with open(path, "r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(content)


@pytest.fixture
def filled(memory):
    memory.import_records(
        [*many(300), fact("long", "Bäume " * 5_000, details={"a": [1]}), link("host.1", "by", "long")]
    )
    memory.add("host.1", "A later value")
    memory.forget("host.2")
    records = list(memory.export_records())
    memory.close()
    return records


def test_open_permissions_are_closed(db, memory, cli):
    memory.add("a", "One")
    paths = (db, db.parent / "archive", memory.backup())
    for path in paths:
        os.chmod(path, 0o755)
    assert cli("doctor", code=1).stdout.count("open to other users") == 3
    cli("doctor", "--fix")
    assert [os.stat(path).st_mode & 0o777 for path in paths] == [0o600, 0o700, 0o600]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM items WHERE id = 'host.1'",
        "UPDATE items SET text = 'Changed by hand' WHERE id = 'host.1'",
        "DELETE FROM knowledge_data WHERE id > 10",
        "UPDATE knowledge_data SET block = x'ffffffffffffff' WHERE id = 10",
    ],
)
def test_a_wrong_index_is_found_and_repaired(db, memory, damage):
    memory.import_records([*many(5), link("host.1", "by", "host.2")])
    execute(db, damage)
    memory.close()
    assert {state for _, state in findings(memory)} == {"fixable"}
    assert {state for _, state in findings(memory, fix=True)} == {"fixed"}
    assert is_sound(memory) and ids(memory.search("rack 3"))[0] == "host.3"


def test_the_newest_good_backup_is_named_and_optimize_touches_nothing(db, memory, filled):
    good, bad = memory.backup(), memory.backup()
    memory.close()
    for path in (db, bad):
        overwrite(path, 2)
    (message,) = (result["message"] for result in memory.doctor() if result["check"] == "integrity")
    assert f"The newest good backup is {good}" in message
    with pytest.raises(AgyMemoryError, match="is damaged"):
        memory.optimize()
    assert len(os.listdir(db.parent / "archive")) == 2


def test_all_is_salvaged_below_a_lost_inner_page(db, memory, filled):
    with memory._store.reading() as store:
        root = store.value("SELECT rootpage FROM sqlite_master WHERE name = 'items'")
    memory.close()
    overwrite(db, root)
    assert findings(memory, fix=True) == [("integrity", "fixed")]
    assert list(memory.export_records()) == filled and is_sound(memory)
    assert len(list((db.parent / "archive").glob("*.damaged"))) == 1


def test_without_the_first_page_only_links_are_lost_and_a_backup_adds_them(db, memory, filled):
    backup = memory.backup()
    memory.close()
    overwrite(db, 1)
    assert findings(memory, fix=True) == [("integrity", "fixed")]
    assert list(memory.export_records()) == filled[:-1]
    memory.import_path(backup)
    assert list(memory.export_records()) == filled


def test_a_pause_survives_the_loss_of_the_first_page(db, memory, filled):
    memory.pause()
    memory.close()
    overwrite(db, 1)
    memory.doctor(fix=True)
    memory.sync_turn("Remember that my locker number is 218")
    assert memory.status()["paused"] and "locker.number" not in stored(memory)


def test_an_event_of_the_type_project_is_not_salvaged_as_a_pause(db, memory, filled):
    memory.add_event("project", "The shop went live", project="shop")
    memory.close()
    overwrite(db, 1)
    memory.doctor(fix=True)
    assert {record["kind"] for record in memory.export_records()} == {"fact", "event", "forgotten"}


def test_a_conversations_secret_is_still_known_after_a_salvage(db, memory, filled):
    memory.sync_turn("The password is Tr0ub4dor-Zyxqua", "Noted.", session="s")
    memory.close()
    overwrite(db, 1)
    memory.doctor(fix=True)
    memory.sync_turn("Try again", "I tried Tr0ub4dor-Zyxqua once more.", session="s")
    assert "once more" in str(stored(memory)) and "Zyxqua" not in str(stored(memory))


def test_forget_reaches_a_conversation_that_was_given_the_value_before_a_salvage(db, memory, filled):
    memory.add("gate", "The gate code is 7391-XQ")
    assert "7391-XQ" in memory.prefetch("What is the gate code?", session="s").text
    memory.sync_turn("Write to the courier", "Dear courier, please type 7391-XQ when you arrive.", session="s")
    with memory._store.reading() as store:
        root = store.value("SELECT rootpage FROM sqlite_master WHERE name = 'items'")
    memory.close()
    overwrite(db, root)
    memory.doctor(fix=True)
    memory.forget("gate", messages=True)
    assert "7391-XQ" not in str(stored(memory))


def test_commits_that_only_the_wal_holds_are_salvaged(db, memory, filled):
    memory.add("host.3", "Only in the WAL")
    for ending in ("", "-wal"):
        shutil.copy(f"{db}{ending}", f"{db}.copy{ending}")
    overwrite(f"{db}.copy", 1)
    with Memory(f"{db}.copy") as copy:
        assert findings(copy, fix=True) == [("integrity", "fixed")]
        assert stored(copy) == stored(memory)


@pytest.mark.parametrize("seed", range(4))
def test_random_damage_costs_only_what_it_hit(db, memory, filled, seed):
    rng, pages = random.Random(seed), db.stat().st_size // PAGE
    for page in rng.sample(range(2, pages), 3):
        overwrite(db, page, b"\x0d" + rng.randbytes(PAGE - 1))
    os.truncate(db, (pages - 1) * PAGE - 100)
    assert findings(memory, fix=True) == [("integrity", "fixed")]
    texts = {record["id"]: record["text"] for record in filled if "id" in record}
    salvaged = stored(memory)
    assert len(salvaged) > 200 and all(texts[key] == record["text"] for key, record in salvaged.items())
    assert is_sound(memory)


def test_a_file_without_any_item_is_left_as_it_is(db, memory):
    db.parent.mkdir()
    db.write_text(text := "My diary, named by mistake. " * 1_000)
    db.chmod(0o600)
    assert findings(memory, fix=True) == [("integrity", "problem")]
    assert db.read_text() == text


def test_a_stray_legacy_file_is_named_and_left(home, memory):
    (stray := home / "~/.gemini/memory.db").parent.mkdir(parents=True)
    legacy_files.create(stray)
    assert findings(memory, fix=True) == [("stray file", "problem")]
    assert str(stray) in memory.doctor()[-1]["message"] and stray.exists()


def test_providers_that_do_not_answer_are_named(memory, model, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_EMBED", "ollama:minilm")
    model.says((500, {"error": "out of memory"}))
    assert findings(memory) == [("models", "problem"), ("embedder", "problem")]


def test_the_last_hook_failure_is_shown_until_fix(memory, cli):
    cli("hook", "claude", "Stop", stdin="{not json")
    assert failures.last() and findings(memory) == [("hosts", "fixable")]
    memory.doctor(fix=True)
    assert is_sound(memory)
