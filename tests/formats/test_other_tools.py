import json

import pytest

from tests.support import ids
from tests.transcripts import stored, write

ANN = {"name": "Ann Lee", "entityType": "person", "observations": ["likes teal", "plays the oboe"]}
WORKS = {"from": "Ann Lee", "to": "Acme", "relationType": "works_at"}
TEA = {"id": "a1", "memory": "Drinks tea", "user_id": "ann", "categories": ["preferences"], "metadata": None}
TEA |= {"created_at": "2025-11-01T02:00:00.5-07:00", "updated_at": None}


@pytest.mark.parametrize(
    "values", [[WORKS | {"type": "relation"}, ANN | {"type": "entity"}], [{"entities": [ANN], "relations": [WORKS]}]]
)
def test_the_reference_servers_graph(memory, home, values):
    memory.import_path(path := write(home / "memory.jsonl", values))
    assert stored(memory, "fact") == ["Ann Lee: likes teal", "Ann Lee: plays the oboe"]
    assert stored(memory, "entity", "category") == ["person", None]
    assert {"kind": "link", "source": "Ann Lee", "relation": "works_at", "target": "Acme"} in memory.export_records()
    assert set(memory.import_path(path)["outcomes"]) == {"unchanged"}


def test_a_forgotten_observation_stays_away(memory, home):
    memory.import_path(path := write(home / "memory.jsonl", [ANN | {"type": "entity"}]))
    memory.forget(ids(memory.search("oboe"))[0])
    memory.import_path(path)
    assert stored(memory, "fact") == ["Ann Lee: likes teal"]


@pytest.mark.parametrize("document", [{"results": [TEA], "count": 1, "next": None}, {"memories": [TEA]}, [TEA]])
@pytest.mark.parametrize("indent", [None, 2])
def test_mem0(memory, home, document, indent):
    (home / "all.json").write_text(json.dumps(document, indent=indent))
    memory.import_path(home / "all.json")
    [record] = memory.export_records()
    wanted = {"id": "mem0.a1", "text": "Drinks tea", "at": "2025-11-01T09:00:00.500000Z", "keywords": "preferences"}
    assert record.items() >= (wanted | {"details": {"user_id": "ann"}}).items()
    assert memory.prefetch("restart the router").text == ""


def test_mem0s_later_value_wins_and_its_graph_becomes_links(memory, home):
    coffee = TEA | {"memory": "Drinks coffee", "updated_at": "2026-01-01T00:00:00Z"}
    relation = {"source": "ann", "relationship": "lives_in", "target": "bonn"}
    memory.import_path(write(home / "a", [{"results": [coffee], "relations": [relation]}, {"results": [TEA]}]))
    assert stored(memory, "fact") == ["Drinks coffee"]
    assert stored(memory, "link", "relation") == ["lives_in"]
