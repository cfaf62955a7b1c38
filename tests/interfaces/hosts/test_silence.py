"""Memory never stops, or works, in silence."""

import json
import os
import subprocess
import sys

import pytest

from tests.interfaces.hosts.chat import NAS, on


def prompt_hook(home, cli, path):
    """What the hook prints when the Python that ran `setup` is gone."""
    cli("setup", "claude")
    [group] = json.loads((home / ".claude/settings.json").read_text())["hooks"]["UserPromptSubmit"]
    command = group["hooks"][0]["command"].replace(sys.executable, str(home / "gone/python3"))
    sent = json.dumps({"session_id": "s", "prompt": "Where is the NAS?"})
    done = subprocess.run(
        ["/bin/sh", "-c", command], input=sent, capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert done.returncode == 0
    return json.loads(done.stdout)


def test_a_hook_uses_another_python_when_its_own_is_gone(home, cli, memory):
    memory.add("nas.ip", NAS)
    (home / "python3").symlink_to(sys.executable)
    assert NAS in prompt_hook(home, cli, str(home))["hookSpecificOutput"]["additionalContext"]


def test_without_any_it_tells_the_user(home, cli):
    assert "cannot start" in prompt_hook(home, cli, str(home))["systemMessage"]


@on("claude", "codex", "gemini")
def test_the_user_is_told_what_was_learned_and_recalled_unless_that_is_turned_off(chat, monkeypatch):
    chat.ask(f"Remember: {NAS}")
    chat.answer("Noted.")
    assert chat.notice == f"agy-memory learned “Remember: {NAS}”"
    chat.anew()
    chat.ask("Where is the NAS?")
    assert chat.notice == "agy-memory recalled nas.ip"
    monkeypatch.setenv("AGY_MEMORY_QUIET", "1")
    chat.anew()
    assert NAS in chat.ask("Where is the NAS?") and chat.notice == ""


@pytest.mark.parametrize(
    ("typed", "meant"), [("cluade", "claude"), ("claude-code", "claude"), ("Codex", "codex"), ("antigravity", "agy")]
)
def test_a_misspelt_host_fails_with_the_right_one(cli, typed, meant):
    assert f"Did you mean {meant}?" in cli("setup", typed, code=2).stderr


@on("agy")
def test_agys_newer_tools_and_twice_encoded_arguments_are_recorded(chat, memory):
    for tool, arguments in (
        ("read_file", {"Path": "read.txt"}),
        ("write_file", {"Path": "new.txt"}),
        ("edit_file", json.dumps({"Path": "old.txt"})),
        ("run_command", {"CommandLine": '"make docs"'}),
    ):
        chat.send("PostToolUse", toolCall={"name": tool, "args": arguments})
    assert [it["text"] for it in memory.list(kind="event")] == ["Ran make docs", "Edited old.txt", "Edited new.txt"]


@on("agy")
def test_agys_first_checkpoint_is_no_compaction(chat, memory):
    memory.add("style", "Answer briefly", category="rule")
    chat.start()
    chat.step("CHECKPOINT", "{{ CHECKPOINT 0 }}\nThe objective")
    assert chat.ask("sort this list") == ""
