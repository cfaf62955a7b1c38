import pytest

from _agy_memory.text import compare
from _agy_memory.upkeep import duplicates
from _agy_memory.upkeep.run import Run
from tests.support import fact, ids, link, message
from tests.upkeep.support import ago, episode, event, is_sound, optimized, stored

pytest_plugins = ["tests.stand_ins"]

BASE = "The nightly backup of the photo library runs on the storage server"


def test_exact_duplicates_merge_and_keep_links_and_history(memory):
    memory.add("nas.ip", "The NAS IP is 10.0.0.4")
    memory.add("nas.ip", "The NAS IP is  10.0.0.5.", keywords="synology", pinned=True, category="home")
    memory.add("infra.nas.ip", "The NAS IP is 10.0.0.5", keywords="storage")
    memory.import_records([link("immich", "hosted_on", "nas.ip"), link("nas.ip", "stands_in", "cellar")])
    before = list(memory.export_records())

    assert optimized(memory)["merge"]["merged"] == [["infra.nas.ip", "nas.ip"]]

    kept = memory.show("infra.nas.ip", history=True)
    assert (kept["keywords"], kept["pinned"], kept["category"]) == ("storage, synology", True, "home")
    assert [past["text"] for past in kept["revisions"]] == ["The NAS IP is 10.0.0.4", "The NAS IP is  10.0.0.5."]
    ends = {(each["source"], each["target"]) for each in kept["links"]}
    assert ends == {("immich", "infra.nas.ip"), ("infra.nas.ip", "cellar")}
    assert ids(memory.search("synology"))[0] == "infra.nas.ip"
    assert is_sound(memory)
    memory.import_records(before)
    optimized(memory)
    assert list(stored(memory, "fact")) == ["infra.nas.ip"]


@pytest.mark.parametrize(
    "records",
    [
        [
            fact("alice.allergy", "Allergic to peanuts, carries a pen"),
            fact("bob.allergy", "Allergic to peanuts, carries a pen"),
        ],
        [fact("port.nas", "Runs on port 8080"), fact("port.wiki", "Runs on port 8080")],
        [fact("host.pve-01", BASE), fact("host.pve-02", BASE)],
        [fact("order.12345678", BASE), fact("order.87654321", BASE)],
        [fact("note.20260508", BASE), fact("note.20260509", BASE)],
        [fact("backup", BASE, project="one"), fact("note.backup", BASE, project="two")],
        [fact("backup", BASE), fact("note.backup", BASE) | {"kind": "learning"}],
        [fact("backup", BASE, details={"context": "at home"}), fact("note.backup", BASE, details={"context": "work"})],
        [fact("backup", BASE), fact("note.backup", BASE), link("backup", "differs_from", "note.backup")],
        [message("one", BASE), message("two", BASE)],
        [event("one", BASE, session="s1"), event("two", BASE, session="s2")],
    ],
)
def test_the_same_text_is_not_always_the_same_item(memory, records):
    memory.import_records(records)
    optimized(memory, consolidate=True)
    assert len(stored(memory)) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("at 10.0.0.5", "at 10.0.0.50"),
        ("", "pve-01"),
        ("with 2 disks", "with 3 disks"),
        ("with disks", "with two disks"),
        ("at 5 degrees", "at -5 degrees"),
        ("for $5", "for €5"),
        ("since 2026-05-08", "since 2026-05-09"),
        ("", "on Monday"),
        ("and is encrypted", "and is not encrypted"),
        ("and we do check it", "and we don't check it"),
        ("und ist verschlüsselt", "und ist nicht verschlüsselt"),
        ("by plan A", "by plan B"),
        ("from 10.0.0.5 to 10.0.0.6", "from 10.0.0.6 to 10.0.0.5"),
        ("of Anna", "of Ben"),
        ("加密", "不加密"),
    ],
)
def test_items_that_differ_in_what_matters_never_merge(memory, one, other):
    memory.import_records([fact("backup", f"{BASE} {one}"), fact("note.backup", f"{BASE} {other}")])
    optimized(memory, consolidate=True)
    assert len(stored(memory)) == 2


def test_repeated_events_become_the_last_with_a_count(memory):
    memory.import_records(event(f"e{days}", "The disk is full", days, category="error") for days in (3, 1, 2))
    optimized(memory)
    memory.import_records([event("e0", "The disk is full", category="error")])
    optimized(memory)
    ((key, kept),) = stored(memory).items()
    assert (key, kept["details"]["repeats"], len(kept["revisions"])) == ("e0", 4, 3)


def test_near_duplicates_are_reported_and_merge_only_on_request(memory):
    memory.import_records([fact("backup", f"{BASE} downstairs", at=ago(2)), fact("note.backup", BASE, at=ago(1))])
    assert optimized(memory)["merge"]["near_duplicates"] == [["note.backup", "backup"]]
    assert memory.status()["to_review"] == 1
    assert optimized(memory, consolidate=True)["merge"]["near_duplicates"] == []
    (kept,) = stored(memory).values()
    assert kept["text"] == f"{BASE} downstairs" and BASE in [past["text"] for past in kept["revisions"]]


def test_a_models_fuller_text_does_not_replace_the_users(memory):
    memory.import_records([fact("backup", f"{BASE} downstairs", source="model"), fact("note.backup", BASE)])
    assert optimized(memory, consolidate=True)["merge"]["merged"] == []


def test_possible_conflicts_are_listed_until_they_are_settled(memory):
    texts = {
        "staging.ip": "Staging server IP is 192.168.1.50",
        "infra.staging.address": "The staging IP is 192.168.1.150",
        "anna.coffee": "Anna drinks coffee",
        "anna.drinks": "Anna never drinks coffee",
        "editor": "My favourite code editor is Vim",
        "user.editor": "My favourite code editor is Emacs",
        "pve-01": "pve-01 runs Proxmox on ZFS",
        "pve-02": "pve-02 runs Proxmox on ZFS",
        "v6.heron": "The IPv6 address of heron in the home network is fd00::1",
        "v6.falcon": "The IPv6 address of falcon in the home network is fd00::2",
        "nas.port": "Listens on port 80",
        "wiki.port": "Listens on port 81",
    }
    memory.import_records(fact(key, text) for key, text in texts.items())
    found = optimized(memory)["merge"]["possible_conflicts"]
    assert found == [["user.editor", "editor"], ["anna.drinks", "anna.coffee"], ["infra.staging.address", "staging.ip"]]
    memory.update("editor", text="I use Emacs")
    duplicates.dismiss(memory._store, memory._caller.item("anna.coffee"), memory._caller.item("anna.drinks"))
    assert memory.status()["to_review"] == 1
    memory.forget("staging.ip")
    assert memory.status()["to_review"] == 0


def test_comparisons_grow_with_the_items_and_not_with_their_pairs(memory, monkeypatch):
    compared, disagreement = [], compare.disagreement
    monkeypatch.setattr(compare, "disagreement", lambda *pair: compared.append(pair) or disagreement(*pair))
    memory.import_records(fact(f"host{n}.system", f"{BASE} {n % 3}") for n in range(300))
    assert optimized(memory)["merge"]["merged"] == []
    assert 0 < len(compared) < 300 * 10


REORDERED = {
    "backup": f"{BASE} at 10.0.0.5",
    "note.backup": "The storage server at 10.0.0.5 runs the nightly photo library backup",
}
WORDED = "The nightly photo library backup runs on the storage server at 10.0.0.5"


def ask(memory, model, source, **reply):
    memory.import_records(fact(key, text, source=source) for key, text in REORDERED.items())
    model.says({"ids": list(REORDERED), "text": WORDED} | reply)
    return optimized(memory, consolidate=True)["merge"]


def test_a_model_words_the_merge_of_extracted_items(memory, model):
    assert ask(memory, model, "model")["reworded"] == 1
    (kept,) = stored(memory).values()
    assert (kept["text"], {past["text"] for past in kept["revisions"]}) == (WORDED, set(REORDERED.values()))


def test_for_the_users_own_words_it_only_proposes_and_only_once(memory, model):
    assert ask(memory, model, "")["proposed"] == 1
    assert {key: record["text"] for key, record in stored(memory).items()} == REORDERED
    assert [each["text"] for key in REORDERED for each in memory.show(key).get("conflicts", ())] == [WORDED]
    assert optimized(memory, consolidate=True)["merge"]["proposed"] == 0


@pytest.mark.parametrize(
    "reply",
    [
        {"ids": ["backup"]},
        {"ids": [" backup ", "note.backup"]},
        {"text": BASE},
        {"text": WORDED + "0"},
        {"text": WORDED + " since 2026-05-08"},
        {"text": "A server is at 10.0.0.5"},
        {"text": None},
    ],
)
def test_a_merge_that_loses_or_invents_something_is_refused(memory, model, reply):
    assert ask(memory, model, "model", **reply)["refused"] == 1
    assert {key: record["text"] for key, record in stored(memory).items()} == REORDERED


def test_an_edit_while_the_model_works_stands(memory, model, cli):
    memory.import_records(fact(key, text, source="model") for key, text in REORDERED.items())
    model.says(lambda _: cli("add", "--id", "backup", "--fact", "No more") and {"ids": list(REORDERED), "text": WORDED})
    optimized(memory, consolidate=True)
    assert {key: record["text"] for key, record in stored(memory).items()} == REORDERED | {"backup": "No more"}


def test_an_old_episode_is_summarised_and_stays_old(memory, model):
    story = "We moved the shares to 10.0.0.5. " + "It went slowly and we talked a lot about it. " * 30
    memory.import_records([episode("old", 100, text=story, source="model"), episode("new", 1, text=story + "Still.")])
    model.says({"ids": ["old"], "text": "The shares moved slowly to 10.0.0.5."})
    optimized(memory)
    assert model.requests == []
    optimized(memory, consolidate=True)
    old = stored(memory)["old"]
    assert (old["text"], old["status"]) == ("The shares moved slowly to 10.0.0.5.", "historic")
    assert (old["revisions"][0]["text"], len(model.requests)) == (story, 1)


def test_a_key_that_was_merged_away_still_leads_to_the_item(memory):
    memory.import_records([fact("nas.ip", "The NAS is at 10.0.0.5"), fact("infra.nas.ip", "The NAS is at 10.0.0.5")])
    optimized(memory)
    memory.add("nas.ip", "The NAS is at 10.0.0.9")
    assert {key: each["text"] for key, each in stored(memory).items()} == {"infra.nas.ip": "The NAS is at 10.0.0.9"}
    assert memory.forget("nas.ip")["forgotten"] == ["infra.nas.ip"]


@pytest.mark.parametrize("session", ["the same", "number {}"])
def test_a_command_that_is_repeated_takes_no_more_room(memory, session):
    sizes = []
    for night in range(8):
        logged = {"category": "action", "source": "log", "session": session.format(night)}
        memory.import_records(event(f"a{night}.{n}", "Ran make", 20 - night - n / 99, **logged) for n in range(10))
        optimized(memory)
        sizes.append(len(str(list(memory.export_records()))))
    assert [each["details"]["repeats"] for each in stored(memory).values()] == [80]
    assert max(sizes) - min(sizes) < 20


def test_a_secret_that_only_its_key_gives_away_is_not_sent_to_be_merged(memory, model):
    memory.add("router.password", "Tr0ub4dor3xK9")
    duplicates._rewrite(Run(memory._store), (memory._caller.item("router.password"),))
    assert model.shown(0) == [{"id": "router.password", "text": "[redacted]"}]
