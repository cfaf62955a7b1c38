"""In a real Chromium: finding a memory, finding the way back, and learning why the agent finds it or not."""

import re

import pytest

from tests.interop.chromium import SELECT_ALL
from tests.support import fact, link
from tests.web_support import BLOG, SHOP, ago

pytest_plugins = ["tests.interop.chromium"]

CHOSEN = "option:checked"


@pytest.mark.parametrize(("typed", "key"), [("graf", "dash"), ("stag", "host"), ("192.168.1", "tv"), ("do", "ci")])
def test_typing_finds_beginnings(visit, typed, key):
    texts = {
        "dash": "Grafana shows the dashboards",
        "host": "Staging runs in the cellar",
        "tv": "The TV is at 192.168.1.50",
        "ci": "Docker builds the images",
    }
    page = visit(fact(*each) for each in texts.items())
    page.press(typed)
    page.find("h2", "Best matches")
    assert page.texts("a.card code") == [key]
    page.go("Graph")
    page.press(typed)
    page.find("a.node", texts[key])


def test_a_filter_stays_in_sight_after_its_last_item_is_gone(page):
    page.click("option", "family (1)")
    page.click("a.card", "birthday")
    page.click("button", "Forget")
    page.click("dialog button", "Forget")
    page.find(".empty", "fewer filters")
    page.find("option", "infra (")
    assert "family" in page.texts(CHOSEN)
    page.click("option", "Any category")
    page.find("a.card", "Jellyfin")


@pytest.mark.parametrize("view", ["Memories", "Conversations", "Timeline"])
def test_a_project_filter_stays_in_sight_after_the_project_is_gone(work, memory, view):
    work.go(view)
    work.click("option", SHOP)
    work.go("Status")
    memory.forget(project=SHOP, everything=True, yes=True)
    work.go(view)
    work.find(".empty")
    assert SHOP in work.texts(CHOSEN)


@pytest.mark.parametrize(("view", "kind"), [("Timeline", "event"), ("Memories", "fact")])
def test_back_keeps_the_place_in_a_long_list(visit, view, kind):
    page = visit({"kind": kind, "id": f"e{n}", "text": f"Step {n}.", "at": ago(n)} for n in range(80))
    page.go(view)
    page.click("button", "Show more")
    page.find("a.card", "Step 50.")
    page.run("document.querySelectorAll('a.card')[50].scrollIntoView({block: 'center'})")
    scrolled = page.run("return scrollY")
    page.click("a.card", "Step 50.")
    page.find("aside")
    page.send("back")
    page.find("a.card:focus", "Step 50.")
    assert page.run("return scrollY") == scrolled > 0 and len(page.texts("a.card")) == 60


def test_back_keeps_the_place_in_the_graph(visit):
    page = visit([link("router", "in", "hall"), *(link(f"vm{n:02}", "runs_on", "router") for n in range(40))])
    page.go("Graph")
    page.press("rout")
    page.find("h2", "Best matches")
    page.click("a.node", "router")
    page.click("option", "runs_on")
    page.click("button", "Next")
    page.click("a.node", "vm15")
    page.find(".centre", "vm15")
    page.send("back")
    page.find("a.node:focus", "vm15")
    assert (page.texts(CHOSEN), page.texts(".pager .note")) == (["runs_on (40)"], ["Page 2 of 4"])
    assert page.texts(".trail a") == ["Graph"]
    page.send("back")
    page.find("h2", "Best matches")
    assert page.values("input") == ["rout"]


def test_the_agents_view_shows_the_text_and_its_share_of_the_budget(page, memory):
    page.go("Agent")
    page.press(prompt := "Who has 10.0.0.42?")
    page.find(".reason", "It holds exactly what the prompt names: “10.0.0.42”.")
    given = memory.prefetch(prompt, peek=True).text
    assert page.texts("pre") == [given]
    page.find("h2", f"{len(given.encode())} of 4,000 bytes")
    page.type("textarea", SELECT_ALL + "thanks")
    page.find(".empty", "names no subject")


def test_the_agents_view_gives_reasons_in_words_and_explains_each_signal(page):
    page.go("Agent")
    page.press("Which port does Jellyfin listen on?")
    page.find("pre", "8096")
    reasons = page.texts(".reason")
    assert reasons[0] == "It is a rule or a preference, so it comes with every prompt."
    assert "“jellyfin”" in reasons[1] and "It matches too little of the prompt." in reasons
    assert not re.search(r"\d", "".join(reasons + page.texts(".signals")))
    assert {signal[2:] for signal in page.texts(".signal")} == set(page.texts(".legend dt")) >= {"words"}


def test_the_agents_view_says_that_a_memory_belongs_to_another_project(work):
    work.go("Agent")
    work.press("How is the blog published?")
    work.click("option", SHOP)
    work.find(".reason", f"It belongs to the project {BLOG}, which an agent that works in {SHOP} does not see.")
    work.click("option", BLOG)
    work.find("pre", "hugo deploy")
    assert "Out of reach" not in work.texts("main")[0]
