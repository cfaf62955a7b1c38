import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

from agy_memory import Memory
from tests.support import ROOT


def pytest_addoption(parser):
    parser.addoption("--shard", default="1/1", help="run one of several equal parts of the tests, such as 2/4")


def pytest_collection_modifyitems(config, items):
    part, parts = map(int, config.getoption("--shard").split("/"))
    items[:] = items[part - 1 :: parts]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A temporary home and working directory, none of the caller's settings, no model, and UTC."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("AGY_", "OLLAMA_", "OPENAI_", "ANTHROPIC_", "CLAUDE_", "GEMINI_", "CODEX_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("AGY_MEMORY_LLM", "none")
    monkeypatch.setenv("TZ", "UTC")
    # Child processes share compiled modules, or each would spend most of its time compiling.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path.parent / "bytecode"))
    monkeypatch.chdir(folder)
    time.tzset()
    with mock.patch.dict(os.environ):  # a hook that runs in this process may set variables
        yield folder


@pytest.fixture
def db(home) -> Path:
    """The default database's path."""
    return home / ".gemini" / "memory.db"


@pytest.fixture
def memory(db):
    with Memory(db) as opened:
        yield opened


@pytest.fixture
def cli():
    """Runs the real command, checks its exit code and that it printed no traceback, and returns the process.

    Its output is a pipe, so hints and colours are left out; `on_terminal` in tests/interfaces/test_cli.py has them.
    """

    def run(*words, stdin="", code=0, env=None, cwd=None):
        done = subprocess.run(
            [sys.executable, ROOT / "agy_memory.py", *words],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            env=os.environ | (env or {}),
            cwd=cwd,
            timeout=300,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr and "A bug stopped" not in done.stderr, done.stderr
        assert done.returncode == code, done.stderr
        return done

    return run
