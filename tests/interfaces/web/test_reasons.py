"""What the agent's view says of each memory."""

import re

import pytest

from _agy_memory.interfaces.web import agent, server
from tests.support import ROOT, conversation, fact, link
from tests.web_support import BLOG, SHOP, ago

# The modules that score for `prefetch`. These signals need a conversation under way, or move no score.
SCORING = ("candidates", "history", "activation", "meaning", "relevance")
NEVER_SHOWN = {"reranker", "conversation", "in this conversation", "referred to", "newer"}
OF_SEARCH_ONLY = {"history", "neighbours", "session", "that day", "tells when", "substance", "resolved"}


@pytest.fixture
def why(memory):
    def explained(records, prompt, group, **values):
        memory.import_records(records)
        found = server.call_route(server.Visit(memory._store, SHOP), "preview", {"prompt": prompt, **values})
        return {each["id"]: each["why"] for each in found[group]}

    return explained


def test_the_legend_has_every_signal_of_prefetch():
    source = "".join((ROOT / f"_agy_memory/recall/{name}.py").read_text() for name in SCORING)
    named = re.findall(r'(?:signals|shares)\["([^"]+)"\]|"([^"]+)": (?:weights|recent)\.', source)
    assert {one or other for one, other in named} - NEVER_SHOWN - OF_SEARCH_ONLY == agent.SIGNALS.keys()


def test_each_way_of_being_given_has_its_reason(why):
    records = [
        fact("door", "The door sticks", pinned=True),
        fact("immich", "Immich serves the photos"),
        fact("box", "A Beelink in the cellar"),
        link("immich", "hosted_on", "box"),
    ]
    assert why(records, "Where does Immich run?", "hits") == {
        "door": "It is pinned, so it comes with every prompt.",
        "immich": "It matches “immich” in the prompt.",
        "box": "It is linked to immich, which matches the prompt.",
    }


def test_a_handover_is_not_called_a_standing_rule(why):
    told = conversation("s1", 1, ("Speed up the invoice export", "It now streams the rows."), project=SHOP)
    assert all("about the work itself" in it for it in why(told, "Where were we?", "hits").values() or [""])


def test_a_twin_and_a_full_budget_are_told_as_such(why):
    records = [fact("tv", "The TV is at 192.168.1.51")]
    assert "only resembles" in why(records, "Is the TV at 192.168.1.50?", "near_misses")["tv"]
    assert "no room" in why([], "Where is the TV?", "near_misses", budget=80)["tv"]


def test_a_weak_match_is_told_without_its_score(why):
    records = [fact("jellyfin", "Jellyfin listens on port 8096"), fact("ferry", "The ferry leaves the port at noon")]
    missed = why(records, "Which port does Jellyfin listen on?", "near_misses")
    assert missed == {"ferry": "It matches too little of the prompt."}


def test_a_better_message_is_named_by_its_words(why):
    turn = ("Why does the invoice export hang on Kubernetes?", "The invoice export waits for a lock.")
    records = [*conversation("a", 1, turn), *conversation("b", 2, turn)]
    missed = why(records, "Why did the invoice export hang on Kubernetes?", "near_misses")
    assert "“Why does the invoice export hang on Kubernetes?”" in missed["b.0"]


def test_what_is_foreign_expired_or_overridden_is_out_of_reach(why):
    records = [
        fact("port", "Grafana listens on port 3000"),
        fact("port", "Grafana listens on port 3001", project=SHOP),
        fact("old", "The Grafana port is blocked", at="2020-01-01", expires="2020-02-01T10:00:00Z"),
        fact("theirs", "Grafana has port 4000", project=BLOG, pinned=True, at=ago(1)),
        fact("rule", "Write in English", project=BLOG, category="rule"),
    ]
    assert why(records, "Which port does Grafana have?", "out_of_reach") == {
        "theirs": f"It belongs to the project {BLOG}, which an agent that works in {SHOP} does not see.",
        "old": "It expired on 2020-02-01.",
        "port": agent.OVERRIDDEN,
    }
