"""The routes of the timeline, the conversations and the projects."""

import pytest

from tests.support import fact, message
from tests.web_support import BLOG, SHOP, Client, add_work, ago, serving


@pytest.fixture
def page(memory):
    with serving(memory) as server:
        yield Client(server.access.address())


def moments(page, **filters):
    return [(each["type"], each["text"]) for each in page("events", overview=True, **filters)["items"]]


def test_each_choice_under_a_key_has_its_moments_and_a_pin_is_none(page, memory):
    memory.add_decision("queue", "Which queue?", "Redis")
    closed_at = memory.outcome("queue", "failure")["updated_at"]
    memory.update("queue", pinned=True)
    memory.add_decision("queue", "Which queue?", "Postgres")
    assert moments(page) == [("decision", "Postgres"), ("outcome", "Redis"), ("decision", "Redis")]
    assert page("events", overview=True)["items"][1]["at"] == closed_at
    assert moments(page, until=closed_at) == moments(page)[1:]
    assert moments(page, category="error") == moments(page, project=SHOP) == page("events")["items"] == []


def test_the_timelines_pages_hold_every_moment_once_and_in_order(page, memory):
    kinds = ("event", "decision")
    memory.import_records({"kind": kinds[n % 2], "id": f"k{n}", "text": f"{n}", "at": ago(n + 1)} for n in range(70))
    memory.outcome("k69", "success")
    pages = [moments(page, offset=offset) for offset in (0, 30, 60)]
    assert [text for each in pages for _, text in each] == ["69", *map(str, range(70))]


def test_a_conversation_that_only_stored_knowledge_has_no_handover(page, memory):
    memory.import_records([fact("tea", "Likes tea", session="quiet")])
    found = page("conversation", session="quiet")
    assert (found["handover"], found["items"], found["learned"][0]["id"]) == ({}, [], "tea")
    assert page("conversations")["items"] == []
    assert "no longer stored" in page("conversation", code=409, session="other")["error"]


def test_a_turn_of_many_steps_is_cut_but_keeps_its_failures(page, memory):
    def step(n):
        logged = {"kind": "event", "category": "action", "source": "log", "session": "s1", "at": ago(1) + n}
        outcome = "failure" if n == 140 else "success"
        return logged | {"id": f"a{n}", "text": f"Ran job {n}", "details": {"outcome": outcome}}

    memory.import_records([message("m", "Run them all", at=ago(2)), *map(step, range(150))])
    turn = page("conversation", session="s1")["items"][0]
    assert (len(turn["steps"]), turn["steps"][-1]["text"], turn["unlisted_steps"]) == (101, "job 140", 49)


def test_the_project_that_the_page_was_started_in_is_known_by_its_new_name(memory):
    add_work(memory)
    with serving(memory) as server:
        server.project, page = SHOP, Client(server.access.address())
        assert page("merge", project=SHOP, into=" store ")["name"] == "store"
        assert page("projects")["here"] == page("settings")["here"] == "store"
        assert "make check" in page("preview", prompt="How do I run the tests?")["text"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("merge", {"project": SHOP, "into": " "}),
        ("merge", {"project": SHOP, "into": "*"}),
        ("merge", {"project": SHOP, "into": SHOP}),
        ("pause", {"span": "soon"}),
        ("forget", {"project": SHOP}),
        ("forget_all", {}),
        ("forget_all", {"project": BLOG, "session": "checkout"}),
    ],
)
def test_an_unclear_request_changes_nothing(page, memory, name, values):
    add_work(memory)
    before = page("projects")
    page(name, code=400, **values)
    assert page("projects") == before


def test_resuming_everywhere_leaves_a_projects_own_pause(page):
    page("pause"), page("pause", project=BLOG)
    assert "paused everywhere" in page("resume", code=409, project=SHOP)["error"]
    page("resume", project="*")
    assert [each["project"] for each in page("projects")["paused"]] == [BLOG]
