import json

import pytest

from _agy_memory.hosts.codex import HOST
from _agy_memory.hosts.host import Call
from _agy_memory.hosts.transcript import Did

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** End Patch"
EDITOR = "# Context from my IDE setup:\n\n## Active selection of the file:\n## My request for Codex:\nselected\n"


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, "call_id": "c1", **fields}}


def call(name, **arguments):
    return item("function_call", name=name, arguments=json.dumps(arguments))


def output(text):
    return item("function_call_output", output=text)


def exited(code):
    return output(json.dumps({"output": "Oops", "metadata": {"exit_code": code}}))


def actions(*entries, source="cli"):
    meta = {"type": "session_meta", "payload": {"id": "s1", "cwd": "/app", "source": source}}
    return [said.action for said in HOST.read([meta, *entries], "") if isinstance(said, Did)]


@pytest.mark.parametrize(
    ("asked", "result", "outcome"),
    [
        (call("shell", command=["bash", "-lc", "make all"]), exited(2), "failure"),
        (item("local_shell_call", action={"command": ["make", "all"]}), exited(0), "success"),
        (call("shell_command", command="make all"), output("Exit code: 1\nWall time: 1\nOutput:\nOops"), "failure"),
        (call("exec_command", cmd="make all"), output("Process exited with code 0\nOutput:\nExit code: 1"), "success"),
    ],
)
def test_an_older_command_has_its_outcome(asked, result, outcome):
    [action] = actions(asked, result)
    assert (action.command, action.outcome) == ("make all", outcome)
    assert action.error.strip() == "Oops" * (outcome == "failure")


@pytest.mark.parametrize(
    ("asked", "folder"),
    [
        (item("custom_tool_call", name="apply_patch", input=PATCH), "/app"),
        (call("apply_patch", input=PATCH), "/app"),
        (call("shell", command=["apply_patch", PATCH], workdir="/app/src"), "/app/src"),
        (call("shell", command=["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}\nEOF"], workdir="src"), "/app/src"),
    ],
)
def test_an_older_patch_is_an_edit_without_its_content(asked, folder):
    [action] = actions(asked, exited(0))
    assert (action.command, action.files, action.folder) == ("", ["a.py"], folder)


def test_what_did_not_run_or_is_a_subagents_is_left_out():
    asked = call("shell_command", command="make all")
    assert actions(asked, output("exec command rejected by user")) == []
    assert actions(asked, output("Process running with session ID 1\nOutput:\nExit code: 0")) == []
    assert actions(call("lookup", command="make all"), exited(0)) == []
    assert actions(item("function_call", name="shell", arguments="{broken"), exited(0)) == []
    assert actions(asked, exited(0), source={"subagent": "review"}) == []


@pytest.mark.parametrize("step", [1, -1])
def test_a_newer_command_comes_once(step):
    ran = {"type": "CommandExecution", "id": "c1", "status": "completed", "command": ["make"], "exit_code": 0}
    ends = [{"type": "event_msg", "payload": {"type": "item_completed", "item": ran}}, exited(0)]
    assert len(actions(call("exec_command", cmd="make"), *ends[::step])) == 1


@pytest.mark.parametrize(
    ("sent", "prompt"),
    [
        (f"{EDITOR}## My request for Codex:\nAdd ounces\n", "Add ounces"),
        ("# Files mentioned by the user:\n\n## a.py: /app/a.py\n\n## My request:\nAdd ounces", "Add ounces"),
        (f"{EDITOR}## My request for Codex:\n", ""),
        (typed := "Explain this heading:\n## My request for Codex:\nHello", typed),
    ],
)
def test_the_editors_preamble_is_not_the_prompt(sent, prompt):
    [logged] = HOST.read([{"type": "event_msg", "payload": {"type": "user_message", "message": sent}}], "")
    assert logged.text == HOST.prompt(Call(HOST, json.dumps({"session_id": "s1", "prompt": sent})))[0] == prompt
