"""Copilot CLI runs Claude Code's hooks, with payloads as 1.0.102 sends them."""

import json
import sqlite3
import time

import pytest

from _agy_memory.capture import background
from _agy_memory.hosts.copilot import HOST
from tests import transcripts
from tests.interfaces.hosts.chat import NAS, said

AT, MILLISECONDS = "2026-03-01T10:00:00.023Z", 1_772_359_200_023
RULE = "Always answer in short sentences"


@pytest.fixture
def send(chat, home):
    def sent(event, *flags, **fields):
        payload = {"hook_event_name": event, "session_id": "s1", "timestamp": AT, "cwd": str(home)} | fields
        return chat.raw(["claude", event, *flags], json.dumps(payload).encode())

    return sent


def ran(code):
    result = {"result_type": "success", "text_result_for_llm": f"No rule\n<shellId: 0 completed with exit code {code}>"}
    return {"tool_name": "Bash", "tool_input": {"command": "make all"}, "tool_result": result}


@pytest.mark.parametrize(("code", "text"), [(0, "Ran make all"), (2, "Ran make all, which failed: No rule")])
def test_a_command_has_the_outcome_of_its_exit_code(send, memory, code, text):
    send("PostToolUse", **ran(code))
    assert [(it["text"], it["agent"]) for it in memory.list(kind="event")] == [(text, "copilot")]


def test_the_opening_comes_once_with_the_first_prompt_in_copilots_shape(send, memory):
    memory.add("style", RULE, category="preference")
    memory.add("nas.ip", NAS)
    assert send("SessionStart", source="new") == {}
    [(key, text)] = send("UserPromptSubmit", prompt="Where is the NAS?").items()
    assert key == "additionalContext" and NAS in text and text.count(RULE) == 1


def test_the_turn_is_queued_for_copilot_and_never_for_claude(send, memory, home, db, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_LLM", "host")
    monkeypatch.setattr(background, "start", lambda *_: None)
    path = home / "events.jsonl"
    lines = [("user.message", {"content": "Tidy the docs"}), ("assistant.message", {"content": "Done."})]
    transcripts.write(path, [{"type": kind, "data": data} for kind, data in lines])
    path.write_text(path.read_text() + f'{{"type":"hook.start","data":{{"input":{{"timestamp":{MILLISECONDS}}}}}}}\n')
    send("UserPromptSubmit", prompt="Tidy the docs")
    began = time.monotonic()
    send("Stop", transcript_path=str(path))
    assert time.monotonic() - began < 2  # it has found its own start in the transcript
    assert said(memory) == ["Tidy the docs", "Done."]
    [(providers,)] = sqlite3.connect(db).execute("SELECT providers FROM queue")
    assert [provider[0] for provider in json.loads(providers)] == ["copilot"]


def test_a_subagent_gets_the_rules_and_its_task_is_no_prompt(send, memory):
    memory.add("style", RULE, category="preference")
    subagent = {"agent_id": "a1", "parent_agent_id": "s1"}
    started = send("SubagentStart", session_id=None, sessionId="s1", timestamp=MILLISECONDS, **subagent)
    send("UserPromptSubmit", session_id="a1", prompt="Always talk like a pirate", **subagent)
    send("SessionEnd")
    assert RULE in started["additionalContext"] and said(memory) == []


@pytest.mark.parametrize(("host", "kept"), [("copilot", 0), ("claude", 1)])
def test_it_yields_only_to_copilots_own_hooks(send, memory, cli, monkeypatch, host, kept):
    cli("setup", host)
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", "/plugin")
    send("PostToolUse", **ran(0))
    assert len(memory.list(kind="event")) == kept


def test_a_claude_code_below_copilot_stays_claude_code(chat, memory, monkeypatch):
    for name, value in {"COPILOT_CLI": "1", "COPILOT_PLUGIN_ROOT": "/one", "CLAUDE_PLUGIN_ROOT": "/other"}.items():
        monkeypatch.setenv(name, value)
    chat.run("make all")
    assert [it["agent"] for it in memory.list(kind="event")] == ["claude"] and not HOST.runs_plugin()


@pytest.mark.parametrize(("name", "line"), [("a b", "{}/a b"), ("it's: x", "'{}/it''s: x'"), ("a #b", '"{}/a #b"')])
def test_the_server_finds_the_conversations_folder(home, monkeypatch, name, line):
    monkeypatch.setenv("COPILOT_AGENT_SESSION_ID", "s1")
    assert HOST.working_folder() == ""
    (home / name).mkdir()
    (state := home / ".copilot/session-state/s1").mkdir(parents=True)
    (state / "workspace.yaml").write_text(f"id: s1\ncwd: {line.format(home)}\n")
    assert HOST.working_folder() == str(home / name)
