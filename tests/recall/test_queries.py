"""What a prompt finds, and what it must not."""

import pytest

from _agy_memory.recall import pipeline
from _agy_memory.store.read import Filter
from tests.support import fact, ids, link

TEXTS = {
    "node": "pve-01 is the Proxmox node",
    "bucket": "R2 holds the DB dumps",
    "kiosk": "The kiosk is written in C#",
    "engine": "The engine is written in C++",
    "config": "Secrets live in .env",
    "vault": "Vaultwarden listens on port 8222",
    "media": "Jellyfin listens on port 8096",
    "printer": "The printer has MAC 00:00:5E:00:53:1A",
    "camera": "The camera has MAC 00:00:5E:00:53:1B",
    "dumps": "Nightly copies go to /srv/backup",
    "waste": "Der Müll wird donnerstags abgeholt",
    "meter": "Der Stromzähler hängt im Keller",
    "rent": "Die Miete beträgt 900 Euro",
    "sister": "My sister is a nurse",
    "zh": "上海办公室用Nginx做代理",
    "ru": "Ключи от дачи лежат в коробке",
    "wine": "The cellar holds forty bottles of claret",
    **{f"h{end}": f"Machine {name} has IP 192.168.1.{end}" for end, name in zip((5, 15, 50, 151), "WXYZ", strict=True)},
}


@pytest.fixture
def stored(memory):
    memory.import_records(fact(key, text) for key, text in TEXTS.items())
    return memory


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("pve-01", "node"),
        ("R2", "bucket"),
        ("DB", "bucket"),
        ("C#", "kiosk"),
        ("what is in C++?", "engine"),
        (".env", "config"),
        ("192.168.1.5", "h5"),
        ("who has 192.168.1.50?", "h50"),
        ("curl 192.168.1.15:8080 hangs", "h15"),
        ("GET http://192.168.1.15:8080/health hangs", "h15"),
        ("Failed to connect to /192.168.1.15:443", "h15"),
        ("who ends in .151?", "h151"),
        ("nas:8096", "media"),
        ("00-00-5e-00-53-1a", "printer"),
        ("vaultw", "vault"),
        ("vaultw*", "vault"),
        ("vaultwraden port", "vault"),
        ("办公室在哪里", "zh"),
        ("nginx", "zh"),
        ("где ключ?", "ru"),
        ("Muell", "waste"),
        ("Mu\u0308ll", "waste"),
        ("Wo ist der Zähler?", "meter"),
        ("Wie hoch ist die Monatsmiete?", "rent"),
        ("how much is the rent?", "rent"),
        ("Was macht meine Schwester?", "sister"),
        ("/srv/backup is full", "dumps"),
        ("192.168.1.51", ""),
        ("which machine has IP 192.168.1.51?", ""),
        ("what listens on port 8097?", ""),
        ("00:00:5E:00:53:1C", ""),
        ("pve-10", ""),
        ("battles", ""),  # a common word is no typo of "bottles"
        ("port this snippet to Haskell", ""),
    ],
)
def test_prefetch_finds_exactly(stored, prompt, expected):
    assert ids(stored.prefetch(prompt)) == expected.split()


@pytest.mark.parametrize("text", ["don't", "a/b", '"', "NEAR(", "x:y", "*", "AND", "a OR -b", "^x", "\\", "'; --", "|"])
def test_query_syntax_is_text(stored, text):
    stored.add("odd", f"A walrus said {text}")
    assert ids(stored.search(f"{text} walrus {text}"))[0] == "odd"
    assert ids(stored.search(text))[:1] in ([], ["odd"])


def test_a_short_word_counts(stored):
    assert sorted(ids(stored.search("IP"))) == ["h15", "h151", "h5", "h50"]


def test_search_does_not_answer_with_twins_either(stored):
    assert ids(stored.search("machine with IP 192.168.1.50")) == ["h50"]


def test_in_a_paste_the_holder_leads_and_an_unknown_identifier_bars_only_its_twins(stored):
    filler = "The retry loop backed off again and logged nothing new about the queue. " * 25
    assert ids(stored.prefetch(f"{filler} Jellyfin listens there. peer=192.168.1.15 {filler}"))[0] == "h15"
    assert ids(stored.prefetch(f"{filler} machine IP 192.168.1.51 {filler} Which port does Jellyfin use?")) == ["media"]


def test_a_megabyte_paste_is_read_at_its_ends(stored):
    assert ids(stored.prefetch("lorem ipsum dolor\n" * 60_000 + "Which port does Jellyfin use?")) == ["media"]


@pytest.mark.parametrize("size", [5, 6_000])
def test_the_threshold_holds_at_any_size(memory, size):
    others = (fact(f"f{n}", f"Service svc{n} listens on port {10_000 + n} behind the proxy") for n in range(size))
    memory.import_records([fact("dentist", "My dentist is Dr. Okafor"), *others])
    assert ids(memory.prefetch("who is my dentist?")) == ["dentist"]
    assert ids(memory.prefetch("which port does svc3 listen on?")) == ["f3"]
    assert ids(memory.prefetch("port this snippet to Haskell")) == []
    assert len(memory.search("proxy port")) == min(size, 10)


def test_a_filter_finds_its_few_among_many(memory):
    many = (fact(f"f{n}", f"backup number {n}", project="other") for n in range(3_000))
    memory.import_records([fact("mine", "The backup is weekly", category="home"), *many])
    assert (
        ids(memory.prefetch("when is my backup?"))
        == ids(memory.search("backup", category="home", project="*"))
        == ["mine"]
    )


def test_links_lead_both_ways_and_by_their_words(memory):
    memory.import_records(
        [
            fact("kestrel", "Kestrel is the small PC in the hall"),
            fact("immich", "Immich has the photos"),
            fact("ann", "Ann Lee, extension 12"),
            link("immich", "hosted_on", "kestrel"),
            link("immich", "maintained_by", "ann"),
        ]
    )
    assert ids(memory.prefetch("what is hosted on kestrel?"))[0] == "immich"
    assert ids(memory.prefetch("where is Immich hosted?"))[0] == "kestrel"
    assert ids(memory.prefetch("who maintains Immich?"))[0] == "ann"


def test_a_links_bare_end_shows_only_when_it_is_asked_for(memory):
    memory.add("beelink", "The Beelink is in the hall")
    memory.link("service.immich", "beelink", "hosted_on")
    assert ids(memory.prefetch("what is hosted on beelink?")) == ["service.immich", "beelink"]
    assert ids(memory.prefetch("where is the beelink?")) == ids(memory.prefetch("where is Immich?")) == ["beelink"]


def test_a_hub_does_not_flood(memory):
    services = [fact(f"s{n}", f"Service number {n}") for n in range(200)]
    memory.import_records(
        [fact("hub", "Kestrel is the PC"), *services, *(link(s["id"], "on", "hub") for s in services)]
    )
    found = ids(memory.prefetch("reboot kestrel"))
    assert found[0] == "hub" and len(found) <= 3


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({"status": "active"}, {"status": "historic"}),
        ({"importance": 0.9}, {}),
        ({}, {"confidence": 0.4}),
        ({}, {"source": "model"}),
    ],
)
def test_status_importance_and_confidence_nudge(memory, better, worse):
    records = [fact("b", "Roof repair with Ann", **better), fact("w", "Roof repair with Bob", **worse)]
    memory.import_records(record | {"kind": "episode"} for record in records)
    assert ids(memory.search("roof repair")) == ["b", "w"]


def test_near_duplicates_take_one_place_unless_a_number_differs(memory):
    texts = ["The gate code is 4711", "the gate code is 4711!", "The gate code is 4712"]
    memory.import_records(map(fact, ["gate", "gate.code", "home.gate"], texts))
    assert sorted(hit.text[-5:].strip("! ") for hit in memory.search("gate code")) == ["4711", "4712"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("graf", ["grafana"]),
        ("stag", ["staging"]),
        ("192.168.1", ["grafana", "staging"]),
        ("192.168.", ["grafana", "staging"]),
        ("192.168.1.5", ["staging", "grafana"]),
        ("do", ["staging"]),
        ("docker-comp", ["staging"]),
    ],
)
def test_the_word_that_is_being_typed_is_a_beginning(memory, typed, found):
    memory.add("staging", "Staging runs with docker-compose at 192.168.1.5")
    memory.add("grafana", "Grafana listens at 192.168.1.50")
    hits = ids(pipeline.search_as_typed(memory._store, typed, Filter(), 10))
    assert hits == found if typed.endswith("5") else sorted(hits) == found
    assert ids(pipeline.search_as_typed(memory._store, "192.168.1.5 ", Filter(), 10)) == ["staging"]


def test_a_clause_keeps_some_worth_without_its_verb(memory):
    memory.add("build.tool", "We build with make")
    found = memory.prefetch("How do I deploy to Cloud Run? Do I run make?", explain=True)
    assert [hit.id for hit in found.hits + found.near_misses] == ["build.tool"]
