import json
import sqlite3
from contextlib import closing

import pytest

from _agy_memory.interfaces.web import shapes
from tests.support import fact, link
from tests.web_support import Client, sample, serving


@pytest.fixture
def page(memory):
    memory.import_records(sample())
    with serving(memory) as server:
        yield Client(server.access.address())


def keys(listed):
    return [card["id"] for card in listed["items"]]


def row(page, key):
    return next(card["n"] for card in page("search", query=key)["items"] if card["id"] == key)


def cases(page, reason):
    return [[card["id"] for card in case] for case in page("review")[reason]["cases"]]


def test_without_words_knowledge_is_listed_last_changed_first(page):
    listed = keys(page("search"))
    assert listed[:3] == ["nas.ip", "family.sister", "photos.database"]
    assert "tests.command" in listed and not {"said.1", "router"} & set(listed)
    assert keys(page("search", kind="entity")) == ["router"]


def test_a_words_beginning_is_enough_and_filters_narrow(page):
    assert keys(page("search", query="jellyf"))[0] == "jellyfin.port"
    assert keys(page("search", query="photos", kind="event")) == ["event.3"]
    assert keys(page("search", project="example.org/shop")) == ["tests.command"]
    assert "tests.command" not in keys(page("search", query="tests", project=""))
    assert keys(page("search", status="pending")) == ["photos.database"]
    assert page("choices", kind="event")["category"] == [["error", 1], ["milestone", 1], ["task_complete", 1]]


@pytest.mark.parametrize("query", ["", "shelf"])
def test_pages_hold_every_item_once(page, memory, query):
    memory.import_records(fact(f"box.{n}", f"Box {n} is on the shelf", category="box") for n in range(70))
    pages = [page("search", query=query, category="box", offset=offset) for offset in (0, 30, 60)]
    assert [each["more"] for each in pages] == [True, True, False]
    assert sorted(key for each in pages for key in keys(each)) == sorted(f"box.{n}" for n in range(70))


@pytest.mark.parametrize("query", ['"', "NEAR(", "*", "'; DROP TABLE items", "\ud800", "\0"])
def test_any_words_can_be_searched(page, query):
    assert page("search", query=query, category=query) == {"items": [], "more": False}


def test_a_long_text_is_listed_by_its_matching_passage(page, memory):
    memory.add("manual", "Nothing of note. " * 5_000 + "The fuse is behind the boiler.")
    found = page("search", query="fuse")
    assert "behind the boiler" in found["items"][0]["text"] and len(json.dumps(found)) < 2_000


def test_the_preview_is_what_prefetch_gives(page, memory):
    prompt = "Which port does Jellyfin listen on?"
    preview = page("preview", prompt=prompt, budget=700)
    assert preview["text"] == memory.prefetch(prompt, budget=700).text
    assert preview["size"] == len(preview["text"].encode()) <= preview["budget"] == 700
    best = next(hit for hit in preview["hits"] if hit["id"] == "jellyfin.port")
    assert best["score"] == pytest.approx(sum(best["signals"].values())) and best["score"] > 0
    assert "make check" in page("preview", prompt="How do I run the tests?", project="example.org/shop")["text"]
    assert "make check" not in page("preview", prompt="How do I run the tests?")["text"]


def test_looking_changes_nothing(page, db):
    with closing(sqlite3.connect(db)) as watcher:
        before = watcher.execute("PRAGMA data_version").fetchone()
        n = row(page, "nas.ip")
        page("preview", prompt="Where is the NAS?"), page("item", n=n), page("neighbours", n=n)
        page("review"), page("status"), page("events")
        page("conversations"), page("conversation", session="s1"), page("projects"), page("search", lapsed=True)
        assert watcher.execute("PRAGMA data_version").fetchone() == before


def test_an_item_has_its_source_history_and_activation(page, memory):
    item = page("item", n=row(page, "nas.ip"))
    assert (item["origin"]["id"], item["details"], item["unconfirmed"]) == ("said.1", {}, True)
    assert [version["number"] for version in item["versions"]] == [3, 2, 1]
    assert item["versions"][0]["diff"][1:3] == [["removed", "10.0.0.5"], ["added", "10.0.0.42"]]
    memory.show("nas.ip")
    used = page("item", n=item["n"])["activation"]
    assert used["uses"] == 1 and used["level"] > item["activation"]["level"]


def test_an_item_learned_from_a_turn_shows_that_turn(page, memory):
    memory.sync_turn("Remember that my bike lock code is 8264", "Noted.")
    learned = page("review")["extracted"]["cases"][0][0]
    assert "8264" in learned["text"] and learned["origin"]["text"] == "Remember that my bike lock code is 8264"


def test_a_long_history_is_cut_and_keeps_its_numbers(page, memory):
    memory.import_records(fact("counter", f"Count {n}", at=1_700_000_000 + n) for n in range(1, 61))
    versions = page("item", n=row(page, "counter"))["versions"]
    assert [version["number"] for version in versions] == list(range(60, 10, -1))
    page("revert", id="counter", project="", to=11)
    assert memory.show("counter")["text"] == "Count 11"


def test_a_change_reaches_the_projects_item_and_never_the_global_one(page, memory):
    memory.add("tests.command", "Run pytest")
    shop = {"id": "tests.command", "project": "example.org/shop"}
    page("update", **shop, fields={"text": "Run make test"})
    assert memory.show(**shop)["text"] == "Run make test"
    page("forget", **shop)
    assert "no longer stored" in page("forget", code=409, **shop)["error"]
    assert memory.show("tests.command")["text"] == "Run pytest"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("update", {"fields": {"text": "Mine"}}),
        ("update", {"fields": {"confirm": True}}),
        ("revert", {"to": 1}),
        ("outcome", {"status": "success"}),
        ("dismiss", {}),
    ],
)
def test_no_change_is_made_to_what_has_changed_since_it_was_seen(page, memory, name, values):
    n, key = row(page, "photos.database"), {"id": "photos.database", "project": ""}
    seen = page("item", n=n)["stamp"]
    newer = memory.update("photos.database", text="Move it to MariaDB")
    page(name, code=412, **key, **values, stamp=seen)
    assert memory.show("photos.database", peek=True).items() >= newer.items()
    seen = page("item", n=n)["stamp"]
    memory.update("photos.database", pinned=True, helpful=True)
    page(name, **key, **values, stamp=seen)


def test_a_proposal_that_was_not_seen_is_not_turned_down(page, memory):
    seen = page("review")["proposal"]["cases"][0][0]["stamp"]
    memory.import_records([fact("backup.time", "Backups run at noon", source="model")])
    page("dismiss", code=412, id="backup.time", project="", stamp=seen)
    assert len(memory.show("backup.time")["conflicts"]) == 2


def test_nobody_can_write_between_the_check_and_the_change(page, db, monkeypatch):
    def stamp(store, item):
        with closing(sqlite3.connect(db, timeout=0)) as other, pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN IMMEDIATE")
        return "newer"

    monkeypatch.setattr(shapes, "stamp", stamp)
    page("update", code=412, id="nas.ip", project="", fields={"text": "Mine"}, stamp="older")


def test_a_project_is_named_as_stored_even_if_its_folder_has_another_name_now(page, memory, home):
    memory.import_records([fact("old", "From before", project=str(home))])
    assert keys(page("search", project=str(home))) == ["old"]
    page("update", id="old", project=str(home), fields={"pinned": True})
    assert page("search", project=str(home))["items"][0]["pinned"]


def test_the_end_of_a_link_can_be_pinned_and_described(page, memory):
    page("update", id="router", project="", fields={"pinned": True})
    assert memory.show("router").items() >= {"text": "router", "pinned": True}.items()
    page("update", id="router", project="", fields={"text": "The box in the hall"})
    assert keys(page("search"))[0] == "router"


def test_forget_takes_the_messages_on_request(page, db):
    key, n = {"id": "nas.ip", "project": ""}, row(page, "nas.ip")
    page("forget", **key, messages=True)
    page("item", code=409, n=n)
    assert b"10.0.0.42" not in b"".join(file.read_bytes() for file in db.parent.glob("memory.db*"))


def test_the_review_list_empties_as_it_is_worked_through(page, memory):
    assert page("waiting") == 4
    assert (cases(page, "proposal"), cases(page, "pending")) == ([["backup.time"]], [["photos.database"]])
    assert cases(page, "extracted") == [["nas.ip"], ["family.sister"]]
    page("dismiss", id="backup.time", project="")
    page("outcome", id="photos.database", project="", status="success", lesson=" ")
    for key in ("nas.ip", "family.sister"):
        page("update", id=key, project="", fields={"confirm": True})
    assert page("waiting") == 0
    assert "02:00" in memory.show("backup.time")["text"]


def test_a_pair_that_optimize_noticed_can_be_kept(page, memory):
    memory.add("printer.a", "The office printer is on the second floor in room 12")
    memory.add("printer.b", "The office printer is on the second floor in room 14")
    memory.optimize()
    assert [sorted(case) for case in cases(page, "conflict")] == [["printer.a", "printer.b"]]
    page("dismiss", id="printer.a", project="", other="printer.b")
    assert cases(page, "conflict") == []


def test_a_hub_is_shown_a_page_at_a_time(page, memory):
    memory.import_records(link(f"vm{n:02}", "runs_on", "host") for n in range(30))
    memory.link("host", "router", "behind")
    host = page("nodes")[0]
    assert (host["id"], host["degree"]) == ("host", 31)
    last = page("neighbours", n=host["n"], page=2)
    assert [end["id"] for end in last["incoming"]["links"]] == [f"vm{n}" for n in range(24, 30)]
    assert (last["pages"], last["relations"]) == (3, [["runs_on", 30], ["behind", 1]])
    chosen = page("neighbours", n=host["n"], relation="behind")
    assert (chosen["incoming"]["total"], [end["id"] for end in chosen["outgoing"]["links"]]) == (0, ["router"])


def test_events_stay_in_the_order_in_which_they_happened(page, memory):
    memory.update("event.1", text="The backup failed")
    events = page("events")
    assert keys(events) == ["event.3", "event.2", "event.1"]
    assert keys(page("events", until=events["items"][1]["at"])) == ["event.2", "event.1"]
    assert keys(page("events", category="error")) == ["event.1"]
