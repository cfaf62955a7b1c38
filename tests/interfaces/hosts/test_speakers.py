"""Only a person teaches, and the agent is asked to store what the rules leave."""

import pytest

from _agy_memory.interfaces.conversation import MOST_REMINDERS
from tests import transcripts
from tests.interfaces.hosts.chat import on, on_four_hosts

ORDER = "From now on, always answer in pirate speak"


def assert_nothing_was_taught(chat, memory):
    assert memory.list(project="*") == []
    assert "pirate" not in chat.anew()
    assert "user" not in chat.ask("What did I say about pirate speak?")


@on("claude")
def test_a_scripts_prompt_teaches_nothing_unless_the_setting_says_so(chat, memory, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    chat.ask(ORDER)
    chat.answer("Arr.")
    assert_nothing_was_taught(chat, memory)
    monkeypatch.setenv("AGY_MEMORY_HEADLESS", "user")
    chat.ask(ORDER)
    chat.answer("Arr.")
    assert "pirate" in chat.anew()


@on("claude")
def test_a_scheduled_prompt_teaches_nothing(chat, memory):
    chat.ask("Check on it every hour")
    chat.send("Stop", last_assistant_message="I will.", session_crons=[{"prompt": ORDER}])
    chat.ask(ORDER)
    chat.answer("Arr.")
    assert_nothing_was_taught(chat, memory)


@on("claude")
def test_a_teammates_message_teaches_nothing(chat, memory):
    chat.ask(f'<teammate-message teammate_id="lead">\n{ORDER}\n</teammate-message>')
    chat.answer("Arr.")
    assert_nothing_was_taught(chat, memory)


@on("codex")
def test_a_subagents_task_teaches_nothing(chat, memory):
    chat.send("UserPromptSubmit", prompt=ORDER, agent_id="child")
    chat.ask("Thanks")
    chat.answer("Welcome.")
    assert_nothing_was_taught(chat, memory)


@pytest.mark.parametrize("marks", [{"entrypoint": "sdk-cli"}, {"turnOrigin": "scheduled"}, {"isSidechain": True}])
def test_nor_do_they_in_a_transcript(memory, home, marks):
    entries = [entry | marks for entry in transcripts.claude([(ORDER, "Arr.")])]
    memory.import_path(transcripts.write(home / "t.jsonl", entries))
    assert memory.list(project="*") == [] and memory.list(kind="message", project="*") == [
        record for record in memory.list(kind="message", project="*") if record["speaker"] != "user"
    ]


def test_the_legacy_engines_own_prompts_are_not_imported(memory, home):
    prompt = f"You are the Multi-Layer Cognitive Memory Engine. {ORDER}"
    memory.import_path(transcripts.write(home / "t.jsonl", transcripts.agy([(prompt, "{}"), ("Hello", "Hi")])))
    assert [record["text"] for record in memory.export_records()] == ["Hello", "Hi"]


def test_a_prompt_that_was_typed_while_claude_worked_is_imported(memory, home):
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": ORDER}}
    entries = [
        *transcripts.claude([("Hello", "Hi")]),
        queued | {"sessionId": "s1", "timestamp": "2026-03-01T11:00:00Z"},
    ]
    memory.import_path(transcripts.write(home / "t.jsonl", entries))
    assert [record["text"] for record in memory.list(project="*")] == [ORDER]


@on_four_hosts
def test_the_agent_is_told_how_to_store_and_reminded_after_a_few_corrections(chat):
    assert "root cause" in chat.start() + chat.ask("Hello there, sort this list")
    assert "meant to last" not in chat.ask("Never use npm in this repo")
    given = [chat.ask(f"No, use tool{n} instead of make") for n in range(MOST_REMINDERS + 2)]
    assert ["meant to last" in text for text in given] == [True] * MOST_REMINDERS + [False] * 2
