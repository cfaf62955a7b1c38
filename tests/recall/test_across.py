"""Recall across projects and days."""

import json
from datetime import datetime, timedelta, timezone

import pytest

from agy_memory import Memory
from tests.support import usage_of

CAUSE = "Root cause: Sparkasse exports are cp1252, and we opened them as UTF-8."


def test_a_question_that_names_another_project_gets_its_answer(memory):
    memory.sync_turn("the sparkasse csv blows up", CAUSE, session="one", project="example.org/me/ledger")
    given = memory.prefetch("how did we fix the sparkasse csv in ledger?", project="site").text
    assert "cp1252" in given and "in the project example.org/me/ledger" in given
    assert memory.prefetch("how did we fix the sparkasse csv?", project="site").text == ""
    assert (bool(memory.search("sparkasse")), memory.search("sparkasse", project="site")) == (True, [])


def test_a_folder_that_moved_and_left_a_link_keeps_its_memories(memory, home):
    (old := home / "ledger").mkdir()
    memory.sync_turn("the sparkasse csv blows up", CAUSE, session="one", project=str(old))
    old.symlink_to(new := old.rename(home / "moved"))
    memory.sync_turn("Remember that the bank is Sparkasse Ulm", session="two", project=str(old))
    given = memory.prefetch("how did we fix the sparkasse csv, and which bank?", project=str(new)).text
    assert "cp1252" in given and len(memory.projects()) == 1


@pytest.mark.parametrize(
    ("note", "asked"),
    [
        ("# Notes\n## Backups\n### Schedule\n- every night at 02:00\n", "When do our backups run?"),
        ("# 笔记\n## 数据库备份\n### 时间\n- 每晚 02:00\n", "我们的数据库备份是几点？"),
    ],
)
def test_an_imported_note_is_found_by_the_headings_above_it(memory, home, note, asked):
    (home / "MEMORY.md").write_text(note)
    memory.import_path(home / "MEMORY.md")
    assert "02:00" in memory.prefetch(asked).text


def test_a_reminder_comes_once_on_its_day_and_whenever_it_is_asked_for(memory):
    def given(prompt, days):
        return memory.prefetch(prompt, session="chat", now=datetime.now(timezone.utc) + timedelta(days)).text

    memory.sync_turn("remind me tomorrow to call the plumber", "Will do.", session="chat")
    assert ["plumber" in given("good morning", days) for days in (0, 1, 1)] == [False, True, False]
    assert "plumber" in given("any reminders?", 3)


@pytest.mark.parametrize(
    ("todo", "done"),
    [
        ("erinner mich am Freitag an die Steuererklärung", "Steuererklärung ist erledigt"),
        ("remind me to call the plumber", "called the plumber, done"),
    ],
)
def test_a_reminder_ends_when_it_is_called_done(memory, todo, done):
    memory.sync_turn(todo, "Okay.", session="chat")
    assert "(todo)" in memory.brief().text
    memory.sync_turn(done, "Good.", session="chat")
    assert "Open todos" not in memory.brief().text


def test_the_short_names_in_the_context_lead_to_their_message_and_conversation(db):
    with Memory(db, project="ledger") as memory:
        memory.sync_turn("the sparkasse csv blows up", CAUSE, session="0195c3a2-7d1e-7abc-8def-0123456789ab")
        key = memory.prefetch("why did the sparkasse csv blow up again?").text.rpartition("[")[2].partition(",")[0]
        assert (len(key), memory.show(key)["text"]) == (16, "the sparkasse csv blows up")
        assert "[session 456789ab]" in memory.brief().text and len(memory.list(session="456789ab")) == 2


def test_a_choice_that_is_tried_again_keeps_its_earlier_outcome_and_lesson(memory):
    for status, lesson in (("failure", "The lock file blocks the second host"), ("success", "One repository for each")):
        memory.add_decision("backup.tool", "Backups fill the disk", "restic")
        memory.outcome("backup.tool", status, lesson)
    found = memory.revisit("backups fill the disk, restic")
    assert [len(found[group]) for group in ("warnings", "worked", "lessons")] == [1, 1, 2]


def test_a_corrected_outcome_takes_back_its_reward(memory):
    memory.add_decision("backup.tool", "Backups fill the disk", "restic")
    for status in ("success", "failure"):
        memory.outcome("backup.tool", status)
    assert usage_of(memory, "backup.tool")[1] == pytest.approx(0)
    assert memory.revisit("backups fill the disk, restic")["worked"] == []


def test_a_turn_that_codex_rolled_back_is_not_imported_as_it_stood(memory, home):
    events = [
        {"type": "user_message", "message": "Remember that the billing worker runs on port 7311"},
        {"type": "thread_rolled_back", "num_turns": 1},
        {"type": "user_message", "message": "Tidy the log format"},
    ]
    lines = [
        {"type": "session_meta", "payload": {"id": "two"}},
        *({"type": "event_msg", "payload": it} for it in events),
    ]
    (home / "t.jsonl").write_text(
        "".join(json.dumps(it | {"timestamp": 1.77e9 + 60 * n}) + "\n" for n, it in enumerate(lines))
    )
    memory.import_path(home / "t.jsonl")
    assert memory.prefetch("Which port is the billing worker on?").text == ""
