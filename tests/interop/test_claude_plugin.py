"""Our Claude Code plugin in the real Claude Code and the real Copilot CLI. Only the model is a stand-in."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agy_memory import Memory
from tests.interop.agents import Agent
from tests.support import ROOT, TOOLS

ADDRESS = "192.168.7.150"
TOLD, ASKED = f"Remember that our staging server IP is {ADDRESS}", "What is the staging server IP?"
RULE = "Always answer in short sentences"
FAIL = {"tool": "bash", "arguments": {"command": "ls nothing-here", "description": "Run"}}


@pytest.fixture
def start(home, monkeypatch):
    """Gives a host that has installed the plugin."""
    monkeypatch.setenv("AGY_MEMORY_HEADLESS", "user")
    for name in (".claude-plugin", "_agy_memory"):
        shutil.copytree(ROOT / name, home / "marketplace" / name)
    shutil.copy(ROOT / "agy_memory.py", home / "marketplace")

    def started(name):
        agent = Agent(name, TOOLS / "hosts" / "node_modules", home)
        for words in (["marketplace", "add", str(home / "marketplace")], ["install", "agy-memory@agy-memory"]):
            agent.ask("", command=[agent.command[0], "plugin", *words])
        return agent

    yield started
    assert not (home / ".gemini" / "memory-hook-failure.json").exists()


@pytest.fixture
def memory(home, db):
    (home / "my project").mkdir(exist_ok=True)
    with Memory(db, project=str(home / "my project")) as opened:
        yield opened


def texts(memory, kind):
    return [it["text"] for it in reversed(memory.list(kind=kind, project="*"))]


@pytest.mark.parametrize("path", [ROOT, ROOT / ".claude-plugin/plugin.json"], ids=["marketplace", "plugin"])
def test_claude_code_finds_no_fault_in_the_manifests(path, home):
    agent = Agent("claude", TOOLS / "hosts" / "node_modules", home)
    agent.ask("", command=[agent.command[0], "plugin", "validate", "--strict", str(path)])  # fails unless it exits 0


def test_the_plugin_works_alone_and_does_nothing_twice_beside_setup(start, memory, cli):
    agent = start("claude")
    memory.add("style", RULE, category="preference")
    agent.ask(TOLD, {"text": "Noted."})
    [alone] = agent.ask(ASKED)
    assert ADDRESS in alone and alone.count(RULE) == 1 and "store_memory" in alone
    assert "agy-memory recalled" not in alone  # that line is for the user
    assert "agy-memory recalled" in subprocess.getoutput("cat ~/.claude/projects/*/*.jsonl")

    cli("setup", "claude")
    [both] = agent.ask(ASKED)
    assert (both.count(RULE), both.count("__get_context_summary")) == (1, alone.count("__get_context_summary"))
    assert texts(memory, "message") == [TOLD, "Noted.", ASKED, "OK", ASKED, "OK"]


@pytest.mark.parametrize("beside", ["claude", "copilot"])
def test_copilot_recalls_and_captures_once_under_its_own_name(beside, start, memory, cli):
    agent = start("copilot")
    cli("setup", beside)
    memory.add("style", RULE, category="preference")
    store = {"tool": "store_memory", "arguments": {"id": "nas", "fact": "The NAS is called Tank", "project": "."}}
    agent.ask(TOLD, FAIL, store, {"text": "Noted."})
    [request] = agent.ask(ASKED, {"text": "Here it is."})
    assert ADDRESS in request and request.count(RULE) == 1
    assert request.count('get_context_summary", "description"') == 1

    [failed] = texts(memory, "event")
    assert failed.startswith("Ran ls nothing-here, which failed: ")
    assert texts(memory, "message") == [TOLD, "Noted.", ASKED, "Here it is."]
    kept = [it for it in memory.list(kind=["message", "event", "fact"], project="*") if it["text"] != RULE]
    assert "nas" in [it["id"] for it in kept]
    assert {(it["agent"], it["project"]) for it in kept} == {("copilot", str(agent.folder))}
    cli("import", "--from", "copilot")
    assert (len(texts(memory, "message")), len(texts(memory, "event"))) == (4, 1)


def test_the_plugins_server_in_copilot_uses_the_database_that_setup_named(start, home, cli):
    agent = start("copilot")
    cli("setup", "copilot", "--db", home / "other.db")
    agent.ask("Go ahead", {"tool": "store_memory", "arguments": {"id": "nas", "fact": "The NAS is called Tank"}})
    with Memory(home / "other.db") as other:
        assert texts(other, "fact") == ["The NAS is called Tank"]


def test_an_answer_and_a_refusal_in_claude_code_are_kept_once(start, memory, cli):
    agent, question, rule = start("claude"), "How long should a login last?", "Never use npm in this repo"
    options = [{"label": label, "description": label} for label in ("12 hours", "45 days")]
    asked = {"question": question, "header": "Login", "multiSelect": False, "options": options}
    agent.ask(
        "Add a way to sign in",
        {"tool": "AskUserQuestion", "arguments": {"questions": [asked]}},
        {"tool": "Bash", "arguments": {"command": "touch package.json"}},
        {"text": "Done."},
        command=[sys.executable, str(Path(__file__).with_name("claude_user.py")), agent.command[0], "45 days", rule],
    )
    said = ["Add a way to sign in", f"> {question}\n> 45 days", rule, "Done."]
    assert texts(memory, "message") == said and texts(memory, "fact") == [rule]
    cli("import", "--from", "claude")
    assert texts(memory, "message") == said and texts(memory, "event") == []
