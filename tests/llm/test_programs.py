import json
import os
import subprocess
import sys
from itertools import pairwise

import pytest

from _agy_memory import config
from _agy_memory.errors import ModelError, Unavailable
from _agy_memory.llm import chat, programs, providers
from _agy_memory.llm.providers import ModelPrompt, strict_object
from tests.stand_ins import eventually, has_ended
from tests.support import ROOT

pytest_plugins = ["tests.stand_ins"]

PROMPT = ModelPrompt("Name the city.", '"See @notes.txt: Ann lives in Oslo"', strict_object(city={"type": "string"}))
RECORD = """
from glob import glob
files = {name: open(name).read() for name in glob("*") + glob(".agents/*/*/*")}
call = {"words": sys.argv[1:], "stdin": sys.stdin.read(), "env": dict(os.environ), "files": files}
open(os.path.expanduser("~/call"), "w").write(json.dumps(call))
"""
HANG = """
child = os.fork()
if child:
    open(os.path.expanduser("~/draft"), "w").write(f"{os.getpid()} {child}")
    os.rename(os.path.expanduser("~/draft"), os.path.expanduser("~/pids"))
"""


def complete(setting, prompt=PROMPT):
    return chat.complete(providers.parse(setting)[0], prompt)


def agy_printing(*events, usage="--agent X, --add-dir=D --disable-slash-commands [--sandbox]"):
    lines = "\n".join(["Signed in.", *map(json.dumps, events)])
    return f"if '--help' in sys.argv: sys.exit({usage!r})\n{RECORD}\nprint({lines!r}, flush=True); time.sleep(600)"


def result(response, status="SUCCESS"):
    return {"event": "result", "result": {"status": status, "response": response}}


def test_a_command_gets_a_marked_prompt_on_stdin_in_an_empty_folder(program, home):
    path = program("ask", RECORD + """print('{"city": "Oslo"}')""")
    assert complete(f"command:{path}") == complete("command:ask --fast 'a b'") == {"city": "Oslo"}
    call = json.loads((home / "call").read_text())
    assert (call["words"], call["files"], call["env"][config.OWN_CALL]) == (["--fast", "a b"], {}, "1")
    assert config.is_own_prompt(call["stdin"]) and "@" not in call["stdin"]
    assert json.loads(call["stdin"].splitlines()[-1]) == "See @notes.txt: Ann lives in Oslo"


@pytest.mark.parametrize("before", ["", "print('x' * 300_000); sys.stdin.read()"])
def test_full_pipes_do_not_block(program, before):
    program("ask", before + """\nprint('{"city": "Oslo"}')""")
    assert complete("command:ask", PROMPT._replace(data="x" * 300_000)) == {"city": "Oslo"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("""print('{"city": "Oslo"}'); sys.exit('starting\\nout of quota')""", "code 1: out of quota"),
        ("os.kill(os.getpid(), 9)", "code -9"),
        ("", "is empty"),
        ("sys.stdout.buffer.write(b'\\xff\\0')", "no whole JSON"),
        ("while True: print('x' * 60_000)", "printed more than"),
    ],
)
def test_a_command_that_fails_is_reported(program, source, message):
    program("ask", source)
    with pytest.raises(ModelError, match=message):
        complete("command:ask")


@pytest.mark.parametrize("setting", ["command:ask", "agy", "claude"])
def test_a_missing_program_is_unavailable(program, setting):
    for attempt in (complete, lambda setting: chat.probe(providers.parse(setting)[0])):
        with pytest.raises(Unavailable):
            attempt(setting)


def test_a_program_that_hangs_is_given_up(program, monkeypatch):
    monkeypatch.setattr(programs, "TIMEOUT", 0.2)
    program("ask", "time.sleep(600)")
    with pytest.raises(ModelError, match="did not answer"):
        complete("command:ask")


def test_a_child_that_outlives_the_program_is_ended(program, home):
    program("ask", HANG + """    sys.exit(print('{"city": "Oslo"}'))\ntime.sleep(600)""")
    assert complete("command:ask") == {"city": "Oslo"}
    assert eventually(lambda: all(has_ended(int(pid)) for pid in (home / "pids").read_text().split()))


def test_no_child_outlives_a_killed_caller(program, home):
    path = program("ask", "sys.stdin.read()" + HANG + "time.sleep(600)")
    call = f"from _agy_memory.llm import programs; programs.run([{str(path)!r}], 'x', {str(home)!r}, 600)"
    with subprocess.Popen([sys.executable, "-c", call], cwd=ROOT) as caller:
        eventually((home / "pids").exists)
        caller.kill()
    assert eventually(lambda: all(has_ended(int(pid)) for pid in (home / "pids").read_text().split()))


def test_agy_runs_an_agent_without_tools_and_need_not_end(program, home, monkeypatch):
    program("agy", agy_printing({"event": "init"}, [], result('{"city": "Oslo"}')))
    (home / "model.txt").write_text("gemini-flash\n")
    monkeypatch.setenv("AGY_MEMORY_CACHE", "~/model.txt")
    assert complete("agy") == {"city": "Oslo"}
    call = json.loads((home / "call").read_text())
    assert call["words"] == [
        *("--input-format", "stream-json", "--output-format", "stream-json", "--agent", "agy-memory"),
        *("--add-dir", call["env"]["PWD"], "--disable-slash-commands", "--sandbox", "--model", "gemini-flash"),
    ]
    assert "\ntools: []\n" in call["files"][".agents/agents/agy-memory/agent.md"]
    assert json.loads(call["stdin"]) == {"event": "user", "message": {"role": "user", "content": PROMPT.whole}}
    assert not os.path.exists(call["env"]["PWD"])


def test_an_older_agy_gets_only_the_flags_that_it_knows(program, home):
    program("agy", agy_printing(result('{"city": "Oslo"}'), usage="--sandbox --agents"))
    assert complete("agy") == {"city": "Oslo"}
    assert json.loads((home / "call").read_text())["words"][4:] == ["--sandbox"]


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (result(""), "is empty"),
        (result('{"city": "Oslo"}', "ERROR"), "reported: ERROR"),
        ({"event": "step_update", "step_update": {"step_type": "tool"}}, "began to use a tool"),
    ],
)
def test_agy_fails_in_its_own_ways(program, event, message):
    program("agy", agy_printing(event, result('{"city": "Oslo"}')))
    with pytest.raises(ModelError, match=message):
        complete("agy")


def test_claude_runs_without_tools_or_hooks(program, home, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    program("claude", RECORD + "print(json.dumps({'is_error': False, 'structured_output': {'city': 'Oslo'}}))")
    assert complete("claude") == {"city": "Oslo"}
    call = json.loads((home / "call").read_text())
    assert {"--safe-mode", "--strict-mcp-config", "--no-session-persistence"} <= set(call["words"])
    assert {("--tools", ""), ("--model", "haiku")} <= set(pairwise(call["words"]))
    assert call["stdin"] == PROMPT.message and "CLAUDECODE" not in call["env"]


@pytest.mark.parametrize("is_logged_in", [True, False])
def test_claude_spends_a_key_only_without_a_login(program, home, monkeypatch, is_logged_in):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    probed = f"if sys.argv[1] == 'auth': sys.exit({not is_logged_in} or 'ANTHROPIC_API_KEY' in os.environ)\n"
    program("claude", probed + RECORD + "print(json.dumps({'is_error': False, 'structured_output': {'city': 'Oslo'}}))")
    complete("claude")
    assert ("ANTHROPIC_API_KEY" in json.loads((home / "call").read_text())["env"]) != is_logged_in


def test_copilot_never_falls_back_to_github_from_a_server_that_it_hid(program, home, monkeypatch):
    monkeypatch.setenv("COPILOT_MODEL", "local")
    program("copilot", RECORD)
    with pytest.raises(Unavailable, match="COPILOT_PROVIDER_BASE_URL"):
        complete("copilot")
    assert not (home / "call").exists()


def test_claudes_own_error_is_reported(program):
    program("claude", "print(json.dumps({'is_error': True, 'result': 'Not logged in'})); sys.exit(1)")
    with pytest.raises(ModelError, match="Not logged in"):
        complete("claude")
