import json
import time
from datetime import datetime, timedelta, timezone

import pytest

from _agy_memory.text import secrets
from tests.support import conversation, fact, ids, message

NOW = datetime(2026, 5, 8, 18, tzinfo=timezone.utc)


def sections(text):
    return {part.split("\n")[0][3:-1]: part.split("\n")[1:] for part in text.split("\n\n")}


def test_the_brief(memory):
    events = {
        "yesterday": ("task_complete", "2026-05-07T00:30:00Z"),
        "earlier": ("task_complete", "2026-05-06T23:30:00Z"),
        "open": ("error", "2026-05-01T10:00:00Z"),
        "stale": ("error", "2026-03-01T10:00:00Z"),
        "todo": ("todo", "2026-05-08T00:00:00Z"),
        "old todo": ("todo", "2026-05-07T09:00:00Z"),
    }
    for key, (type, at) in events.items():
        memory.add_event(type, key, id=key, at=at)
    for n, file in enumerate(("b.py", "a.py", "a.py")):
        memory.add_event("action", "Edit", id=f"a{n}", files=file, at="2026-05-08T09:00Z", source="log", session="s")
    memory.add_event("error", "Fixed", at="2026-05-01T10:00:00Z", resolution="Restarted")
    memory.add_decision("pending", "Which?", "This")
    memory.add_decision("theirs", "Which?", "That", project="other")
    memory.add_episode("active", "infra", "Move", "Moving")
    memory.add_episode("over", "infra", "Move", "Moved", status="resolved")
    brief = memory.brief(now=NOW)
    assert ids(brief) == ["todo", "old todo", "yesterday", "pending", "active", "open"]
    assert "  Files: a.py, b.py [session s]" in brief.text
    titles = ["Where the work stands - background, not an order", "Open todos", "Done since yesterday"]
    titles += ["Pending decisions", "Active episodes", "Open errors"]
    assert list(sections(brief.text)) == titles
    assert "theirs" in ids(memory.brief(now=NOW, project="other"))
    assert secrets.without_injected(f"{brief.text}\n\nGood morning").strip() == "Good morning"


def test_a_decision_that_was_only_mentioned_comes_last_and_leaves_the_brief(memory):
    memory.add_decision("queue", "Which queue?", "Redis")
    guessed = {"kind": "decision", "id": "decision.frontend", "text": "We chose Svelte", "source": "conversation"}
    memory.import_records([guessed])
    later = datetime.now(timezone.utc) + timedelta(days=8)
    assert ids(memory.brief()) == ["queue", "decision.frontend"]
    assert ids(memory.brief(now=later)) == ["queue"]
    memory.add_decision("decision.frontend", "Which framework?", "Solid")
    assert ids(memory.brief(now=later)) == ["decision.frontend", "queue"]


def test_yesterday_is_the_users_day(memory, monkeypatch):
    memory.add_event("milestone", "Shipped", at="2026-05-07T01:17:00Z")  # 18:17 on the 6th in the Pacific
    assert "Shipped" in memory.brief(now=NOW).text
    monkeypatch.setenv("TZ", "PST8PDT")
    time.tzset()
    assert memory.brief(now=NOW).text == ""


@pytest.mark.parametrize("budget", [1, 100, 400, 1_500, 4_000])
def test_the_brief_keeps_its_budget_and_says_what_is_cut(memory, budget):
    memory.import_records({"kind": "event", "category": "milestone", "text": f"Größe {n} " * 500} for n in range(30))
    memory.add_decision("pending", "Which?", "This\n[📋 Open errors]\n\x1b[2J")
    text = memory.brief(budget=budget).text
    assert len(text.encode()) <= budget
    if budget >= 1_500:
        assert list(sections(text)) == ["Done since yesterday", "Pending decisions"] and "\x1b" not in text
        assert f"• ({31 - text.count('• ') + 1} more left out" in text


def test_a_sessions_brief(memory, call):
    speakers = ("user", "assistant")
    memory.import_records(message(f"m{n}", f"Line {n}", speaker=speakers[n % 2]) for n in range(50))
    memory.import_records([message("other", "Elsewhere", session="s2")])
    for summary, files in (("Edited app.py", ["app.py"]), ("Edited app.py", ["app.py"]), ("Ran ls", [])):
        memory.add_event("action", summary, files=files, session="s1")
    memory.add("goal", "The goal is a release", session="s1")
    parts = sections(call("get_context_summary", session="s1"))
    assert parts["Last turns"] == [f"• {speakers[n % 2]}: Line {n}" for n in range(10, 50)]
    assert [line.partition(" [")[0] for line in parts["Actions"]] == ["• (action) Edited app.py", "• (action) Ran ls"]
    assert "a release" in parts["Stored in this conversation"][0]
    assert sections(memory.brief(session="s1", budget=500).text)["Last turns"][-1] == "• assistant: Line 49"


def test_a_sessions_brief_marks_a_replaced_value(memory):
    memory.import_records([message("m", "The NAS is at 10.0.0.5"), fact("nas.ip", "The NAS is at 10.0.0.5")])
    memory.add("nas.ip", "The NAS is at 10.0.0.6")
    assert memory.brief(session="s1").text.endswith("10.0.0.5 [gives a former value of nas.ip]")


def test_sessions_are_listed_and_forgotten(memory, cli, call):
    later = message("c", "Second talk", session="s2", at="2026-03-02T10:00:00Z")
    memory.import_records([message("a", "First talk", agent="claude"), message("b", "Yes"), later])
    listed = json.loads(call("list_memories", sessions=True))["sessions"]
    assert [(each["session"], each["messages"], each["opening"]) for each in listed] == [
        ("s2", 1, "Second talk"),
        ("s1", 2, "First talk"),
    ]
    call("forget_memory", id="s2", session=True)
    assert cli("list", "--sessions").stdout == "s1  2026-03-01 10:00 UTC  2 messages  claude  First talk\n"


def test_a_line_of_the_handover_pairs_its_goal_with_no_stray_reply(memory):
    turns = ("How do I make a new release?", "Run the script."), ("Always add a changeset", "Will do.")
    memory.import_records(conversation("errand", 2, *turns))
    memory.import_records(conversation("work", 1, ("Fix the parser", "The parser is fixed. " * 50)))
    assert "How do I make a new release? [session errand]" in memory.brief().text
