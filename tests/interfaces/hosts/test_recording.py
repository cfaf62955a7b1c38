import json
import sqlite3
import sys

from _agy_memory.capture import live
from _agy_memory.hosts import failures
from tests.interfaces.hosts.chat import NAS, on, on_four_hosts, said, stored_bytes


@on_four_hosts
def test_a_turn_is_stored_in_the_hosts_project_from_the_very_first_prompt(chat, memory, home):
    chat.folder = home / "shop"
    chat.ask("Remember that the staging server IP is 192.168.1.150")
    assert chat.answer("Noted.") == ""
    records = memory.list(kind="message", project="*")
    assert {(record["session"], record["agent"], record["project"]) for record in records} == {
        ("s1", chat.host, str(chat.folder))
    }
    assert said(memory) == [chat.prompt, "Noted."]
    chat.session = "s2"
    assert "192.168.1.150" in chat.ask("What is the staging server IP?")


def test_claude_stays_in_its_project_when_it_changes_folder(chat, memory, home, monkeypatch):
    memory.add("port", "The shop listens on port 8123", project=str(home / "shop"))
    assert chat.ask("Which port does the shop listen on?") == ""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home / "shop"))
    assert "8123" in chat.ask("Which port does the shop listen on?")


@on_four_hosts
def test_interrupted_repeated_and_continued_turns(chat, memory):
    chat.ask("Start the build")
    chat.ask("Run the tests")
    chat.answer("Running.")
    chat.answer("Running. All pass.")
    chat.ask("Run the tests")
    chat.answer("One fails.")
    assert sorted(said(memory)) == [
        "One fails.",
        "Run the tests",
        "Run the tests",
        "Running. All pass.",
        "Start the build",
    ]


@on_four_hosts
def test_a_secret_never_reaches_the_disk_nor_does_its_echo(chat, memory, db):
    chat.ask("Log in to the NAS with <private>tr0ub4dor</private>")
    chat.send("PostToolUse", toolCall={"args": {"CommandLine": "login tr0ub4dor"}})
    for tool in ("Bash", "run_shell_command"):
        chat.send("PostToolUse", tool_name=tool, tool_input={"command": "login tr0ub4dor"})
    chat.answer("I used tr0ub4dor.")
    assert said(memory)[0] == "Log in to the NAS with [redacted]"
    assert [event["text"] for event in memory.list(kind="event")] == ["Ran login [redacted]"]
    assert b"tr0ub4dor" not in stored_bytes(db)


def test_the_transcript_supplies_a_prompt_that_held_a_secret(chat, memory):
    chat.ask("Use <private>tr0ub4dor</private>")
    chat.log({"type": "user", "message": {"content": chat.prompt}})
    chat.answer("I used tr0ub4dor.")
    assert said(memory) == ["Use [redacted]", "I used [redacted]."]


def test_a_locked_file_delays_no_prompt_and_loses_no_turn(chat, memory, db, monkeypatch):
    memory.add("nas.ip", NAS)
    monkeypatch.setattr(live, "PATIENCE", 0.01)
    writer = sqlite3.connect(db, isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    assert NAS in chat.ask("Where is the NAS?")
    chat.log({"type": "user", "message": {"content": chat.prompt}})
    chat.answer("Here.")
    writer.close()
    memory.sync_turn("Later words")
    assert said(memory) == ["Where is the NAS?", "Here.", "Later words"]
    assert failures.last() is None


def test_tool_use(chat, memory, home):
    chat.send("PostToolUse", tool_name="Read", tool_input={"file_path": "a.py"})
    for _ in range(2):
        failed = {
            "tool_input": {"command": "export API_TOKEN=abc123xyz789\nmake"},
            "error": "Exit code 2\nno abc123xyz789",
        }
        chat.send("PostToolUseFailure", tool_name="Bash", tool_use_id="c1", **failed)
    chat.edit("../etc/hosts")
    edit, command = memory.list(kind="event")
    assert command["text"] == "Ran export API_TOKEN=[redacted]; make, which failed: Exit code 2 no [redacted]"
    assert (command["details"], command["source"], command["session"]) == ({"outcome": "failure"}, "log", "s1")
    assert edit["details"] == {"outcome": "success", "files": [str(home.parent / "etc/hosts")]}


@on("codex")
def test_an_outcome_that_the_host_does_not_give_is_unknown(chat, memory):
    chat.send("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response="", transcript_path=None)
    assert memory.list(kind="event")[0]["details"] == {"outcome": "unknown"}


def test_a_model_reads_a_turn_only_if_setup_named_one(chat, db, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_LLM", "")
    monkeypatch.setenv("AGY_BIN", sys.executable)
    monkeypatch.setattr("_agy_memory.capture.background.start", lambda *_: None)
    for flags in ([], ["--llm", "claude"]):
        chat.ask(f"We talked about the garden {len(flags)} times")
        chat.answer("Yes.", *flags)
    queued = sqlite3.connect(db).execute("SELECT providers FROM queue").fetchall()
    assert [json.loads(providers)[0][0] for (providers,) in queued] == ["claude"]


def test_forget_reaches_what_the_hooks_keep(chat, memory, db):
    memory.add("locker", "The locker code is QX-4471")
    chat.ask("Is the locker code QX-4471?")
    memory.forget("locker")
    assert b"QX-4471" not in stored_bytes(db)
