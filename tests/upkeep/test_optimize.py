import json
import os
from datetime import datetime, timedelta

import pytest

from _agy_memory.capture import spool
from _agy_memory.capture.turn import Turn
from _agy_memory.store import cache, index, state
from _agy_memory.upkeep import duplicates
from _agy_memory.upkeep.run import exclusively
from agy_memory import AgyMemoryError, Memory
from tests import legacy_files
from tests.support import fact, ids, link, message
from tests.upkeep.support import ago, episode, event, execute, is_sound, many, optimized, stored

pytest_plugins = ["tests.stand_ins"]


def field(memory, name, kind=None, default=None):
    return {key: record.get(name, default) for key, record in stored(memory, kind).items()}


def test_episodes_age_until_they_are_updated(memory, cli):
    ages = {"fresh": 29, "quiet": 31, "old": 91}
    memory.import_records([*(episode(*pair) for pair in ages.items()), episode("done", 200, status="resolved")])
    times = field(memory, "updated_at")
    assert cli("age-episodes").stdout == "Cooled: 1, Historic: 1\n"
    assert field(memory, "status") == {"fresh": "active", "quiet": "cooling", "old": "historic", "done": "resolved"}
    assert field(memory, "updated_at") == times
    memory.update("old", title="It goes on")
    memory.update("done", text="A last word")
    assert cli("age-episodes", "--days-to-cooling", "10", "--days-to-historic=30").stdout == "Cooled: 1, Historic: 1\n"
    assert field(memory, "status") == {"fresh": "cooling", "quiet": "historic", "old": "active", "done": "resolved"}
    cli("age-episodes", "--days-to-cooling=-1", code=2)


def test_only_unconfirmed_extracted_items_lose_confidence(memory):
    cases = {
        "guess": {"source": "model"},
        "ancient": {"source": "transcript", "at": ago(5_000)},
        "young": {"source": "model", "at": ago(20)},
        "fetched": {"source": "model"},
        "pinned": {"source": "model", "pinned": True},
        "stated": {"source": "conversation", "details": {"_rules": 2}},
        "written": {},
    }
    memory.import_records(fact(key, key, confidence=0.9, at=ago(180)) | fields for key, fields in cases.items())
    memory.show("fetched")
    assert optimized(memory, age=False)["age"] == {}
    assert [optimized(memory)["age"]["decayed"] for _ in range(2)] == [2, 0]
    assert field(memory, "confidence") == dict.fromkeys(cases, 0.9) | {"guess": 0.4, "ancient": 0.3}


def test_the_legacy_names_and_tags_work(memory, cli):
    memory.import_records([episode("old", 100), link("service.immich", "hosted_on", "nas")])
    tags = [line.split()[0] for line in cli("compact", "--apply", "--no-age").stdout.splitlines()]
    assert (tags[0], *tags[-2:]) == ("[BACKUP]", "[STATS]", "[SUCCESS]")
    assert stored(memory)["old"]["status"] == "active"
    assert json.loads(cli("optimize", "--json").stdout)["steps"]["age"]["historic"] == 1
    assert memory.status()["links"] == 1


def test_a_dry_run_reports_the_same_and_writes_nothing(db, memory, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_MAX_ITEMS", "100")
    twins = [fact(key, "The NAS IP is 10.0.0.5") for key in ("nas.ip", "infra.nas.ip")]
    memory.import_records([*twins, episode("old", 100), fact("name", "I am Ann", importance=0.9)])
    memory.close()
    before = db.read_bytes()
    planned = optimized(memory, dry_run=True, consolidate=True, import_=True)
    memory.close()
    assert (db.read_bytes(), list(db.parent.iterdir())) == (before, [db])
    done = optimized(memory)
    assert all(planned[step] == done[step] for step in ("age", "merge", "promote", "prune"))


def test_without_a_memory_none_is_created(db, memory):
    optimized(memory)
    assert memory.age_episodes() == {"cooled": 0, "historic": 0}
    assert memory.status()["items"] == 0 and is_sound(memory)
    assert not db.parent.exists()


def test_one_runs_at_a_time_for_each_file(db, memory):
    memory.add("a", "One")
    with exclusively(str(db)), Memory(db.with_name("other.db")) as other:
        other.add("b", "Two")
        optimized(other)
        with pytest.raises(AgyMemoryError, match="being optimized"):
            memory.optimize()
    assert (memory.status()["backups"]["count"], other.status()["backups"]["count"]) == (0, 1)


def test_a_step_that_fails_is_named_and_the_rest_go_on(memory, cli):
    memory.add("a", "One")
    lines = cli("optimize", env={"AGY_MEMORY_MAX_ITEMS": "many"}, code=1).stdout.splitlines()
    assert lines[-1].startswith("[FAILED] prune: AGY_MEMORY_MAX_ITEMS") and "[COMPACT] vacuumed: no" in lines
    assert memory.status()["last_optimize"]["failed"] == ["prune"]


def test_rotation_keeps_recent_days_and_weeks_and_all_other_backups(db, memory):
    memory.add("a", "One")
    manual, archive = memory.backup(), db.parent / "archive"
    for days in range(60):
        (archive / f"memory.db.{datetime(2020, 3, 1) - timedelta(days):%Y%m%d}T040000.000000Z.optimize.bak").touch()
    foreign = [archive / "other.db.20190101T040000.000000Z.optimize.bak", archive / "memory_db_backup_2019-01-01.bak"]
    for path in (*foreign, killed := archive / "memory.db.20190101T040000.000000Z.optimize.bak.partial"):
        path.touch()
        os.utime(path, (0, 0))
    for _ in range(5):
        optimized(memory)
    days = sorted(path.name[14:18] for path in archive.glob("memory.db.2020*"))
    assert days == ["0216", "0223", "0225", "0226", "0227", "0228", "0229", "0301"]
    assert all(map(os.path.exists, (manual, *foreign))) and not killed.exists()
    assert memory.status()["backups"]["count"] == len(days) + 3 + 1


def test_legacy_rows_spooled_turns_the_queue_and_vectors_are_taken_care_of(db, model):
    with Memory(db, embed=lambda texts: [[1.0, len(text)] for text in texts]) as memory:
        memory.add("a", "One")
        legacy_files.execute(db, legacy_files.G1 + "INSERT INTO memories (id, fact) VALUES ('late', 'Written late');")
        spool.put(
            str(db),
            Turn(
                "We talked about bees",
                session="s",
                source="transcript",
                providers=json.dumps([["ollama", "small", model.url]]),
            ),
        )
        with memory._store.writing() as store:
            cache.put(store, "gone", "reply", ttl=-1)
        steps = optimized(memory)
        assert (steps["collect"], len(model.requests)) == ({"spooled": 1, "legacy_rows": 1}, 1)
        assert steps["vectors"] == {"filled": 3, "missing": 0}
        assert ids(memory.search("late"))[0] == "late"
        with memory._store.reading() as store:
            assert store.value("SELECT 1 FROM cache WHERE hash = 'gone'") is None


def test_a_legacy_file_is_adopted(db, memory):
    legacy_files.create(db, "G3")
    optimized(memory)
    assert "10.0.0.5" in stored(memory)["nas"]["text"] and is_sound(memory)


def test_what_an_agent_changes_meanwhile_is_left_alone(db, memory, monkeypatch):
    memory.import_records(fact(key, "The NAS IP is 10.0.0.5") for key in ("nas.ip", "infra.nas.ip"))
    merge = duplicates.merge

    def overtaken(run, plans):
        with Memory(db) as agent:
            agent.add("nas.ip", "The NAS IP is 10.0.0.6")
        return merge(run, plans)

    monkeypatch.setattr(duplicates, "merge", overtaken)
    assert optimized(memory)["merge"]["merged"] == []
    assert stored(memory)["nas.ip"]["text"] == "The NAS IP is 10.0.0.6"


def promoted(memory):
    reasons = ((record["text"], record.get("details", {}).get("_promoted")) for record in stored(memory).values())
    return {text: reason for text, reason in reasons if reason}


def test_knowledge_that_matters_is_marked(memory):
    memory.sync_turn("Remember that the Grafana port is 3000", session="s1")
    for session in ("s1", "s2", "s3"):
        memory.sync_turn("Remember: My dentist is Dr. Rossi", session=session)
    memory.add("name", "Ann", importance=0.9)
    memory.add("limit", "At the limit", importance=0.8)
    memory.add("claim", "A model's claim", importance=0.9, source="model")
    memory.add("budget", "Money is short")
    memory.add_decision("nas", "Which NAS?", "The cheap one")
    memory.link("budget", "nas", "led_to")
    assert optimized(memory)["promote"] == {"from_history": 0, "marked": 4}
    assert sorted(promoted(memory).values()) == ["asked", "asked", "decisive", "important"]
    memory.update("name", importance=0.5)
    assert optimized(memory)["promote"]["marked"] == 0
    assert "Ann" not in promoted(memory)


def in_three_conversations(text, **fields):
    return [message(f"{text} {n}", text, session=f"s{n}", **fields) for n in range(3)]


def test_an_important_event_becomes_knowledge_once_and_no_message_does(memory):
    memory.import_records(
        [
            *in_three_conversations("No, use pnpm instead of npm."),
            event("launch", "Version one shipped", at="2026-03-01T12:00:00Z", importance=0.9),
            event("tool", "Ran the deploy script", importance=0.9, source="log"),
        ]
    )
    assert [optimized(memory)["promote"]["from_history"] for _ in range(2)] == [1, 0]
    assert promoted(memory) == {"Version one shipped (2026-03-01)": "important"}
    memory.forget("launch")
    assert promoted(memory) == {}


def test_promotion_brings_back_no_forgotten_or_replaced_value(memory):
    memory.add("bees", "The bees swarm near the old orchard")
    memory.add("gate.code", "The gate code is 9999")
    memory.import_records(in_three_conversations("The bees swarm near the old orchard."))
    memory.import_records(in_three_conversations("The gate code is 4711."))
    memory.forget("bees")
    optimized(memory)
    assert list(stored(memory, "fact")) == ["gate.code"]


def test_pruning_takes_the_least_of_history_and_import_brings_it_back(memory, monkeypatch):
    weights = {"low": 0.1, "pinned": 0.1, "used": 0.3, "unused": 0.3, "high": 0.8}
    memory.import_records(
        [
            fact("slight", "Knowledge", importance=0.0, at=ago(900)),
            *(
                message(key, key, at=ago(300), importance=value, pinned=key == "pinned")
                for key, value in weights.items()
            ),
            message("alone", "alone", session="s2", importance=0.0, at=ago(900)),
            link("low", "about", "slight"),
        ]
    )
    memory.show("used")
    before = stored(memory)
    assert optimized(memory)["prune"] == {"pruned": 0}
    monkeypatch.setenv("AGY_MEMORY_MAX_ITEMS", "5")
    archive = optimized(memory)["prune"]["archive"]
    assert before.keys() - stored(memory).keys() == {"low", "unused"}
    assert all(record["kind"] != "forgotten" for record in memory.export_records())  # other machines keep theirs
    assert os.stat(archive).st_mode & 0o777 == 0o600
    memory.import_path(archive)
    assert (stored(memory), memory.status()["links"]) == (before, 1)
    monkeypatch.setenv("AGY_MEMORY_MAX_ITEMS", "1")
    optimized(memory)
    assert set(stored(memory)) == {"pinned"} and is_sound(memory)


def test_the_nightly_import_adds_what_is_new_and_nothing_that_was_pruned(home, memory, cli, monkeypatch):
    def write_transcript(turns):
        lines = (
            {"type": role, "sessionId": "s", "uuid": f"{role}{n}", "timestamp": f"2026-03-0{n}T10:00:00Z"}
            | {"message": {"role": role, "content": f"Turn {n} of the {role}?"}}
            for n in range(1, turns + 1)
            for role in ("user", "assistant")
        )
        transcript.write_text("".join(json.dumps(line) + "\n" for line in lines))

    (transcript := home / ".claude/projects/app/s.jsonl").parent.mkdir(parents=True)
    write_transcript(4)
    assert optimized(memory, import_=True)["import"]["added"] == {}
    cli("setup", "claude")
    monkeypatch.setenv("AGY_MEMORY_MAX_ITEMS", "3")
    assert "[IMPORT] added: (claude: " in cli("optimize", "--import").stdout
    kept = set(field(memory, "text").values())
    monkeypatch.delenv("AGY_MEMORY_MAX_ITEMS")
    write_transcript(5)
    optimized(memory, import_=True)
    assert len(kept) == 3
    assert sorted(field(memory, "text").values()) == sorted([*kept, "Turn 5 of the user?", "Turn 5 of the assistant?"])


@pytest.mark.parametrize(
    ("damage", "done"),
    [
        ("UPDATE items SET text = 'Bees swarm in May' WHERE id = 'bees'", {"reindexed": 1}),
        ("INSERT INTO knowledge (knowledge) VALUES ('delete-all')", {"rebuilt": True}),
        ("DELETE FROM terms", {"rebuilt": True}),
        ("DELETE FROM indexed", {"rebuilt": True}),
        ("DELETE FROM items WHERE id = 'host.1'", {"rebuilt": True}),
    ],
)
def test_the_index_is_repaired_as_far_as_it_needs(db, memory, damage, done):
    memory.import_records([*many(3), fact("bees", "Bees swarm")])
    execute(db, damage)
    assert [optimized(memory)["index"] for _ in range(2)] == [done, {"reindexed": 0}]
    assert ids(memory.search("swarm")) == ["bees"]


def test_merging_the_index_ends_although_an_agent_writes_between_its_steps(memory, monkeypatch):
    monkeypatch.setattr(index, "MERGE_PAGES", 1)
    for batch in range(3):
        memory.import_records(fact(f"k{batch}.{n}", f"w{n}x v{batch}x{n}") for n in range(200))
    for n in range(30):
        memory.add(f"agent.{n}", "A write between two steps")
        with memory._store.writing() as store:
            if n > 2 and not index.merge_some(store):
                break
    assert n < 29 and is_sound(memory)


def test_the_file_shrinks_when_that_pays_and_nobody_else_writes(db, memory, monkeypatch):
    memory.add("a", "One")
    execute(db, "CREATE TABLE ballast AS SELECT zeroblob(2000000); DROP TABLE ballast")
    with monkeypatch.context() as patch, Memory(db) as agent:
        patch.setattr(duplicates, "merge_exact", lambda run: agent.add("b", "Two") and [])
        assert optimized(memory)["compact"] == {"vacuumed": False, "postponed": True}
    assert [optimized(memory)["compact"]["vacuumed"] for _ in range(2)] == [True, False]
    assert db.stat().st_size < 1_000_000


def test_status_counts(memory, cli):
    old = {"at": "2020-01-15T00:00:00Z"}
    memory.import_records([fact("a", "One", **old), fact("b", "Two", **old), message("m", "Three", at=ago(0))])
    memory.import_records([link("a", "to", "b"), link("a", "to", "m")])
    memory.show("a")
    with memory._store.writing() as store:
        state.put(store, "recall_ms", [1.0, 9.0, 2.0])
    status = memory.status()
    assert (status["kinds"]["fact"], status["kinds"]["message"], status["active"], status["dormant"]) == (2, 1, 2, 1)
    assert (status["links"], status["mean_fan"], status["last_optimize"]) == (2, 1.33, None)
    assert (status["growth"][0], status["growth"][1]["items"]) == ({"month": "2020-01", "added": 2, "items": 2}, 3)
    optimized(memory)
    shown = cli("status", env={"AGY_MEMORY_EMBED": "builtin"}).stdout
    assert all(part in shown for part in ("2.0 ms median, 9.0 slowest", "0 of 3 items", "hit rate: 0%", "UTC, in"))


def test_all_history_is_pruned_before_any_knowledge(memory, monkeypatch):
    memory.import_records([fact("allergy", "Allergic to penicillin", importance=0.0, at=ago(900))])
    memory.import_records(message(f"m{n}", "Look at the ticket", session=f"s{n}") for n in range(5))
    monkeypatch.setenv("AGY_MEMORY_MAX_ITEMS", "2")
    optimized(memory)
    assert len(stored(memory)) == 2 and "allergy" in stored(memory)


def test_a_new_backup_outlasts_those_that_a_wrong_clock_dated_in_the_future(memory, db):
    memory.add("a", "One")
    (db.parent / "archive").mkdir()
    for month in range(1, 10):
        (db.parent / f"archive/memory.db.2999{month:02}01T000000.000000Z.optimize.bak").touch()
    first, second = (optimized(memory)["backup"]["path"] for _ in range(2))
    assert os.path.exists(first) and os.path.exists(second)
