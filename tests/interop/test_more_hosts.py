"""The real Copilot CLI, OpenCode and Hermes, and agy's engine. Only the model is a stand-in."""

import json

import pytest

from agy_memory import Memory
from tests.interfaces.hosts.test_hermes import pasted_hooks
from tests.interop.agents import Agent
from tests.support import TOOLS

ADDRESS = "192.168.7.150"
TOLD, ASKED = f"Remember that our staging server IP is {ADDRESS}", "What is the staging server IP?"
RULE = "Always answer in short sentences"
ORDER = "From now on, always answer in pirate speak"

each = pytest.mark.parametrize("name", ["copilot", "opencode", "hermes"])


@pytest.fixture
def start(home, cli, monkeypatch):
    """Gives a host that is set up."""
    monkeypatch.setenv("AGY_MEMORY_HEADLESS", "user")

    def started(name, *, is_set_up=True):
        agent = Agent(name, TOOLS / "hosts" / "node_modules", home)
        [report] = json.loads(cli("setup", name, "--json").stdout)["hosts"] if is_set_up else [{}]
        if "by_hand" in report:
            with (home / ".hermes/config.yaml").open("a") as settings:
                settings.write(report["by_hand"].partition("\n\n")[2])
            agent.ask("", command=[agent.command[0], "plugins", "enable", "agy-memory"])
        return agent

    yield started
    assert not (home / ".gemini" / "memory-hook-failure.json").exists()


@pytest.fixture
def memory(home, db):
    (home / "my project").mkdir(exist_ok=True)
    with Memory(db, project=str(home / "my project")) as opened:
        yield opened


def run(name, command):
    tool = "terminal" if name == "hermes" else "bash"
    return {"tool": tool, "arguments": {"command": command} | ({} if name == "hermes" else {"description": "Run"})}


def write_notes(agent):
    path = str(agent.folder / "notes.txt")
    return {
        "copilot": {"tool": "create", "arguments": {"path": path, "file_text": "hello"}},
        "opencode": {"tool": "write", "arguments": {"filePath": path, "content": "hello"}},
        "hermes": {"tool": "write_file", "arguments": {"path": path, "content": "hello"}},
    }[agent.name]


def history(memory):
    """Messages and events, each in their order."""
    records = reversed(memory.list(kind=["message", "event"], project="*"))
    return sorted(((it["kind"], it["text"]) for it in records), key=lambda pair: pair[0])


@each
def test_a_fact_from_one_conversation_arrives_in_the_next_and_is_stored_once(name, start, memory, cli):
    agent = start(name)
    memory.add("style", RULE, category="preference")
    agent.ask(TOLD, run(name, "ls nothing-here"), write_notes(agent), {"text": "Noted."})
    [request] = agent.ask(ASKED, {"text": "Here it is."})
    assert ADDRESS in request and request.count(RULE) == 1

    failed, edit, *said = hooked = history(memory)
    assert failed[1].startswith("Ran ls nothing-here, which failed: ") and edit[1] == "Edited notes.txt"
    assert [text for _, text in said] == [TOLD, "Noted.", ASKED, "Here it is."]
    cli("import", "--from", name)
    with Memory(agent.home / "imported.db") as imported:
        cli("import", "--from", name, "--db", imported.path)
        assert history(imported) == history(memory) == hooked


@each
def test_mcp_calls_work(name, start, memory):
    memory.add("nas.serial", "The serial number of the NAS is QX-4471")
    requests = start(name).ask("Go ahead", {"tool": "search_memory", "arguments": {"query": "NAS serial"}})
    assert ["QX-4471" in request for request in requests] == [False, True]


@each
def test_a_subagent_gets_the_rules_and_its_orders_teach_nothing(name, start, memory, cli):
    memory.add("style", RULE, category="preference")
    task = {"description": "Count", "prompt": ORDER}
    call = {
        "copilot": {"tool": "task", "arguments": task | {"agent_type": "explore", "name": "count", "mode": "sync"}},
        "opencode": {"tool": "task", "arguments": task | {"subagent_type": "general"}},
        "hermes": {"tool": "delegate_task", "arguments": {"goal": ORDER}},
    }[name]
    requests = start(name).ask("Delegate the counting", call)
    own = [request for request in requests if ORDER in request and "Delegate the counting" not in request]
    assert own and all(request.count(RULE) == 1 for request in own)
    cli("import", "--from", name)
    assert "pirate" not in json.dumps(list(memory.export_records()))


@pytest.mark.parametrize("name", ["copilot", "opencode"])
def test_the_host_runs_as_before_once_we_are_removed(name, start, memory, cli):
    agent = start(name)
    memory.add("style", RULE, category="preference")
    cli("setup", name, "--remove")
    [request] = agent.ask("Hello there, how are you?")
    assert RULE not in request and "search_memory" not in request and history(memory) == []


def test_hermes_recalls_and_captures_in_its_tui_and_keeps_the_words_after_a_skill(start, memory, home, cli):
    agent = start("hermes")
    assert "set up already" in cli("setup", "hermes").stdout  # though Hermes has written its settings anew
    (skill := home / ".hermes/skills/sail/SKILL.md").parent.mkdir(parents=True)
    skill.write_text(f"---\nname: sail\ndescription: Sail\n---\n{ORDER}.\n")
    memory.add("staging.ip", f"The staging server IP is {ADDRESS}")
    words = "Remember that my boat is called Tern"
    answers = run("hermes", "ls nothing-here"), {"text": "Fetched."}, {"text": "Noted."}
    keys = [("Fetched.", f"/sail {words}"), ("Noted.", "/quit")]
    first, _, last = agent.ask("", *answers, command=[agent.command[0], "chat", "--tui", "-q", ASKED], keys=keys)
    assert ADDRESS in first and ORDER in last

    failed, *said = hooked = history(memory)
    assert failed[1].startswith("Ran ls nothing-here, which failed: ")
    assert [text for _, text in said] == [ASKED, "Fetched.", words, "Noted."]
    assert [each["project"] for each in memory.projects() if each["project"]] == [str(agent.folder)]
    cli("import", "--from", "hermes")
    assert history(memory) == hooked


@pytest.mark.parametrize("has_plugin", [False, True])
def test_hooks_that_were_pasted_for_hermes_work_alone_and_do_nothing_twice(start, memory, home, has_plugin):
    agent = start("hermes", is_set_up=has_plugin)
    with (home / ".hermes/config.yaml").open("a") as settings:
        settings.write(pasted_hooks())
    memory.add("style", RULE, category="preference")
    [request] = agent.ask("No, use ninja instead of make", {"text": "Noted."})
    assert (request.count(RULE), request.count("meant to last")) == (1, 1)
    assert [text for _, text in history(memory)] == ["No, use ninja instead of make", "Noted."]


def test_a_fact_that_is_told_in_one_host_arrives_in_another(start):
    start("hermes").ask(TOLD)
    for name in ("claude", "opencode"):
        [request] = start(name).ask(ASKED)
        assert ADDRESS in request


def test_the_transcripts_of_agys_engine_are_imported_without_its_subagents(start, memory, cli):
    agent, labels = start("agy", is_set_up=False), {"toolAction": "Working", "toolSummary": "Work"}
    calls = {
        "run_command": {"CommandLine": "ls nothing-here", "Cwd": str(agent.folder), "WaitMsBeforeAsync": 9_000},
        "write_to_file": {
            "TargetFile": f"{agent.folder}/a.txt",
            "CodeContent": "a",
            "Description": "A",
            "Overwrite": True,
        },
        "invoke_subagent": {"Subagents": [{"Prompt": ORDER, "Role": "Counter", "TypeName": "self"}]},
    }
    agent.ask(TOLD, *({"tool": tool, "arguments": arguments | labels} for tool, arguments in calls.items()))
    assert len(list(agent.home.glob(".gemini/antigravity-cli/brain/*/.system_generated/logs/transcript_full*"))) == 2
    cli("import", "--from", "agy")
    failed, edit, *said = history(memory)
    assert failed[1].startswith("Ran ls nothing-here, which failed: ") and edit[1].endswith("a.txt")
    assert [text for _, text in said] == [TOLD, "OK"] and ADDRESS in memory.prefetch(ASKED).text
