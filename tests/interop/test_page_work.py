"""In a real Chromium: conversations, the timeline, projects and pauses."""

import json

from agy_memory import Memory
from tests.support import conversation, usage_of
from tests.web_support import BLOG, SHOP

pytest_plugins = ["tests.interop.chromium"]

FIRST, SECOND = ".turn:nth-child(1)", ".turn:nth-child(2)"


def open_conversation(page, text="checkout"):
    page.go("Conversations")
    page.click("a.card", text)
    page.find(".turn")


def rename(page, project, name):
    page.find(".projects")
    place = page.texts(".projects strong").index(project) + 1
    page.click(f".projects > :nth-child({place}) button", "Rename")
    page.press(name)
    page.click("dialog button", "Apply")


def test_conversations_are_listed_by_project(work):
    work.go("Conversations")
    assert work.texts("a.card .tag") == [SHOP, "global", BLOG, SHOP]
    work.click("option", SHOP)
    work.find("a.card")
    assert work.texts("a.card .tag") == [SHOP, SHOP]
    work.go("Projects")
    work.click("a.card", BLOG)
    work.find("a.card", "dark theme")
    assert work.texts("a.card .tag") == [BLOG]


def test_a_conversation_has_its_handover_turns_commands_and_memories(work):
    open_conversation(work)
    handover = dict(zip(work.texts(".handover dt"), work.texts(".handover dd"), strict=True))
    assert (handover["Files"], handover["Failing"]) == ("/work/shop/cart/tax.py", "make deploy")
    assert work.texts(f"{SECOND} .words")[0] == "Deploy the VAT fix to staging"
    assert work.texts(f"{FIRST} .handed .text") == [
        "Run the tests with make check",
        "19% on most goods, and 7% on books.",
    ]
    assert work.texts(f"{FIRST} .failures p") == [
        "fixedmake check",
        "ModuleNotFoundError: No module named 'babel'",
        "Fixed by: ran pip install babel",
    ]
    assert work.texts(f"{SECOND} .failures p") == ["failedmake deploy", "Permission denied (publickey)"]
    work.click("summary", "4 steps")
    work.click(".steps a", "Edited cart/tax.py")
    work.click("aside a", "checkout")
    work.find(".handover")
    assert "checkout" not in work.run("return location.href + JSON.stringify(history.state)")


def test_what_the_hooks_hand_over_appears_at_its_prompt(visit, memory, cli, home):
    memory.add("nas.ip", "The NAS is at 10.0.0.5")
    for prompt in ("Tidy the imports in main.py", "What is the address of the NAS?"):
        for event, fields in (("UserPromptSubmit", {"prompt": prompt}), ("Stop", {"last_assistant_message": "Done."})):
            payload = {"session_id": "s1", "cwd": str(home), "hook_event_name": event, **fields}
            cli("hook", "claude", event, stdin=json.dumps(payload))
    open_conversation(page := visit([]), "Tidy")
    assert (page.texts(f"{FIRST} .handed"), page.texts(f"{SECOND} .handed .text")) == ([], ["The NAS is at 10.0.0.5"])


def test_a_memory_that_did_not_help_is_rated_or_forgotten_in_place(work, memory):
    open_conversation(work)
    work.click("summary", "4 steps")
    work.click(f"{SECOND} .beside:last-child button", "Did not help")
    work.find(f"{SECOND} .beside:last-child", "moved it down")
    work.click(f"{FIRST} button", "Helped")
    work.find(FIRST, "moved it up")
    with Memory(memory.path, project=SHOP) as shop:
        assert usage_of(shop, "staging.host")[1] < 0 < usage_of(shop, "tests.command")[1]
    work.click(f"{SECOND} .beside:last-child button", "Forget")
    work.click("dialog button", "Forget")
    work.find("#toast", "Forgotten")
    assert work.texts(f"{SECOND} .handed code") == ["tests.command"] and work.texts(".steps[open]") != []


def test_an_earlier_turn_that_did_not_help_is_held_back_and_put_back(work, memory):
    def is_recalled():
        return "rates." in memory.prefetch("Which VAT rates did we charge on books?", project=SHOP, peek=True).text

    open_conversation(work)
    work.click("button", "Stop giving it")
    work.find(".handed .tag", "withheld")
    assert not is_recalled()
    work.click("button", "Put back")
    work.find("button", "Stop giving it")
    assert is_recalled()


def test_a_long_conversation_and_a_long_reply_unfold_on_request(visit):
    reply = "Let me look at the next file. " * 200 + "The cause was a stale lock, which I removed."
    page = visit(conversation("long", 2, ("Why does it hang?", reply), *((f"Task {n}", "Done") for n in range(40))))
    open_conversation(page, "hang")
    assert "stale lock" in (gist := page.texts(".words")[1]) and len(gist) < 700
    page.click("button", "Show all")
    page.find(".words", reply)
    page.click("button", "Show more")
    page.find(".turn:focus", "Task 29")
    assert len(page.texts(".turn")) == 41


def test_a_conversation_is_forgotten_whole(work, memory):
    open_conversation(work, "dark theme")
    work.click("button", "Forget the conversation")
    work.find("dialog p", BLOG)
    assert len(work.texts("dialog .forgotten li")) == 2
    work.click("dialog button", "Forget")
    work.find("h1", "Conversations")
    assert [each["session"] for each in memory.sessions(project=BLOG)] == []


def test_the_timeline_has_decisions_outcomes_and_resolved_errors(work, memory):
    memory.outcome("photos.database", "failure", "It needs too much memory")
    memory.update("event.1", resolution="Pruned old snapshots")
    work.go("Timeline")
    question, choice = "Which database should hold the photo index?", "Move the photo index to Postgres"
    assert work.texts("[data-type=decision] .text") == [question, choice]
    assert work.texts("[data-type=outcome] :is(.note, .tag)") == ["Lesson: It needs too much memory", "It failed"]
    assert work.texts("[data-type=error] :is(.note, .tag)") == ["Resolution: Pruned old snapshots", "resolved"]
    assert work.texts("[data-type=action] .tag") == ["resolved"] and len(work.texts("[data-type=action]")) == 1
    work.click("option", "action (5)")
    work.find("a.card", "make deploy")
    work.click("option", "decision (1)")
    work.find("a.card")
    assert work.texts("a.card .kind") == ["outcome", "decision"]


def test_a_project_is_renamed_merged_and_forgotten(work, memory):
    work.go("Projects")
    rename(work, BLOG, "journal")
    work.find("a.card", f"was {BLOG}")
    rename(work, "journal", SHOP)
    work.find("dialog .warning", f"merges it into {SHOP}")
    work.click("dialog button", "Merge")
    work.find("#toast", "Merged")
    assert [each["project"] for each in memory.projects()] == [SHOP]
    memory.import_records({"kind": "fact", "id": f"f{n}", "text": f"Box {n}", "project": SHOP} for n in range(60))
    work.click("button", "Forget the project")
    work.click("dialog button", "Show all")
    assert len(work.texts("dialog li")) == memory.projects()[0]["items"] and SHOP in work.texts("dialog p")[0]
    work.click("dialog .actions button", "Forget")
    work.find(".note", "None yet")
    assert memory.projects() == [] and memory.show("nas.ip")["text"]


def test_recording_is_paused_and_resumed(work, memory):
    memory.sync_turn("Don't record this conversation", "Fine.", session="private")
    work.go("Projects")
    work.click("option", BLOG)
    work.click("option", "2 hours")
    work.click("button", "Pause recording")
    work.find(".pause", f"Paused in {BLOG}")
    assert work.texts(".pause .text")[1] == "Paused in the conversation private"
    assert memory.sync_turn("A new post", "Written.", project=BLOG)["messages"] == []
    assert memory.status()["paused"][0]["until"] is not None
    work.go("Conversations")
    work.click(".warning a")
    for left in (1, 0):
        work.click("button", "Resume")
        work.find("h2", "1 pause" if left else "Recordingon")
        assert len(memory.status()["paused"]) == left
