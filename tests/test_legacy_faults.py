"""Faults that the legacy engine once had. Those that belong to one module are tested beside it."""

import json
import os
import time
from datetime import datetime

import pytest

from _agy_memory.capture import worker
from agy_memory import Memory
from tests import legacy_files
from tests.stand_ins import NOTHING, noting, queue_turn
from tests.support import fact, ids, mcp_call
from tests.upkeep.support import ago, optimized, stored

pytest_plugins = ["tests.stand_ins"]


@pytest.fixture
def legacy(db):
    legacy_files.create(db, "G3")
    legacy_files.execute(
        db,
        f"""INSERT INTO memories VALUES ('misc.7', 'health', 'Takes 50 mg of Losartan', '', '{legacy_files.WHEN}');
        INSERT INTO memories VALUES ('hive', 'Bee Keeping', 'The hive is a Dadant', '', '{legacy_files.WHEN}');
        INSERT INTO entity_links VALUES ('misc.7', 'dr.okafor', 'prescribed_by');""",
    )


def test_a_model_does_not_overwrite_a_health_entry_with_a_neutral_key(legacy, memory, model):
    queue_turn(memory, "What does this mean:\n```\nTake 100 mg of Losartan\n```")
    model.says(noting({"id": "misc.7", "text": "Takes 100 mg of Losartan", "quote": "100 mg of Losartan"}))
    worker.drain(memory._store)
    held = memory.show("misc.7")
    assert (held["text"], len(held["conflicts"])) == ("Takes 50 mg of Losartan", 1)


def test_odd_categories_relations_and_links_to_unstored_keys_survive_the_night(legacy, memory):
    optimized(memory, consolidate=True)
    links = [(each["source"], each["relation"], each["target"]) for each in memory.list() if each["kind"] == "link"]
    assert links == [("misc.7", "prescribed_by", "dr.okafor"), ("service.immich", "hosted_on", "nas")]
    assert memory.show("hive")["category"] == "Bee Keeping"


def test_a_notice_does_not_get_between_the_mcp_servers_replies(legacy, db):
    assert mcp_call("store_memory", id="a", fact="Some fact") == ("Successfully stored fact 'a'", False)
    assert list((db.parent / "archive").iterdir())  # the adoption announces this backup


@pytest.mark.parametrize("query", ["10.0.0.5", "foo-bar"])
def test_an_mcp_query_may_hold_punctuation(memory, query):
    memory.add("box", "foo-bar is at 10.0.0.5")
    assert [found["id"] for found in json.loads(mcp_call("search_memory", query=query)[0])["facts"]] == ["box"]


def test_a_running_program_follows_a_legacy_file_that_takes_the_place_of_its_own(memory, db, home):
    memory.add("old", "The walrus is asleep")
    legacy_files.create(home / "other.db", "G1")
    for path in db.parent.glob("memory.db*"):
        path.unlink()
    os.replace(home / "other.db", db)
    assert ids(memory.search("walrus NAS")) == ["nas"]
    memory.add("later", "It is noon")
    with Memory(db) as fresh:
        assert sorted(stored(fresh)) == ["later", "nas"]


def test_a_link_leads_to_a_learning(memory):
    memory.add("jellyfin", "Jellyfin listens on port 8096")
    memory.add_learning("transcoding", "Pass the GPU through")
    memory.link("jellyfin", "transcoding", "needs")
    assert "Linked Learning via 'needs': (general) Pass the GPU through" in memory.prefetch("Jellyfin stutters").text


def test_a_prompt_may_start_with_a_path(memory):
    memory.add("dns", "Ansible writes /etc/hosts")
    assert ids(memory.prefetch("/etc/hosts keeps changing")) == ["dns"]


def test_fifty_failing_conversations_do_not_starve_a_fresh_turn(memory, model):
    model.says(lambda _: "?" if "poison" in str(model.shown()) else NOTHING)
    for number in range(50):
        queue_turn(memory, "poison", session=f"s{number}")
    queue_turn(memory, "fresh", session="new")
    assert memory.digest()["waiting"] == 50


def test_consolidating_a_large_store_makes_few_and_small_requests(memory, model):
    texts = {"rack": "Rack {} holds the nightly photo backup", "backup": "The nightly photo backup rack {} holds"}
    for key, text in texts.items():
        memory.import_records(fact(f"{key}.{n}", text.format(n), source="model") for n in range(150))
    optimized(memory, consolidate=True)
    assert 0 < len(model.requests) <= 50
    assert max(len(json.dumps(request.body)) for request in model.requests) < 18_000


def test_the_night_purges_no_rule(memory, model, db):
    rules = {"push": "Never force a push", "push.main": "Never force a push to main", "units": "Use metric units"}
    memory.import_records(fact(key, text, category="rule", at=ago(900)) for key, text in rules.items())
    memory.import_records(fact(f"rack.{n}", f"Rack {n} hums") for n in range(20))
    model.says({"ids": list(rules), "text": "Be careful"})
    db.with_name("memory.env").write_text("AGY_MEMORY_MAX_ITEMS=10   # a comment\n")
    assert optimized(memory, consolidate=True)["prune"]["pruned"] > 0
    assert {hit.id: hit.text for hit in memory.prefetch("how far is the moon?").hits} == rules


def test_an_evening_turn_is_of_the_users_yesterday(memory, monkeypatch):
    monkeypatch.setenv("TZ", "PST8PDT,M3.2.0,M11.1.0")
    time.tzset()
    said = {"kind": "message", "text": "We painted the shed dark green", "at": "2026-06-11T01:17:00Z"}
    memory.import_records([said])
    context = memory.prefetch("was the shed painted yesterday?", now=datetime.fromisoformat("2026-06-11T09:00-07:00"))
    assert ", 2026-06-10]" in context.text and "date" in context.hits[0].signals
