"""Every way to install it does the main job, from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

USER_HOME = os.environ["HOME"]  # pip's own settings are there


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=600, **options).stdout


def installed(folder, source):
    pip = [folder / "venv/bin/pip", "--quiet"]
    run(sys.executable, "-m", "venv", folder / "venv")
    environment = os.environ | {"HOME": USER_HOME}
    if source == "wheel":
        shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build"))
        run(*pip, "wheel", "--wheel-dir", folder / "wheels", folder / "source", env=environment)
        (source,) = (folder / "wheels").iterdir()
    run(*pip, "install", source, env=environment)
    return [folder / "venv/bin/agy-memory"], [folder / "venv/bin/agy-memory-mcp"]


def single_file(folder):
    run(sys.executable, ROOT / "scripts/build-single-file", folder / "built")
    moved = (folder / "built").rename(folder / "with space")
    return [sys.executable, moved], [sys.executable, moved, "mcp"]


@pytest.mark.parametrize("way", ["wheel", f"git+file://{ROOT}", "single file"], ids=["wheel", "git", "single file"])
def test_a_note_gets_from_one_conversation_into_the_next(tmp_path, home, way):
    command, server = single_file(tmp_path) if way == "single file" else installed(tmp_path, way)
    run(*command, "setup", "claude")
    settings = (home / ".claude/settings.json").read_text()
    assert str(ROOT) not in settings.replace(sys.executable, "")  # the tests' own venv is in the checkout

    def hook(event, session, **fields):
        [entry] = json.loads(settings)["hooks"][event][0]["hooks"]
        return run("sh", "-c", entry["command"], input=json.dumps({"session_id": session, "cwd": str(home), **fields}))

    hook("UserPromptSubmit", "first", prompt="Remember that the Beelink host's IP is 100.114.118.47")
    hook("Stop", "first", last_assistant_message="Noted.")
    assert "100.114.118.47" in hook("UserPromptSubmit", "second", prompt="Wie lautet die IP vom Beelink?")
    assert "100.114.118.47" in run(*command, "prefetch", "What is the Beelink's address?")
    search = {"name": "search_memory", "arguments": {"query": "Beelink", "project": "*"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search}
    assert "100.114.118.47" in run(*server, input=json.dumps(request) + "\n")
