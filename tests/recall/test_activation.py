import math
import random
from datetime import datetime, timedelta, timezone

import pytest

from _agy_memory import clock
from _agy_memory.clock import DAY
from _agy_memory.recall import activation
from _agy_memory.store import read, usage
from tests.support import fact, ids, link, message

LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture
def services(memory):
    memory.import_records(
        [
            fact("jellyfin", "Jellyfin listens on port 8096", at=LONG_AGO),
            fact("grafana", "Grafana listens on port 3000", at=LONG_AGO),
            fact("gitea", "Gitea listens on port 3300", at=LONG_AGO),
            fact("kestrel", "Kestrel has IP 10.0.0.5", at=LONG_AGO),
            fact("heron", "Heron has IP 10.0.0.6", at=LONG_AGO),
            link("jellyfin", "hosted_on", "kestrel"),
            link("grafana", "hosted_on", "heron"),
        ]
    )
    return memory


def level(memory, key, now):
    with memory._store.reading() as store:
        item = read.find(store, key, "")
        return activation.levels(store, [item], now)[item.n]


@pytest.mark.parametrize("seed", range(20))
def test_the_summary_is_close_to_the_exact_sum(seed):
    rng = random.Random(seed)
    now, exact, summary = 0, [], []
    for _ in range(rng.choice([3, 30, 1_000])):
        now += rng.expovariate(1 / rng.choice([600, DAY, 20 * DAY]))
        exact.append((now, rng.choice([usage.FULL, usage.INJECTED])))
        summary = usage.summarised([*summary, exact[-1]], now)
    assert len(summary) <= usage.MOST_USES
    for later in (now + DAY, now + 100 * DAY):
        expected = math.log(sum(weight * ((later - at) / DAY) ** -0.5 for at, weight in exact))
        assert activation.base_level(summary, later) == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize("key", ["jellyfin", "grafana"])
def test_what_was_fetched_comes_first_but_never_before_an_identifier(services, key):
    for _ in range(5):
        services.show(key)
    assert ids(services.search("port"))[0] == key
    assert ids(services.search(f"{key} port 3300"))[0] == "gitea"
    assert ids(services.prefetch("port this snippet to Haskell")) == []


def test_a_day_of_injections_counts_less_than_one_fetch(services):
    start = datetime.now(timezone.utc)
    services.show("grafana")
    before = level(services, "gitea", clock.now())
    for minutes in range(0, 24 * 60, 10):
        services.prefetch("gitea port?", now=start + timedelta(minutes=minutes))
    later = clock.now() + 2 * DAY
    assert before < level(services, "gitea", later) < level(services, "grafana", later)


def test_a_peek_is_no_use(services):
    before = level(services, "gitea", now := clock.now())
    services.show("gitea", peek=True)
    services.prefetch("gitea port?", peek=True)
    assert level(services, "gitea", now) == before


def test_each_conversation_has_its_subject(services):
    services.prefetch("Jellyfin is slow", session="a")
    services.import_records([message("m", "Grafana shows no data", session="b")])
    for session, service, host in (("a", "jellyfin", "kestrel"), ("b", "grafana", "heron")):
        assert ids(services.prefetch("restart it", session=session, peek=True))[0] == service
        assert ids(services.prefetch("what's the port?", session=session, peek=True))[0] == service
        assert ids(services.prefetch("and the IP?", session=session, peek=True))[0] == host
        for unrelated in ("is it raining?", "how do penguins stay warm?", "translate it into ancient Greek verse"):
            assert ids(services.prefetch(unrelated, session=session)) == []
    assert ids(services.prefetch("restart it")) == []


def test_associations_form_are_bounded_and_fade(services):
    services.import_records(fact(f"n{n}", f"Note {n}") for n in range(40))
    for n in range(40):
        services.show("gitea")
        services.show(f"n{n}")
    with services._store.reading() as store:
        gitea = read.find(store, "gitea", "").n
        fresh, faded = (usage.associates(store, gitea, clock.now() + days * DAY) for days in (0, 30))
    assert len(fresh) == usage.MOST_ASSOCIATIONS
    assert sum(faded.values()) == pytest.approx(sum(fresh.values()) / 2, rel=0.01)


def test_utility_reorders(services):
    with services._store.writing() as store:
        usage.reward(store, [read.find(store, "gitea", "")], 1)
        usage.reward(store, [read.find(store, "jellyfin", "")], -1)
    assert ids(services.search("listens"))[:3] == ["gitea", "grafana", "jellyfin"]


def test_a_dormant_item_sinks_but_answers_a_direct_question(memory):
    aside = "tidying the shed takes ages"
    memory.import_records([fact("key", "A spare key hangs in the shed", at=LONG_AGO)])
    assert ids(memory.prefetch(aside, peek=True)) == []
    assert ids(memory.prefetch("what hangs in the shed?", peek=True)) == ["key"]
    memory.show("key")
    assert ids(memory.prefetch(aside)) == ["key"]


def test_noise_is_off_unless_set_and_can_be_seeded(services, monkeypatch):
    def scores(noise):
        monkeypatch.setenv("AGY_MEMORY_NOISE", noise)
        return [round(hit.score, 6) for hit in services.search("port")]

    assert scores("") == scores("") != scores("0.5:1") == scores("0.5:1") != scores("0.5:2")
