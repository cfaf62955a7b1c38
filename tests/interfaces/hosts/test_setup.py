import json
import os
import shutil
import subprocess
import sys

import pytest

from _agy_memory.errors import AgyMemoryError
from _agy_memory.hosts import host_named, toml, wiring
from _agy_memory.interfaces.cli import main
from tests.support import ROOT

SCRIPT = str(ROOT / "agy_memory.py")
FOREIGN = {"hooks": [{"type": "command", "command": "notify-send 'done'"}]}


@pytest.fixture
def setup(capsys, monkeypatch):
    """Runs the command in this process, with no host on the PATH, and returns what it printed."""
    monkeypatch.setenv("PATH", "")

    def run(*words, code=0):
        assert main(["setup", *words]) == code
        return capsys.readouterr()

    return run


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def load(path):
    return json.loads(path.read_bytes())


def files(home):
    return {str(path.relative_to(home)): path.read_bytes() for path in home.rglob("*") if path.is_file()}


def command(home, event):
    return load(home / ".claude/settings.json")["hooks"][event][-1]["hooks"][0]["command"]


@pytest.mark.parametrize(
    ("host", "written"),
    [
        ("agy", {".gemini/config/mcp_config.json", ".gemini/config/hooks.json"}),
        ("claude", {".claude.json", ".claude/settings.json"}),
        ("gemini", {".gemini/settings.json"}),
        ("codex", {".codex/config.toml", ".codex/hooks.json"}),
    ],
)
def test_dry_run_then_twice_then_removal(setup, home, host, written):
    planned = setup(host, "--dry-run").out
    assert "nothing was written" in planned and files(home) == {}
    assert planned.startswith(setup(host).out)
    first = files(home)
    assert first.keys() == written
    assert {(home / name).stat().st_mode & 0o777 for name in written} == {0o600}
    assert wiring.connected_hosts() == [host]
    assert "nothing to change" in setup(host).out and files(home) == first
    assert "remove MCP server agy-memory" in setup(host, "--remove").out
    assert {files(home)[name] for name in written} <= {b"{}\n", b""}
    assert (wiring.connected_hosts(), wiring.problems()) == ([], [])
    assert "is not set up" in setup(host, "--remove").out


def test_agy_gets_the_nesting_that_it_insists_on(setup, home):
    put(home / ".gemini/config/mcp_config.json", b"")
    setup("agy")
    hooks = load(home / ".gemini/config/hooks.json")["agy-memory"]
    call = f"-ES {SCRIPT} hook agy Stop"
    handler = {"type": "command", "command": f"{sys.executable} {call} || python3 {call} || true", "timeout": 10}
    assert hooks["Stop"] == [handler]
    assert hooks.keys() == {"SessionStart", "PreInvocation", "Stop", "PostToolUse"}
    assert [(group["matcher"], len(group["hooks"])) for group in hooks["PostToolUse"]] == [("*", 1)]
    server = load(home / ".gemini/config/mcp_config.json")["mcpServers"]["agy-memory"]
    assert server == {"command": sys.executable, "args": ["-ES", SCRIPT, "mcp"], "env": {"AGY_MEMORY_AGENT": "agy"}}


def test_other_settings_stay_and_are_backed_up(setup, home):
    mine = {
        "theme": "dünkel",
        "odd": "\ud800",
        "hooks": {"AfterAgent": [FOREIGN]},
        "mcpServers": {"memory": {"command": "npx"}},
    }
    original = b"\xef\xbb\xbf" + json.dumps(mine, indent="\t").replace("\n", "\r\n").encode()
    real = put(home / "dotfiles/gemini.json", original)
    real.chmod(0o640)
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").symlink_to(real)
    printed = setup("gemini").out
    [backup] = (home / ".gemini").glob("*.bak")
    assert str(backup) in printed and backup.read_bytes() == original
    assert load(real)["hooks"]["AfterAgent"][0] == FOREIGN
    assert load(real)["hooks"]["AfterAgent"][1]["hooks"][0]["timeout"] == 10_000
    assert real.read_bytes().startswith(b'\xef\xbb\xbf{\r\n\t"theme"') and real.stat().st_mode & 0o777 == 0o640
    setup("gemini", "--remove")
    assert load(real) == mine


def test_our_hook_keeps_its_place_and_a_neighbour_in_its_group(setup, home):
    ours = {"type": "command", "command": "agy-memory hook codex Stop"}
    hooks = {"Stop": [{"hooks": [ours]}, FOREIGN], "SessionStart": [{"hooks": [ours, *FOREIGN["hooks"]]}]}
    path = put(home / ".codex/hooks.json", {"hooks": hooks})
    assert "replace hook Stop" in setup("codex").out
    hooks = load(path)["hooks"]
    assert [[entry == FOREIGN for entry in hooks[event]] for event in ("Stop", "SessionStart")] == [
        [False, True],
        [True, False],
    ]


def test_codex_keeps_its_comments_and_is_told_to_approve(setup, home):
    original = b'# mine\nmodel = "o9"  # the best\n\n[projects."/a b"]\ntrust_level = "trusted"\n'
    path = put(home / ".codex/config.toml", original)
    assert "/hooks" in setup("codex").out
    connected = path.read_bytes()
    assert connected.startswith(original)
    assert wiring.problems() == [host_named("codex").advice]
    approval = f'[hooks.state."{home}/.codex/hooks.json:stop:0:0"]\ntrusted_hash = "sha256:0"\n'.encode()
    path.write_bytes(connected + approval)
    assert wiring.problems() == []
    setup("codex", "--remove")
    assert path.read_bytes() == original + approval


@pytest.mark.parametrize(
    ("host", "name", "content", "cause"),
    [
        ("claude", ".claude.json", b'{"a": 1,\n', "line 2 is not JSON"),
        ("claude", ".claude/settings.json", b"[]", "no JSON object"),
        ("claude", ".claude/settings.json", b'{"hooks": []}', "hooks is not a table"),
        ("claude", ".claude/settings.json", b'{"hooks": {"Stop": {}}}', "Stop are not a list"),
        ("claude", ".claude.json", b'{"mcpServers": {"agy-memory": 1}}', "not a server's entry"),
        ("gemini", ".gemini/settings.json", b"{\n// mine\n}", "line 2 has a comment"),
        ("agy", ".gemini/config/hooks.json", "{}".encode("utf-16"), "not UTF-8"),
        pytest.param("agy", ".gemini/config/hooks.json", b"[" * 100_000, "nested too deep", id="deep"),
        ("codex", ".codex/config.toml", b'a = 1\nmodel = "o9\n', "line 2 is not TOML"),
        ("codex", ".codex/config.toml", b"mcp_servers = {}", "in braces"),
    ],
)
def test_a_file_that_cannot_be_understood_stops_all_writing(setup, home, host, name, content, cause):
    path = put(home / name, content)
    printed = setup(host, code=1)
    assert printed.out == "" and printed.err.count("\n") == 1
    assert str(path) in printed.err and cause in printed.err
    assert files(home) == {name: content}


def test_a_file_that_the_host_changed_meanwhile_is_not_overwritten(home):
    path = put(home / ".gemini/settings.json", {})
    wired = wiring.Wiring(host_named("gemini"))
    wired.connect("", "")
    put(path, {"new": 1})
    with pytest.raises(AgyMemoryError, match="Another program changed"):
        next(iter(wired.changes)).save()
    assert load(path) == {"new": 1}


def test_the_legacy_server_is_replaced_under_its_name_with_its_database(setup, home):
    legacy = {"command": "python3", "args": ["/opt/old/agy_memory_mcp.py"], "env": {"AGY_MEMORY_DB": "/data/m.db"}}
    path = put(home / ".claude.json", {"mcpServers": {"memory": legacy}})
    put(home / ".claude/settings.json", {"hooks": {"Stop": [{"hooks": [{"command": "/opt/old/memory-enqueue.py"}]}]}})
    assert "legacy MCP server" in wiring.problems()[0]
    printed = setup("claude").out
    assert "replace MCP server memory" in printed and "legacy hook memory-enqueue.py" in printed
    [(name, server)] = load(path)["mcpServers"].items()
    assert (name, server["args"][1:3], server["env"]) == ("memory", [SCRIPT, "mcp"], legacy["env"])
    assert command(home, "Stop").endswith("--db /data/m.db || true")


def test_the_legacy_server_is_found_in_toml_and_in_agys_former_file(setup, home):
    former = put(
        home / ".gemini/antigravity-cli/mcp_config.json", {"mcpServers": {"m": {"command": "/x/agy_memory_mcp.py"}}}
    )
    config = put(
        home / ".codex/config.toml", b'[mcp_servers.m] # old\ncommand = "python3"\nargs = ["agy_memory_mcp.py"]\n'
    )
    setup()
    assert load(former) == {}
    assert list(load(home / ".gemini/config/mcp_config.json")["mcpServers"]) == ["agy-memory"]
    assert toml.read(config.read_text())["mcp_servers"]["m"]["args"] == ["-ES", SCRIPT, "mcp"]


def test_without_a_host_those_that_are_found_are_set_up_even_if_one_fails(setup, home):
    put(home / ".gemini/memory.env", b"")
    put(home / ".claude/settings.json", b"{")
    (home / ".codex").mkdir()
    reports = json.loads(setup("--json", code=1).out)["hosts"]
    assert [(report["host"], "error" in report) for report in reports] == [("claude", True), ("codex", False)]
    assert wiring.connected_hosts() == ["codex"]


@pytest.mark.parametrize(("words", "hint"), [([], "found none"), (["other"], "MCP"), (["zed"], "MCP")])
def test_other_clients_get_a_snippet(setup, home, words, hint):
    printed = setup(*words)
    assert json.loads(printed.out)["mcpServers"]["agy-memory"] == {
        "command": sys.executable,
        "args": ["-ES", SCRIPT, "mcp"],
    }
    assert hint in printed.err and files(home) == {}


def test_moved_folders_are_honoured(setup, home, monkeypatch):
    for host, variable in {"claude": "CLAUDE_CONFIG_DIR", "gemini": "GEMINI_CLI_HOME", "codex": "CODEX_HOME"}.items():
        monkeypatch.setenv(variable, str(home / host))
        setup(host)
    expected = (
        "claude/.claude.json claude/settings.json gemini/.gemini/settings.json codex/config.toml codex/hooks.json"
    )
    assert files(home).keys() == set(expected.split())


def test_a_model_and_a_database_are_named_on_request_and_then_stay(setup, home, monkeypatch):
    assert "--llm: 'gpt' is no provider" in setup("claude", "--llm", "gpt", code=2).err and files(home) == {}
    monkeypatch.setenv("AGY_MEMORY_DB", "~/my memory.db")
    assert "digested by ollama:qwen" in setup("claude", "--llm", "ollama:qwen").out
    assert command(home, "Stop").endswith(f"--db '{home}/my memory.db' --llm ollama:qwen || true")
    assert load(home / ".claude.json")["mcpServers"]["agy-memory"]["args"][-2:] == ["--db", f"{home}/my memory.db"]
    monkeypatch.delenv("AGY_MEMORY_DB")
    again = setup("claude").out
    assert "nothing to change" in again and "my memory.db" in again and "ollama:qwen" in again
    assert "digested by" not in setup("claude", "--llm", "none").out
    assert command(home, "Stop").endswith("--llm none || true")


@pytest.mark.parametrize("form", ["checkout", "single file"])
def test_it_runs_from_an_odd_path_and_doctor_sees_when_that_is_gone(home, memory, form):
    folder = home / "it's $my tools"
    program = folder / ("agy_memory.py" if form == "checkout" else "mem")
    folder.mkdir()
    if form == "checkout":
        (folder / "_agy_memory").symlink_to(ROOT / "_agy_memory")
        shutil.copy(SCRIPT, folder)
    else:
        subprocess.run([sys.executable, ROOT / "scripts/build-single-file", program], env={"PATH": ""}, check=True)
    subprocess.run([sys.executable, program.name, "setup", "claude"], cwd=folder, capture_output=True, check=True)
    memory.add("nas.ip", "The NAS is at 10.0.0.5")

    def prompt_hook():
        payload = json.dumps({"session_id": "s", "prompt": "Where is the NAS?"}).encode()
        line = command(home, "UserPromptSubmit")
        return subprocess.run(line, shell=True, input=payload, env={"HOME": str(home)}, capture_output=True, check=True)

    assert b"10.0.0.5" in prompt_hook().stdout
    assert wiring.problems() == []
    os.remove(program)
    assert list(json.loads(prompt_hook().stdout)) == ["systemMessage"]
    assert wiring.problems() == [f"Claude Code: {program} is gone. Run `agy-memory setup claude`."]
    main(["setup", "claude"])
    assert wiring.problems() == []
    assert len(load(home / ".claude/settings.json")["hooks"]["Stop"]) == 1
