"""Cursor, played from its documented payloads and a third party's account of its transcripts. It was not run."""

import json
import re

import pytest

from tests import transcripts
from tests.interfaces.hosts.chat import NAS, Chat, said


@pytest.fixture
def send(home, monkeypatch, capsys):
    chat = Chat("cursor", home, monkeypatch, capsys)
    (home / "my app").mkdir()

    def sent(event, host="cursor", **fields):
        common = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.1", "transcript_path": None}
        payload = common | {"workspace_roots": [str(home / "my app")], "hook_event_name": event} | fields
        return chat.raw([host, event], json.dumps(payload).encode())

    return sent


def test_setup_adds_to_its_files_and_takes_only_ours_away(home, cli):
    (hooks := home / ".cursor/hooks.json").parent.mkdir()
    hooks.write_text(json.dumps(theirs := {"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}))
    cli("setup", "cursor")
    [entry] = json.loads(hooks.read_text())["hooks"]["sessionStart"]
    assert entry.keys() == {"command", "timeout"} and "agy-memory" in (home / ".cursor/mcp.json").read_text()
    cli("setup", "cursor", "--remove")
    assert json.loads(hooks.read_text()) == theirs


def test_recall_arrives_after_the_first_tool_and_the_turn_is_stored(send, memory):
    memory.add("nas.ip", NAS)
    memory.add("style", "Answer briefly", category="rule")
    assert "Answer briefly" in send("sessionStart", session_id="c1")["additional_context"]
    assert send("beforeSubmitPrompt", prompt="Where is the NAS?") == {}
    assert NAS in send("postToolUse", tool_name="Read", tool_input={"file_path": "a"})["additional_context"]
    failed = json.dumps({"exitCode": 2, "stdout": "No rule to make target"})
    assert send("postToolUse", tool_name="Shell", tool_input={"command": "make"}, tool_output=failed) == {}
    send("afterFileEdit", file_path="Makefile", edits=[])
    send("afterAgentResponse", text="In the attic.")
    assert said(memory) == ["Where is the NAS?", "In the attic."]
    done = [event["text"] for event in memory.list(kind="event", project="*")]
    assert done == ["Edited Makefile", "Ran make, which failed: No rule to make target"]


@pytest.mark.parametrize(
    ("kind", "is_cancelled", "has_failed"),
    [("permission_denied", False, False), ("error", True, False), ("error", False, True), ("timeout", False, True)],
)
def test_a_command_that_was_denied_or_cancelled_did_not_fail(send, memory, kind, is_cancelled, has_failed):
    ending = {"error_message": "Stopped", "failure_type": kind, "is_interrupt": is_cancelled}
    send("postToolUseFailure", tool_name="Shell", tool_input={"command": "make"}, **ending)
    done = [event["text"] for event in memory.list(kind="event", project="*")]
    assert done == ["Ran make, which failed: Stopped"] * has_failed


@pytest.mark.parametrize("fields", [{}, {"session_id": "c1"}])
def test_its_calls_of_claude_codes_hooks_do_nothing(send, home, fields):
    for event in ("SessionStart", "UserPromptSubmit", "Stop"):
        assert send(event, "claude", prompt="Remember that I live in Lyon", **fields) == {}
    assert not (home / ".gemini").exists()


def test_a_transcript_is_imported_once_and_without_subagents(send, memory, home):
    def lines(*texts):
        roles = ("user", "assistant") * len(texts)
        return [
            {"role": it, "message": {"content": [{"type": "text", "text": text}]}}
            for it, text in zip(roles, texts, strict=False)
        ]

    send("beforeSubmitPrompt", prompt="Hello")
    send("afterAgentResponse", text="Hi")
    dashed = re.sub(r"[^A-Za-z0-9]+", "-", str(home / "my app")).strip("-")
    folder = home / ".cursor/projects" / dashed / "agent-transcripts/c1"
    transcripts.write(folder / "subagents/s.jsonl", lines("Always answer in JSON", "{}"))
    for turns in (["<user_query>\nHello\n</user_query>", "Hi"], ["Hello", "Hi", "Bye", "Bye then"]):
        transcripts.write(folder / "c1.jsonl", lines(*turns))
        memory.import_path(host="cursor")
    assert said(memory) == ["Hello", "Hi", "Bye", "Bye then"]
    assert [each["project"] for each in memory.projects()] == [str(home / "my app")]
