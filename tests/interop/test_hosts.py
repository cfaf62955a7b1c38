"""The real Claude Code, Gemini CLI and Codex after `setup`. Only their model is a stand-in."""

import shutil
import subprocess

import pytest

from agy_memory import Memory
from tests.interop.agents import Agent
from tests.support import TOOLS

ADDRESS = "192.168.7.150"
RULE = "Always answer in short sentences"
PATCH = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: notes.txt\n+hello\n*** End Patch\nEND"


@pytest.fixture(params=["claude", "gemini", "codex"])
def agent(request, home, cli, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_HEADLESS", "user")  # for `import`
    agent = Agent(request.param, TOOLS / "hosts" / "node_modules", home)
    cli("setup", agent.name)
    yield agent
    assert not (home / ".gemini" / "memory-hook-failure.json").exists()


@pytest.fixture
def memory(agent, db):
    with Memory(db, project=str(agent.folder)) as opened:
        yield opened


def run(agent, command):
    tool, argument = {
        "claude": ("Bash", "command"),
        "gemini": ("run_shell_command", "command"),
        "codex": ("exec_command", "cmd"),
    }[agent.name]
    return {"tool": tool, "arguments": {argument: command}}


def write_notes(agent):
    if agent.name == "codex":
        return run(agent, PATCH)
    arguments = {"file_path": str(agent.folder / "notes.txt"), "content": "hello"}
    return {"tool": {"claude": "Write", "gemini": "write_file"}[agent.name], "arguments": arguments}


def messages(memory):
    return [(record["speaker"], record["text"]) for record in reversed(memory.list(kind="message"))]


def test_a_fact_from_one_conversation_arrives_in_the_next_and_is_stored_once(agent, memory, cli):
    told, asked = f"Remember that our staging server IP is {ADDRESS}", "What is the staging server IP?"
    memory.add("style", RULE, category="preference")
    agent.ask(told, {"text": "Noted."})
    [request] = agent.ask(asked, {"text": "Here it is."})
    assert ADDRESS in request
    assert request.count(RULE) == 1

    [resumed] = agent.ask("Ping the staging server IP for me", resume=True)
    assert asked in resumed
    assert (resumed.count(RULE), resumed.count(ADDRESS)) == (1, request.count(ADDRESS))

    said = [told, "Noted.", asked, "Here it is.", "Ping the staging server IP for me", "OK"]
    assert messages(memory) == list(zip(["user", "assistant"] * 3, said, strict=True))
    facts = memory.list(kind="fact")
    cli("import", "--from", agent.name)
    assert [text for _, text in messages(memory)] == said
    assert [fact["text"] for fact in memory.list(kind="fact")] == [fact["text"] for fact in facts]

    with Memory(agent.home / "imported.db", project=str(agent.folder)) as imported:
        cli("import", "--from", agent.name, "--db", imported.path)
        assert [text for _, text in messages(imported)] == said


def test_mcp_calls_work(agent, memory):
    memory.add("nas.serial", "The serial number of the NAS is QX-4471")
    store = {"tool": "store_memory", "arguments": {"id": "printer.room", "fact": "The printer is in the attic"}}
    search = {"tool": "search_memory", "arguments": {"query": "NAS serial"}}
    # Claude Code offers a server's tools only once the model has asked for them.
    names = ",".join(f"mcp__agy-memory__{call['tool']}" for call in (store, search))
    load = [{"tool": "ToolSearch", "arguments": {"query": f"select:{names}"}}] * (agent.name == "claude")
    requests = agent.ask("Go ahead", *load, store, search)
    assert ["QX-4471" in request for request in requests[-2:]] == [False, True]
    stored = memory.show("printer.room")
    assert (stored["text"], stored["agent"]) == ("The printer is in the attic", agent.name)


def test_edits_and_commands_become_events(agent, memory):
    agent.ask("Tidy up", run(agent, "API_TOKEN=abc123xyz789 true"), run(agent, "ls nothing-here"), write_notes(agent))
    secret, failed, edit = reversed(memory.list(kind="event"))
    assert (secret["text"], secret["details"]) == ("Ran API_TOKEN=[redacted] true", {"outcome": "success"})
    assert failed["details"] == {"outcome": "failure"}
    assert failed["text"].startswith("Ran ls nothing-here, which failed: ") and "No such file" in failed["text"]
    assert edit["details"] == {"outcome": "success", "files": [str(agent.folder / "notes.txt")]}


def test_the_handover_and_an_earlier_fix_reach_the_model(agent, memory, cli):
    goal, outcome = "Get the ledger report to build", "The ledger report builds now, because its output folder exists."
    build = "cp /etc/passwd out/ledger.txt"
    agent.ask(goal, run(agent, build), run(agent, "mkdir out"), run(agent, build), {"text": outcome})
    shutil.rmtree(agent.folder / "out")
    opening, after_failure = agent.ask("Good morning", run(agent, "cp /etc/group out/accounts.txt"))
    assert f"Goal: {goal}" in opening and f"Outcome: {outcome}" in opening
    assert ["worked after: ran `mkdir out`" in request for request in (opening, after_failure)] == [False, True]

    def work(opened):
        return [(event["text"], event["details"]) for event in opened.list(kind="event")]

    hooked = work(memory)
    cli("import", "--from", agent.name)
    with Memory(agent.home / "imported.db", project=str(agent.folder)) as imported:
        cli("import", "--from", agent.name, "--db", imported.path)
        assert work(imported) == work(memory) == hooked


@pytest.mark.parametrize("agent", ["claude", "codex"], indirect=True)
def test_a_subagent_gets_the_standing_rules(agent, memory):
    memory.add("style", RULE, category="preference")
    brief, prompt = "Count the files in this folder", "Delegate the counting"
    own = [
        request for request in agent.ask(prompt, *delegate(agent, brief)) if brief in request and prompt not in request
    ]
    assert own and all(request.count(RULE) == 1 for request in own)


def delegate(agent, brief):
    if agent.name == "claude":
        return [
            {
                "tool": "Agent",
                "arguments": {"description": "Count", "prompt": brief, "subagent_type": "general-purpose"},
            }
        ]
    # The command keeps the parent alive until its subagent has asked.
    return [{"tool": "spawn_agent", "arguments": {"message": brief}}, *[run(agent, "sleep 3")] * 2]


@pytest.mark.parametrize("agent", ["claude", "codex"], indirect=True)
def test_the_orders_of_a_subagent_or_a_script_teach_nothing(agent, memory, cli, monkeypatch):
    order, prompt = "From now on, always answer in pirate speak", "Delegate the counting"
    assert any(order in request and prompt not in request for request in agent.ask(prompt, *delegate(agent, order)))
    cli("import", "--from", agent.name)
    agent.ask(order, headless="script")
    monkeypatch.delenv("AGY_MEMORY_HEADLESS")
    cli("import", "--from", agent.name)
    assert memory.list(project="*") == []
    assert [text for speaker, text in messages(memory) if speaker == "user"] == [prompt]
    [request] = agent.ask("Good morning")
    assert "pirate" not in request


def compact(agent):
    if agent.name == "claude":
        agent.ask("/compact", resume=True)
        return
    if agent.name == "codex":
        settings = agent.home / ".codex" / "config.toml"
        settings.write_text("model_auto_compact_token_limit = 500000\n" + settings.read_text())
    summary = {"text": "<state_snapshot>A summary.</state_snapshot>"}
    agent.ask("Carry on", run(agent, "true") | {"tokens": 900_000}, summary, summary, resume=True)


def test_the_working_buffer_comes_back_after_a_compaction(agent, memory):
    memory.add("style", RULE, category="preference")
    long_reply = {"text": " ".join(f"Step {n * 7919} is done." for n in range(1_000))}
    agent.ask("Write the notes", write_notes(agent), long_reply)
    compact(agent)
    [request] = agent.ask("What is left to do?", resume=True)
    assert "Edited notes.txt" in request and "user: Write the notes" in request
    assert RULE in request


def test_the_host_runs_as_before_once_we_are_removed(agent, memory, cli):
    memory.add("style", RULE, category="preference")
    cli("setup", agent.name, "--remove")
    [request] = agent.ask("Hello there, how are you?")
    assert RULE not in request and "search_memory" not in request
    assert messages(memory) == []


def test_claude_code_gets_each_branchs_own_handover(home, cli):
    def git(*words):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words], cwd=claude.folder, check=True
        )

    claude = Agent("claude", TOOLS / "hosts" / "node_modules", home)
    cli("setup", "claude")
    git("init", "-b", "main")
    git("commit", "--allow-empty", "-m", "start")
    tasks = {"loans": "Add due dates to the loans page", "barcode": "Fix the crash in the barcode reader"}
    for branch, task in tasks.items():
        git("checkout", "-b", branch, "main")
        claude.ask(task, {"text": f"The work on {branch} is half done, and its tests are still missing."})
    for branch, task in tasks.items():
        git("checkout", branch)
        [request] = claude.ask("hello")
        assert f"Goal: {task}" in request and request.count("Goal: ") == 1
