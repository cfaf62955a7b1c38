"""In a real Chromium: a correction does what the page says, and the page says what the agent gets."""

import subprocess

import pytest

from tests.interop.chromium import CONTROL, ENTER, SELECT_ALL
from tests.interop.test_page_work import open_conversation, rename
from tests.stand_ins import noting, queue_turn
from tests.support import conversation, fact, link

pytest_plugins = ["tests.interop.chromium", "tests.stand_ins"]

LOCK = "My bike lock combination is 8264"
SET_EXPIRY = """
    const input = document.querySelector("input[type=datetime-local]");
    input.value = arguments[0];
    input.form.requestSubmit();
"""


def open_item(page, words, text=None):
    page.go("Memories")
    page.type("input", SELECT_ALL + words)
    page.find("h2", "Best matches")
    page.click("a.card", text or words)
    page.find("aside")


def edit(page, text):
    page.click("button", "Edit")
    page.type("textarea", SELECT_ALL + text)
    page.type("textarea", CONTROL + ENTER)
    page.find(".body", text)


def forget(page):
    page.click("dialog button", "Forget")
    page.find("#toast", "Forgotten")


def given(memory, prompt, **where):
    return memory.prefetch(prompt, peek=True, **where).text


@pytest.mark.parametrize("ending", ["expired", "withdrawn"])
def test_what_has_ended_is_found_and_stays_ended_when_it_is_confirmed_or_edited(visit, memory, ending):
    how = {"expires": "2020-01-01"} if ending == "expired" else {"ended": ending, "ended_at": "2020-01-01"}
    page = visit([fact("lock", LOCK, source="model", **how)])
    page.press("bike lock")
    page.find("h2", "Best matches")
    assert page.texts("a.card .tag") == [ending] and page.texts("select:last-child :checked") == ["Expired or not"]
    page.click("a.card")
    page.click("button", "Confirm")
    page.find("#toast", f"It stays {ending}")
    edit(page, "My bike lock combination is 1111")
    page.find("#toast", f"history. It stays {ending}")
    assert given(memory, "What is my bike lock combination?") == ""


def test_putting_back_keeps_the_expiry_and_the_dates(visit, memory):
    page = visit([fact("lock", LOCK, expires="2099-01-01", at="2026-01-01T10:00:00Z")])
    memory.sync_turn("Forget my bike lock combination", "Done.")
    page.go("Review")
    page.click("button", "Put back")
    page.find("#toast", "back in recall")
    record = memory.show("lock", peek=True)
    assert (record["expires"][:3], record["updated_at"][:10], "ended" in record) == ("209", "2026-01-01", False)


def test_the_history_tells_that_an_expiry_was_set_and_cleared(visit):
    open_item(page := visit([fact("lock", LOCK)]), "bike")
    for versions, expiry in ((2, "2099-01-01T10:00"), (3, "")):
        page.click("button", "Edit")
        page.run(SET_EXPIRY, expiry)
        page.find("h2", f"{versions} versions")
    assert page.texts(".changed") == ["expires: 2099-01-01 10:00 UTCnever", "expires: never2099-01-01 10:00 UTC"]


def test_all_that_holds_a_value_can_be_forgotten_with_it(visit, memory, db):
    memory.sync_turn("Remember that our mail server is at mx1.example.net", "Noted.", session="one")
    memory.sync_turn("Please ping mx1.example.net", "It answers.", session="two")
    page = visit(
        [fact("cert", "A certificate of mx1.example.net lapses in May"), link("mx1.example.net", "in", "rack")]
    )
    open_item(page, "mail server", "fact")
    page.click("button", "Forget")
    page.click("dialog > label input")
    page.find(".mentions li", "certificate")
    page.find(".mentions li", "entity")
    for place in range(len(page.texts(".mentions li"))):
        page.click(f".mentions li:nth-child({place + 1}) input")
    page.find(".forgotten li", "certificate")
    forget(page)
    assert b"mx1.example.net" not in b"".join(file.read_bytes() for file in db.parent.glob("memory.db*"))


def test_a_fact_goes_with_the_message_that_taught_it(visit, memory):
    memory.sync_turn(f"Remember that {LOCK}", "Noted.")
    open_item(page := visit([]), "bike", "messageuser")
    page.click("button", "Forget")
    page.find(".forgotten li .kind", "fact")
    forget(page)
    assert given(memory, "What is my bike lock combination?") == ""


@pytest.mark.parametrize("is_dialog_open", [False, True])
def test_a_value_that_was_never_seen_is_not_forgotten(visit, memory, is_dialog_open):
    open_item(page := visit([fact("lock", LOCK)]), "bike")
    if is_dialog_open:
        page.click("button", "Forget")
        page.find("dialog")
    memory.update("lock", text="The bike has a key now")
    page.click("dialog button" if is_dialog_open else "button", "Forget")
    page.find("#toast", "This has changed")
    page.find(".body", "a key now")
    assert page.refusals() == [412] and memory.show("lock")


@pytest.mark.parametrize("is_edited", [True, False])
def test_a_link_follows_the_fact_that_it_was_made_from(visit, memory, model, is_edited):
    said = "Immich runs on the Beelink"
    memory.import_records(
        [{"kind": "entity", "id": name, "text": name, "origin": "inferred"} for name in ("immich", "beelink")]
    )
    links = [{"source": "immich", "relation": "runs_on", "target": "beelink"}]
    model.says(noting({"id": "photos.host", "text": said, "quote": said}, links=links))
    queue_turn(memory, f"{said}, by the way")
    memory.digest()
    assert [each for each in memory.show("immich")["links"] if each["relation"] == "runs_on"]
    open_item(page := visit([]), "immich runs", "photos.host")
    if is_edited:
        edit(page, "Immich runs on the Synology")
    else:
        page.click("button", "Forget")
        forget(page)
    page.go("Graph")
    page.type("input", "immich")
    page.find("h2", "Best matches")
    page.click("a.node:has(.entity)", "immich")
    page.find("h1", "immich")
    assert "beelink" not in (page.texts("main")[0] + given(memory, "Where does Immich run?")).lower()


def test_nodes_of_one_name_show_their_projects(visit, memory):
    for project in ("shop", "blog"):
        memory.link("nas", "rack", "stands_in", project=project)
    (page := visit([])).go("Graph")
    assert sorted(page.texts("a.node div")) == ["nasblog", "nasshop", "rackblog", "rackshop"]


@pytest.mark.parametrize("spelling", ["~/b", "{}/b/"])
def test_a_folder_that_is_a_project_is_merged_only_after_a_warning(visit, memory, home, spelling):
    (home / "b").mkdir()
    page = visit([fact("port", "The port is 80", project=str(home / "b")), fact("port", "The port is 81", project="a")])
    page.go("Projects")
    rename(page, "a", spelling.format(home))
    page.find("dialog .warning", f"merges it into {home / 'b'}")
    page.click("dialog button", "Cancel")
    assert len(memory.projects()) == 2


def test_a_project_that_was_chosen_for_a_pause_is_paused_under_its_new_name(visit, memory):
    (page := visit([fact("port", "The port is 81", project="shop")])).go("Projects")
    page.click("option", "shop")
    rename(page, "shop", "store")
    page.find("#toast", "Renamed")
    page.click("button", "Pause recording")
    page.find(".pause", "Paused in store")
    assert [memory.sync_turn("Hello there", "Hi.", project=name)["messages"] for name in ("shop", "store")] == [[], []]


@pytest.mark.parametrize(("paused", "stays_paused"), [("a", True), ("a", False), ("b", False), ("ab", True)])
def test_a_merge_asks_about_pauses_and_leaves_at_most_one(visit, memory, paused, stays_paused):
    page = visit([fact(name, "The port is 81", project=name) for name in "ab"])
    for name in paused:
        memory.pause(project=name)
    page.go("Projects")
    rename(page, "a", "b")
    page.find("dialog p", f"paused in {' and '.join(paused)}")
    if not stays_paused:
        page.click("dialog label input")
    page.click("dialog button", "Merge")
    page.find("#toast", "Merged")
    assert page.texts(".pause .text") == ["Paused in b"] * stays_paused
    assert {not memory.sync_turn("Hello there", "Hi.", project=name)["messages"] for name in "ab"} == {stays_paused}


@pytest.mark.parametrize("lesson", ["", "Redis loses mails on a restart"])
def test_a_corrected_outcome_does_not_keep_the_old_lesson(visit, memory, lesson):
    memory.add_decision("queue", "Which queue for mails?", "Use Redis")
    memory.outcome("queue", "success", "Redis copes with the mails")
    open_item(page := visit([]), "queue", "Use Redis")
    page.type("[aria-label=Lesson]", lesson)
    page.click("button", "It failed")
    page.find(".tag", "failure")
    told = page.texts(".panel")[0], given(memory, "How did Redis do as the queue for mails?")
    assert all("copes" not in each and lesson in each for each in told)


def test_a_conversation_shows_what_it_was_given_then(visit, memory):
    memory.add("nas.ip", "The NAS is at 10.0.0.5")
    memory.prefetch("What is the address of the NAS?", session="s1")
    memory.sync_turn("What is the address of the NAS?", "I have it.", session="s1")
    memory.add("nas.ip", "The NAS is at 10.0.0.9")
    open_conversation(page := visit([]), "address")
    assert page.texts(".handed .text") == ["The NAS is at 10.0.0.5"]
    assert page.texts(".handed .note") == ["changed since Now: The NAS is at 10.0.0.9"]


@pytest.mark.parametrize("place", ["notes/drafts", "mono/api", "merged"])
def test_the_agents_view_is_what_prefetch_gives_in_that_place(visit, memory, home, place):
    for folder in ("notes/drafts", "mono/api", "mono/web", "merged"):
        (home / folder).mkdir(parents=True)
    subprocess.run(["git", "init", "-q", home / "mono"], check=True)
    for folder, port in {"notes": 8001, "mono/api": 8001, "mono/web": 9002, "merged": 8001}.items():
        memory.sync_turn(f"Remember that the dev server port is {port}", session=folder, project=str(home / folder))
    memory.projects(merge=str(home / "merged"), into="elsewhere")
    (page := visit([])).go("Agent")
    page.type("input.folder", f"~/{place}")
    page.type("textarea", prompt := "What is the dev server port?")
    page.find("pre", "8001")
    assert (
        page.texts("pre") == [given(memory, prompt, project=str(home / place))] and "9002" not in page.texts("pre")[0]
    )


def test_a_conversation_keeps_its_date_and_address_when_its_first_message_changes(visit, memory):
    page = visit(conversation("old", 40, ("Tidy the imports", "Done."), ("Rename the module", "Done.")))
    page.go("Conversations")
    day = page.texts(".day h2")
    memory.update("old.0", pinned=True)
    page.send("refresh")
    page.find(".day")
    assert page.texts(".day h2") == day
    open_conversation(page, "Tidy")
    memory.forget("old.0", messages=True)
    page.send("refresh")
    page.find("h1", "Rename the module")


def test_conflicts_and_duplicates_are_settled_in_review(visit, memory):
    memory.add("printer.a", "The office printer is on the second floor in room 12")
    memory.add("printer.b", "The office printer is on the second floor in room 14")
    memory.add("wiki.a", "The team wiki holds the deployment checklist and the rota")
    memory.add("wiki.b", "The team wiki holds the full deployment checklist and the rota")
    memory.optimize()
    (page := visit([])).go("Review")
    assert page.texts("section h2") == ["Possible conflicts1", "Possible duplicates1"]
    page.click(".duplicates button", "Forget")
    forget(page)
    page.click(".conflicts button", "Keep both")
    page.find(".empty", "Nothing to review")
    assert len(memory.list(kind="fact")) >= 3 and len(memory.search("wiki")) == 1


def test_search_goes_on_when_the_embedder_is_down(visit, memory, model, monkeypatch):
    page = visit([fact("lock", LOCK)])
    model.says(lambda handler: (200, {"embeddings": [[1.0, 0.5]] * len(model.requests[-1].body["input"])}))
    monkeypatch.setenv("AGY_MEMORY_EMBED", "ollama:small")
    assert memory.optimize()["failed"] == {}
    model.says((500, {"error": "out of memory"}))
    page.press("bike")
    page.find("h2", "Best matches")
    page.find("#notices", "without vectors")
    assert page.texts("a.card .text") == [LOCK]
