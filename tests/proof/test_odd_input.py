"""Single cases of the kinds that the checks in scripts/proof look for."""

import os

import pytest

from _agy_memory.hosts import toml
from agy_memory import AgyMemoryError
from scripts.proof.common import assert_round_trip, within
from scripts.proof.parsers import zipped
from tests import legacy_files
from tests.support import fact, ids

LONG = "k" * 5_000


@pytest.mark.parametrize("odd", ["\0", "\udc80", "\ud83d\ude00"], ids=ascii)
def test_a_name_with_bad_characters_finds_what_it_stored(memory, odd):
    key = memory.add(f"key{odd}", "A value", category=f"a{odd}", project=f"~{odd}")["id"]
    assert memory.show(f"key{odd}", project=f"~{odd}")["id"] == key
    assert [record["id"] for record in memory.list(category=f"a{odd}", project="*")] == [key]


def test_a_filter_takes_a_flat_list(memory):
    memory.add("key", "A value", category="c199")
    assert ids(memory.search("value", category=[f"c{n}" for n in range(200)])) == ["key"]
    with pytest.raises(AgyMemoryError, match="category: expected text"):
        memory.list(category=[["c199"]])


def test_a_run_of_accents_is_no_hang(memory, home):
    (home / "note.md").write_text(text := "- Quokka a" + "\u0301\u0323" * 150_000, encoding="utf-8")
    with within(60):
        memory.add("key", text)
        assert memory.import_path(home / "note.md")["outcomes"] == {"added": 1}


def test_a_legacy_row_with_an_infinite_number_is_readable(db, memory):
    legacy_files.create(db)
    legacy_files.execute(db, "UPDATE memories SET updated_at = 9e999")
    assert memory.show("nas")["details"] == {"updated_at": "inf"}


def test_legacy_names_beyond_our_limit_survive_export_and_import(db, memory):
    legacy_files.create(db)
    legacy_files.execute(db, f"INSERT INTO memories (id, category, fact) VALUES ('{LONG}', '{LONG}', 'A quokka')")
    legacy_files.execute(db, f"INSERT INTO entity_links VALUES ('{LONG}', ' ', '{LONG}')")
    memory.add("new", "A new fact")
    record = memory.show(ids(memory.search("quokka"))[0])
    assert (record["details"], len(record["links"])) == ({"id": LONG, "category": LONG}, 1)
    assert_round_trip(memory)


def test_a_misplaced_page_is_called_damage_and_not_a_bug(db, memory):
    memory.add("nas", "The NAS is at 10.0.0.5")
    with memory._store.reading() as store:
        roots, size = dict(store.all("SELECT name, rootpage - 1 FROM sqlite_master")), store.value("PRAGMA page_size")
    memory.close()
    with db.open("r+b") as file:
        page = os.pread(file.fileno(), size, roots["indexed"] * size)
        os.pwrite(file.fileno(), page, roots["usage"] * size)
    with pytest.raises(AgyMemoryError, match="is damaged"):
        memory.prefetch("Where is the NAS?")


def test_a_zip_whose_index_points_before_its_start_is_damaged(memory, home):
    packed = zipped({"a.json": b"{}"})
    (home / "a.zip").write_bytes(packed[:-6] + (10_000).to_bytes(4, "little") + packed[-2:])
    with pytest.raises(AgyMemoryError, match="archive is damaged"):
        memory.import_path(home / "a.zip")


def test_many_toml_tables_are_no_hang():
    text = "".join(f"[[t{n}]]\n[t{n}.inner]\n" for n in range(30_000))
    with within(30):
        assert toml.read(text)["t29999"] == [{"inner": {}}]


def test_an_empty_detail_in_an_imported_state_is_no_detail(memory):
    for day, details in ((1, {"room": "cellar"}), (2, {"room": "", "rack": 3})):
        memory.import_records([fact("nas", "The NAS", details=details, updated_at=f"2026-03-0{day}")])
    assert memory.show("nas")["details"] == {"rack": 3}
    assert_round_trip(memory)
