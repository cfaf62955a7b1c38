"""In a real Chromium: a project's notes, the digest, sharing, insights, and the search for conversations."""

import subprocess
import threading

import pytest

from _agy_memory.project import project_of
from _agy_memory.store import usage
from tests.interop.chromium import CONTROL, DOWN, ENTER, SELECT_ALL
from tests.interop.test_page import OVERFLOWS
from tests.stand_ins import noting, queue_turn
from tests.support import conversation, fact, usage_of
from tests.web_support import SHOP, ago

pytest_plugins = ["tests.interop.chromium", "tests.stand_ins"]

TURNS = (
    ("Move the checkout to the new payment API", "It pays through the new API now."),
    ("staging is 10.0.0.7 now. no co-author line pls", "Understood. The build needs npm run codegen first."),
)
DIGEST = noting(
    {"id": "staging", "text": "The staging server is 10.0.0.7.", "quote": "staging is 10.0.0.7 now"},
    {"id": "commits", "kind": "rule", "text": "Commits carry no co-author line.", "quote": "no co-author line pls"},
    {"id": "build", "kind": "fix", "text": "Run npm run codegen before the build.", "quote": "needs npm run codegen"},
    title="Checkout on the new API",
    summary="The checkout was migrated, and is on staging.",
    open=["Move the refunds"],
)


def digested(memory, model, project=SHOP):
    model.says(DIGEST)
    for turn in TURNS:
        queue_turn(memory, *turn, project=project)
    memory.digest()


def home_of(visit, records=()):
    (page := visit(records)).go("Home")
    page.find(".digest")
    return page


def test_home_has_each_note_with_its_quotation_its_turn_and_its_uses(visit, memory, model):
    digested(memory, model)
    with memory._store.writing() as store:
        for days in (1, 2):
            usage.note_handed(store, "later", [memory._caller.item("staging", SHOP)], ago(days))
    page = home_of(visit, [fact("old", "Staging was in the cellar", project=SHOP, expires="2020-01-01")])
    assert page.texts("h1") == [SHOP] and "cellar" not in page.texts("main")[0]
    assert page.texts("section > h2")[:4] == ["Open work", "Rules", "Fixes and lessons", "Facts"]
    assert page.texts("blockquote") == ["no co-author line pls", "needs npm run codegen", "staging is 10.0.0.7 now"]
    assert "Given 2 times" in page.texts(".belief")[-1] and "Not given yet" in page.texts(".belief")[0]
    page.click("a", "Go to its turn")
    page.find(".turn.meant:nth-child(2)", "no co-author line")
    page.go("Home")
    page.click("a.card", "Move the refunds")
    page.find("h1", "Checkout on the new API")
    page.find(".summary", "was migrated")


def test_what_is_new_comes_first_and_one_key_settles_a_note(visit, memory, model):
    page = home_of(visit, [fact("tests", "Run make check", project=SHOP)])
    assert page.texts("section > h2")[0] == "Facts"
    digested(memory, model)
    page.send("refresh")
    page.find("section:first-of-type h2", "New since your last visit3")
    first, second, third = page.texts("section:first-of-type .card code")
    page.press("c")
    page.find("h2", "New since your last visit2")
    assert "source" not in memory.show(first, project=SHOP, peek=True)
    page.press("d")
    page.find("#toast", "rank lower")
    assert usage_of(memory, second, SHOP)[1] < 0
    page.press(DOWN + "f")
    page.click("dialog button", "Forget")
    page.find("h2", "New since your last visit1")
    assert {second, third} & {record["id"] for record in memory.list(project=SHOP)} == {second}
    page.type("section:first-of-type a.card", "e")
    page.type("textarea", SELECT_ALL + "A code of conduct: defer")
    page.type("textarea", CONTROL + ENTER)
    page.find("#toast", "Saved")
    assert memory.show(second, project=SHOP)["text"] == "A code of conduct: defer"


def test_past_conversations_are_digested_with_their_cost_and_progress(visit, memory, model):
    may_answer = threading.Event()
    model.says(lambda _: may_answer.wait(60) and DIGEST)
    page = home_of(visit, conversation("past", 3, *TURNS, project=SHOP))
    page.click("button", "Digest past")
    page.find("dialog", "1 conversation, in 1 call")
    assert model.requests == []
    page.click("dialog button", "Start")
    page.find(".progress", "0 of 1 call")
    may_answer.set()
    page.find("section:first-of-type h2", "New since your last visit3")
    page.find(".digest dd", "1 call, ")


def test_a_digest_waits_for_the_end_of_a_pause(visit, memory, model):
    queue_turn(memory, *TURNS[1], project=SHOP)
    memory.pause(project=SHOP)
    page = home_of(visit)
    page.find(".digest dd", "1 conversation, of which 1 until recording resumes")
    page.click("button", "Digest past")
    page.find("#toast", "nothing that can be digested now")
    assert model.requests == []


def test_only_the_ticked_notes_are_shared(visit, memory, model, server, home):
    subprocess.run(["git", "init", "-q", top := home / "shop"], check=True)
    server.project = project_of(str(top))
    digested(memory, model, server.project)
    memory.add("laptop", "My laptop has 8 GB", project=str(top))
    page = home_of(visit)
    page.click("a", "Share with")
    page.click("label", "staging")
    page.find("dd", "about you")
    memory.add("unseen", "The queue runs on Redis", project=str(top))
    page.click("button", "Write the file")
    page.find("#toast", "Written")
    written = (top / ".agy-memory.md").read_text()
    assert [word for word in ("co-author", "codegen", "10.0.0.7", "laptop", "Redis") if word in written] == [
        "co-author",
        "codegen",
    ]
    assert len(page.texts("label.check")) == 2
    page.look(width=320)
    assert not page.run(OVERFLOWS)


@pytest.mark.parametrize("words", ["migrated", "paym", "co-author"])
def test_conversations_are_searched_by_summary_and_turns(visit, memory, model, words):
    digested(memory, model)
    page = visit(conversation("theme", 0, ("Give the blog a dark theme", "Done.")))
    page.go("Conversations")
    page.find("a.card", "dark theme")
    page.type("input", words)
    page.find(".live > div > .list")
    assert page.texts("a.card .text") == [DIGEST["title"], DIGEST["summary"]]


def test_insights_show_what_had_to_be_repeated(visit):
    told = [("Install the packages", "I ran npm."), ("No, use pnpm instead of npm", "Done.")]
    page = visit([record for age in (10, 12) for record in conversation(f"s{age}", age, *told, project=SHOP)])
    page.go("Insights")
    page.find(".empty", "Nothing in this time")
    page.click("option", "Last 30 days")
    page.find("h2", "Corrections that you had to repeat")
    page.find(".command", "--category rule")
    page.click("a.card", "(2 conversations)")
    page.find(".turn.meant", "use pnpm")
