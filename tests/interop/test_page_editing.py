"""In a real Chromium: nothing that is typed or stored is lost, and the user is told what a change does."""

import pytest

from tests.interop.chromium import CONTROL, ENTER, ESCAPE, SELECT_ALL
from tests.support import fact, message
from tests.web_support import BLOG, SHOP, ago

pytest_plugins = ["tests.interop.chromium"]

ASKS_BEFORE_CLOSING = "return !dispatchEvent(new Event('beforeunload', {cancelable: true}))"


def edit(page, text, typed):
    page.click("a.card", text)
    page.click("button", "Edit")
    page.type("textarea", SELECT_ALL + typed)


def test_a_refused_edit_keeps_what_was_typed(page):
    edit(page, "Jellyfin", "  ")
    page.type("form input", "A title" + ENTER)
    page.find("#toast", "it is empty")
    assert page.values("form input")[0] == "A title"
    assert page.refusals() == [400]


def test_an_edit_leaves_the_other_fields_as_they_are(visit, memory):
    page = visit([fact("note", text := "One\r\ntwo \x1b[31m\u202e", source="model", expires="2999-01-01T10:20:30Z")])
    page.click("a.card")
    page.find(".body", "two \ufffd[31m\ufffd")
    page.click("button", "Edit")
    page.type("form input", "A title" + ENTER)
    page.find("h2", "A title")
    kept = {"text": text, "title": "A title", "source": "model", "expires": "2999-01-01T10:20:30Z"}
    assert memory.show("note").items() >= kept.items()


def test_a_stale_editor_warns_and_overwrites_only_when_asked_again(page, memory):
    edit(page, "Jellyfin", "Jellyfin is on 8920")
    memory.add("jellyfin.port", "Jellyfin listens on port 9000")
    page.type("textarea", CONTROL + ENTER)
    page.find("form .warning", "port 9000")
    assert (page.values("textarea"), page.refusals()) == (["Jellyfin is on 8920"], [412])
    assert memory.show("jellyfin.port")["text"] == "Jellyfin listens on port 9000"
    page.click("button", "Save mine anyway")
    page.find(".body", "8920")
    assert "9000" in memory.show("jellyfin.port", history=True)["revisions"][-1]["text"]


def test_the_review_list_confirms_nothing_unseen(page, memory):
    page.go("Review")
    memory.import_records([fact("nas.ip", "The NAS is at 10.0.0.77", source="conversation")])
    page.click("button", "Confirm")
    page.find(".case", "10.0.0.77")
    page.find("#toast", "changed meanwhile")
    assert (memory.show("nas.ip")["source"], page.refusals()) == ("conversation", [412])


def test_a_draft_outlasts_closing_other_buttons_leaving_and_reloading(page, memory):
    edit(page, "The NAS is at", "The NAS is in the attic")
    page.type("textarea", ESCAPE)
    page.click("button", "Pin")
    page.find("button", "Edit your unsaved draft")
    page.go("Memories")
    page.send("refresh")
    page.click("a.card", "unsaved draft")
    page.find("textarea")
    assert page.values("textarea") == ["The NAS is in the attic"] and page.texts("form .warning") == []
    assert page.run(ASKS_BEFORE_CLOSING)
    page.click(".version:last-child button")
    page.find("form .warning", "hall cupboard")
    page.click("button", "Discard")
    assert page.texts(".panel button")[0] == "Edit" and not page.run(ASKS_BEFORE_CLOSING)


def test_a_typed_lesson_outlasts_the_other_rows_buttons_and_a_reload(page, memory):
    page.go("Review")
    page.type(".pendings input", lesson := "Postgres copes with two writers")
    page.click("button", "Keep as it is")
    page.find("#waiting", "3")
    page.send("refresh")
    page.click(".pendings a.card")
    page.find("aside")
    assert page.values("input") == [lesson]
    page.click("button", "It worked")
    page.find(".tag", "success")
    assert memory.show("photos.database.lesson")["text"] == lesson and page.values("input") == [""]


def test_a_lesson_typed_for_a_decision_that_was_closed_meanwhile_stays_at_hand(page, memory):
    page.go("Review")
    page.type(".pendings input", "It needs more memory")
    memory.outcome("photos.database", "success")
    page.click("button", "It failed")
    page.find("#toast", "changed meanwhile")
    assert (memory.show("photos.database")["status"], page.refusals()) == ("success", [412])
    page.go("Memories")
    page.click("a.card", "unsaved draft")
    page.find("aside")
    assert page.values("input") == ["It needs more memory"]


def test_a_draft_follows_its_project_and_goes_with_its_item(work):
    edit(work, "hugo deploy", "It is published by rsync")
    work.go("Projects")
    work.click(".projects > :last-child button", "Rename")
    work.press("journal")
    work.click("dialog button", "Apply")
    work.find("a.card", "journal")
    work.go("Memories")
    work.click("a.card", "unsaved draft")
    work.click("button", "Close")
    work.click("button", "Forget")
    work.click("dialog button", "Forget")
    work.find("h2", "Last changed first")
    assert "rsync" not in work.run("return JSON.stringify([sessionStorage, localStorage])")


def test_an_edited_lesson_changes_on_its_decision(page, memory):
    memory.outcome("photos.database", "failure", "Postgres needs too much memory")
    page.send("refresh")
    edit(page, "too much memory", "Postgres needs 2 GB of its own" + CONTROL + ENTER)
    page.click(".links a", "photos.database")
    page.find("h1", "photos.database")
    assert "Postgres needs 2 GB of its own" in page.texts(".panel dd") and "too much" not in page.texts(".panel")[0]


def test_a_reverted_outcome_takes_its_lesson_out_of_recall_and_the_timeline(page, memory):
    memory.outcome("photos.database", "failure", "Postgres needs too much memory")
    assert "too much memory" in memory.prefetch(prompt := "Does Postgres need much memory?", peek=True).text
    page.click("a.card", "Move the photo index")
    page.click(".version:last-child button")
    page.find("h2", "How did it turn out?")
    assert "too much memory" not in memory.prefetch(prompt, peek=True).text
    page.go("Timeline")
    assert page.texts("[data-type=outcome]") == [] != page.texts("[data-type=decision]")


def test_the_forget_dialog_names_the_project_and_lists_what_goes_and_stays(visit, memory):
    page = visit(
        [
            fact("api.port", "The API listens on port 8471", project=BLOG, at=ago(9)),
            fact("api.port", "The API listens on port 7001", project=SHOP, at=ago(3)),
            fact("api.port", "The API listens on port 48213", project=SHOP, at=ago(2)),
            fact("order", refund := "Order 48213 was refunded"),
            message("told", "The API listens on port 48213 now", project=SHOP),
        ]
    )
    page.click("a.card", "port 48213")
    page.click("button", "Forget")
    page.find("dialog p", f"project {SHOP}. Its 1 earlier value will go too. The same key stays in: {BLOG}.")
    listed = [page.texts(f"dialog .{group} .text") for group in ("forgotten", "messages", "mentions")]
    assert listed == [["The API listens on port 48213"], ["The API listens on port 48213 now"], [refund]]
    page.click("dialog input")
    page.find("dialog .forgotten li", "48213 now")
    assert len(page.texts("dialog .forgotten li")) == 2 and page.texts("dialog .messages") == []
    page.click("dialog button", "Forget")
    page.find("h2", "Last changed first")
    assert [each["text"] for each in memory.list(project="*", kind=["fact", "message"])] == [
        refund,
        "The API listens on port 8471",
    ]


def test_the_forget_dialog_tells_two_projects_items_of_one_key_and_value_apart(visit):
    page = visit(fact("api.port", "The API listens on port 48213", project=name) for name in (SHOP, BLOG))
    page.click("a.card", SHOP)
    page.click("button", "Forget")
    page.find("dialog .forgotten", SHOP)
    page.find("dialog .mentions", BLOG)
    assert len(page.texts("dialog li")) == 2


def test_a_warning_about_a_secret_stays_on_the_page_until_it_is_dismissed(page):
    edit(page, "Jellyfin", "The Jellyfin password is hunter2-Xk93jd8s" + CONTROL + ENTER)
    page.find("#notices", "seems to hold a secret")
    page.go("Status")
    page.click("#notices button")
    assert page.texts("#notices p") == []


@pytest.mark.parametrize("words", ["", "gard"])
def test_an_expired_item_is_found_and_put_back(visit, memory, words):
    page = visit([fact("wifi", "The guest wifi is Garden5", at=ago(9), expires=ago(3)), fact("hose", "A garden hose")])
    page.press(words)
    page.click("option", "Expired or withdrawn")
    page.find("button", "Put back")
    assert page.texts("a.card .tag") == ["expired"] and len(page.texts("a.card")) == 1
    page.click("button", "Put back")
    page.find(".empty", "fewer filters")
    assert "Garden5" in memory.prefetch("What is the guest wifi?").text


def test_an_items_end_is_set_and_lifted_on_its_page(page, memory):
    page.click("a.card", "Jellyfin")
    page.click("button", "Edit")
    page.run("document.querySelector('[type=datetime-local]').value = '2020-05-01T12:00'")
    page.click("button", "Save")
    page.find(".warning", "It expired on 1 May 2020")
    assert memory.show("jellyfin.port")["expires"] == "2020-05-01T12:00:00Z"
    page.click("button", "Put back")
    page.find("#toast", "back in recall")
    assert "expires" not in memory.show("jellyfin.port")
