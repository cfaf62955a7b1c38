import pytest

from agy_memory import Memory
from tests.support import fact, ids, link, message


def mentioned(memory, key, **more):
    return [each["target"] for each in memory.show(key, **more)["links"] if each["relation"] == "mentions"]


@pytest.mark.parametrize(
    ("entity", "text", "is_named"),
    [
        ("service.immich", "Immich's database moved", True),
        ("service.immich", "See service.immich", True),
        ("service.home_assistant", "Home Assistant was updated", True),
        ("host.pve-01", "pve-01 rebooted", True),
        ("host.pve-01", "pve-02 rebooted", False),
        ("10.0.0.5", "Ping 10.0.0.5", True),
        ("10.0.0.5", "Ping 10.0.0.50 or 0.0.5", False),
        ("person/Jürgen", "Juergen called", True),
        ("nas.ip", "The router's IP changed", False),
        ("device.printer", "A printer at work jammed", False),
        ("beelink", "Beelinks are small", True),
    ],
)
def test_an_item_is_linked_to_the_entities_that_it_names(memory, entity, text, is_named):
    memory.add("before", text)
    memory.link(entity, "somewhere", "in")
    memory.add("after", text)
    assert mentioned(memory, "before") == mentioned(memory, "after") == [entity] * is_named


def test_an_entity_is_known_by_its_title(memory):
    memory.link("device.printer", "office", "in")
    memory.add("toner", "The LaserJet needs toner")
    assert memory.update("device.printer", title="LaserJet")["text"] == "device.printer"
    assert mentioned(memory, "toner") == ["device.printer"]


def test_links_follow_the_text(memory):
    memory.link("service.immich", "service.jellyfin", "beside")
    memory.add("slow", "Immich is slow")
    memory.add("slow", "Jellyfin is slow")
    assert mentioned(memory, "slow") == ["service.jellyfin"]
    memory.revert("slow")
    assert mentioned(memory, "slow") == ["service.immich"]
    memory.link("service.immich", "slow", "suffers_from")
    assert mentioned(memory, "slow") == []


def test_neither_messages_nor_other_projects_are_linked(memory):
    memory.link("service.immich", "beelink", "hosted_on", project="lab")
    memory.import_records([message("m", "Immich is up", project="lab"), fact("own", "Immich is up", project="lab")])
    memory.add("global", "Immich is up")
    assert [mentioned(memory, key, project="lab") for key in ("m", "own", "global")] == [[], ["service.immich"], []]


def test_export_then_import_is_an_identity(memory, home):
    memory.link("service.immich", "beelink", "hosted_on")
    memory.add("kept", "Immich is fast")
    memory.add("cut", "Immich is no bird")
    memory.unlink("cut", "service.immich")
    with Memory(home / "copy.db") as copy:
        copy.import_records(memory.export_records())
        assert list(copy.export_records()) == list(memory.export_records())
        copy.add("new", "Immich again")
        assert mentioned(copy, "new") == ["service.immich"]


def test_many_mentions_do_not_hide_a_stated_link(memory):
    memory.link("service.immich", "beelink", "near")
    memory.import_records(fact(f"note{n}", f"Beelink reading {n}") for n in range(150))
    memory.import_records([fact("photos", "Immich keeps the photos"), link("photos", "hosted_on", "beelink")])
    assert "photos" in ids(memory.search("what is hosted on beelink?", limit=3))
    relations = [each["relation"] for each in memory.show("beelink")["links"]]
    assert relations == ["hosted_on", "near"] + ["mentions"] * 100
    assert sum(record["kind"] == "link" for record in memory.list()) == 2


def test_an_add_takes_as_many_steps_in_a_large_store(memory):
    def steps(key):
        counted = []
        memory._store.connection.set_progress_handler(lambda: counted.append(1), 1)
        memory.add(key, "The service Immich on beelink is fine")
        memory._store.connection.set_progress_handler(None, 1)
        return len(counted)

    memory.link("service.immich", "beelink", "hosted_on")
    small = steps("first")
    memory.import_records(fact(f"note{n}", f"Immich on beelink, reading {n}") for n in range(1_000))
    memory.import_records(link(f"service.thing{n}", "hosted_on", "beelink") for n in range(1_000))
    assert min(steps("second"), steps("third")) < 1.5 * small


def test_a_forgotten_entity_leaves_no_name(memory, db):
    memory.link("person.xaverius", "beelink", "owns")
    memory.forget("person.xaverius")
    assert b"xaveriu" not in db.read_bytes()
