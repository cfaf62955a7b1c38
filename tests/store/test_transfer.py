import json
import sqlite3
from contextlib import closing

import pytest

from _agy_memory.errors import AgyMemoryError, UsageError
from agy_memory import Memory
from tests import legacy_files
from tests.support import fact, link, message
from tests.transcripts import stored, write

JANUARY, MARCH, MAY = (f"2025-0{month}-01T00:00:00Z" for month in (1, 3, 5))
RICH = [
    fact("nas.ip", "At 10.0.0.5", at=JANUARY, keywords="nas", category="infra"),
    fact("nas.ip", "At 10.0.0.9", at=MARCH, pinned=True, conflicts=[{"text": "At .7", "source": "model", "at": MAY}]),
    fact("nas.ip", "At 10.1.1.1", project="app", importance=0.1 + 0.2, confidence=0.4, agent="codex"),
    fact("odd \u2028 key", ' "Müll"\r\n\x1b[31m\x85😀 ', details={"deep": [1, 2.5, None, {"a": True}]}),
    {"kind": "episode", "id": "move", "title": "Move", "text": "It runs", "status": "cooling"},
    {"kind": "event", "text": "It broke", "category": "error", "at": "2025-03-01T00:00:00.123456Z"},
    *({"kind": "message", "text": text, "session": "s1", "speaker": "user"} for text in ("yes", "no", "yes")),
    link("immich", "hosted_on", "nas.ip") | {"target_project": "app"},
    link("move", "about", "nas.ip"),
]


@pytest.fixture
def other(home):
    """Another machine."""
    with Memory(home / "other.db") as opened:
        yield opened


def everything(memory):
    return list(memory.export_records())


def values(memory, key):
    """From the oldest to the current."""
    [record] = (each for each in memory.export_records() if each.get("id") == key)
    return [state["text"] for state in (*record.get("revisions", []), record)]


def exchange(one, two):
    """Both export at once, and each imports the other's."""
    first, second = everything(one), everything(two)
    return one.import_records(second), two.import_records(first)


def test_export_then_import_is_an_identity(cli, memory, other):
    memory.import_records([*RICH, fact("gone", "Secret")])
    memory.forget("gone")
    exported = cli("export").stdout
    assert len(exported.splitlines()) == len(everything(memory)) == 12
    assert "\x1b" not in exported
    cli("import", "-", "--db", other.path, stdin=exported)
    assert cli("export", "--db", other.path).stdout == exported
    assert values(other, "odd \u2028 key") == [RICH[3]["text"]]
    assert stored(other) == ["yes", "no", "yes"]


def test_what_is_left_of_an_item_after_forgetting_a_conversation_is_exported_whole(memory, other):
    memory.import_records(
        [fact("k", "one", at=JANUARY), fact("k", "two", at=MARCH), fact("k", "three", at=MAY, session="s1")]
    )
    memory.forget(session="s1")
    other.import_records(memory.export_records())
    assert values(other, "k") == ["one", "two"]


@pytest.mark.parametrize(
    "records",
    [
        RICH,
        [fact("k", text) for text in ("one", "two", "one")],
        [fact("k", "one", at=JANUARY), fact("k", "one", at=MARCH), fact("k", "two", at=MAY, keywords="more")],
        [fact("k", "one", at=MAY), fact("k", "two", at=MAY)],
        [{"kind": "fact", "text": "No key", "details": {"a": "b"}}] * 2,
    ],
)
def test_importing_twice_changes_nothing(memory, records):
    given = json.dumps(records)
    memory.import_records(records)
    before = everything(memory)
    assert set(memory.import_records(records)) == set(memory.import_records(before)) == {"unchanged"}
    assert everything(memory) == before
    assert json.dumps(records) == given


def test_of_records_without_a_time_the_last_stands(memory):
    memory.import_records([fact("k", "one", keywords="kept"), fact("k", "two"), fact("k", "one")])
    assert values(memory, "k") == ["one", "two", "one"]
    assert stored(memory, "fact", "keywords") == ["kept"]


def test_a_file_read_again_does_not_undo_a_correction(memory):
    memory.import_records([fact("k", "one")])
    memory.add("k", "two")
    assert memory.import_records([fact("k", "one")]) == {"outdated": 1}
    assert memory.import_records([fact("k", "three")]) == {"updated": 1}
    assert values(memory, "k") == ["one", "two", "three"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"kind": "fact", "text": "cut', "it is not JSON"),
        (b'{"kind": "fact", "text": "M\xfcll"}', "it is not UTF-8"),
        (b"[1]", "must be an object"),
        (b'{"kind": "fact"}', "has no text"),
        (b'{"kind": "fakt", "text": "t"}', "kind: 'fakt' is unknown"),
        (b'{"kind": "fact", "text": "t", "keyword": "k"}', "Did you mean 'keywords'"),
        (b'{"kind": "fact", "text": "t", "at": "May"}', "not a time"),
        (b'{"kind": "fact", "text": "t", "importance": NaN}', "from 0 to 1"),
        (b'{"kind": "fact", "text": "t", "revisions": ["old"]}', "revisions: expected a list of objects"),
        (b'{"kind": "link", "source": "a", "relation": "r"}', "has no target"),
        (b'{"kind": "episode", "id": "a", "text": "t"}', "taken by kind fact"),
    ],
)
def test_a_bad_line_is_named_before_anything_is_stored(memory, home, db, line, cause):
    (home / "in").write_bytes(json.dumps(fact("a", "Good")).encode() + b"\n\n" + line)
    with pytest.raises(AgyMemoryError, match=f"line 3: .*{cause}"):
        memory.import_path(home / "in")
    assert not db.exists()


def test_after_leaves_out_earlier_items_and_their_links(memory, home):
    records = [
        fact("a", "A", at=JANUARY),
        fact("b", "B", at=MAY),
        fact("c", "C"),
        link("a", "r", "b"),
        link("b", "r", "c"),
    ]
    memory.import_path(write(home / "in", records), after=MARCH)
    assert [each.get("id") or each["source"] for each in everything(memory)] == ["b", "c", "b"]


def test_the_newer_value_wins_and_the_other_becomes_a_revision(memory, other):
    memory.import_records([fact("k", "one", at=JANUARY, keywords="old"), fact("k", "three", at=MAY, keywords="")])
    other.import_records([fact("k", "two", at=MARCH, keywords="other")])
    assert exchange(memory, other) == ({"outdated": 1}, {"updated": 1})
    assert values(other, "k") == ["one", "two", "three"]
    assert everything(memory) == everything(other)
    assert exchange(memory, other) == ({"unchanged": 1},) * 2


def test_an_older_entity_fills_the_end_of_a_link(memory, other):
    other.import_records([{"kind": "entity", "id": "nas", "text": "The grey box", "at": JANUARY}])
    memory.link("immich", "nas", "hosted_on")
    exchange(memory, other)
    assert values(memory, "nas") == values(other, "nas") == ["The grey box"]


def test_what_was_forgotten_stays_forgotten_and_goes_from_the_other_machine(memory, other, home):
    records = [fact("pin", "It is zebra4711"), fact("bank", "In town"), link("pin", "for", "bank")]
    memory.import_records(records)
    other.import_records(memory.export_records())
    memory.forget("pin")
    assert exchange(memory, other) == ({"forgotten": 2, "unchanged": 1}, {"added": 3, "removed": 1, "unchanged": 1})
    other.import_records(records)
    assert [each["id"] for each in everything(other) if each["kind"] != "forgotten"] == ["bank"]
    assert everything(memory) == everything(other)
    assert not any(b"zebra" in file.read_bytes() for file in home.rglob("*.db*"))


def test_a_value_stated_after_the_forgetting_stays_without_its_past(memory, other):
    for machine in (memory, other):
        machine.import_records([fact("pin", "old", at=JANUARY)])
    memory.forget("pin")
    other.add("pin", "new")
    exchange(memory, other)
    assert values(memory, "pin") == values(other, "pin") == ["new"]


def test_a_forgotten_conversation_goes_whole_from_both_machines(memory, other):
    memory.import_records([message("m1", "one")])
    other.import_records([message("m1", "one"), message("m2", "two"), message("m3", "else", session="s2")])
    memory.forget(session="s1")
    exchange(memory, other)
    assert stored(memory) == stored(other) == ["else"]


def test_a_key_that_was_forgotten_and_reused_for_another_kind(memory, other):
    for machine in (memory, other):
        machine.import_records([fact("nas", "A fact", at=JANUARY)])
    memory.forget("nas")
    memory.add_episode("nas", "infra", "Move", "A story")
    exchange(memory, other)
    assert [each["kind"] for each in everything(other)] == ["forgotten", "episode"]
    assert everything(memory) == everything(other)


def test_two_machines_whose_key_holds_different_kinds_keep_both(memory, other, capsys):
    memory.add("nas", "A fact")
    other.add_episode("nas", "infra", "Move", "A story")
    other.link("ann", "nas", "runs")
    exchange(memory, other)
    assert "the imported episode gets 'nas.episode'" in capsys.readouterr().err
    assert [set(counts) for counts in exchange(memory, other)] == [{"unchanged"}] * 2
    other.add_episode("nas", "infra", "Move", "The story goes on")
    exchange(memory, other)
    assert (values(memory, "nas"), values(memory, "nas.episode")) == (["A fact"], ["A story", "The story goes on"])
    assert (stored(other, "fact", "id"), stored(other, "episode", "id")) == (["nas.fact"], ["nas"])
    assert (stored(memory, "link", "target"), stored(other, "link", "target")) == (["nas.episode"], ["nas"])


def test_a_written_record_of_another_kind_is_refused_by_name(memory):
    memory.add("nas", "A fact")
    with pytest.raises(AgyMemoryError, match="record 2: the key 'nas' is taken by kind fact"):
        memory.import_records([fact("a", "A"), {"kind": "episode", "id": "nas", "text": "A story"}])
    assert stored(memory, "fact") == ["A fact"]


@pytest.mark.parametrize("generation", legacy_files.GENERATIONS)
def test_a_legacy_database_is_read_whole_and_left_as_it_is(memory, home, generation):
    legacy_files.create(path := home / "old?/legacy.db", generation)
    before = path.read_bytes()
    memory.import_path(path)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)
    assert set(memory.import_path(path)["outcomes"]) == {"unchanged"}
    with Memory(path) as legacy:
        found, wanted = ([each for each in everything(one) if each["kind"] != "entity"] for one in (memory, legacy))
    assert found == wanted != []


def test_a_database_of_ours_is_read_with_what_only_its_log_holds(memory, other, home):
    other.import_records(RICH)
    before = [(home / name).read_bytes() for name in ("other.db", "other.db-wal")]
    memory.import_path(other.path)
    assert [(home / name).read_bytes() for name in ("other.db", "other.db-wal")] == before
    assert everything(memory) == everything(other)


def test_databases_that_cannot_be_imported(memory, home):
    memory.add("k", "v")
    with pytest.raises(UsageError, match="is the database itself"):
        memory.import_path(memory.path)
    with closing(sqlite3.connect(home / "foreign.db")) as foreign:
        foreign.execute("CREATE TABLE notes (text)")
    with pytest.raises(AgyMemoryError, match="another program's database"):
        memory.import_path(home / "foreign.db")
    (home / "cut.db").write_bytes((home / "foreign.db").read_bytes()[:200])
    with pytest.raises(AgyMemoryError, match=r"cut\.db is damaged"):
        memory.import_path(home / "cut.db")


def test_a_state_that_comes_back_is_not_its_own_revision(memory, other):
    plain = fact("nas", "The grey box", updated_at="2026-03-01T10:00:00Z", details={"_asked": "yes"})
    for details in ({"_asked": "yes", "_merged": ["old"]}, {"_merged": ["old"]}, plain["details"]):
        memory.import_records([plain | {"details": details}])
    other.import_records(memory.export_records())
    assert everything(other) == everything(memory)
