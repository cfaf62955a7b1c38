"""Stand-ins for models: a server on loopback that speaks all three APIs, and programs.

Tests load it as a plugin after importing its helpers, hence PYTEST_DONT_REWRITE.
"""

import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from _agy_memory.capture.turn import Turn, store_turn
from _agy_memory.llm import providers
from _agy_memory.store import queue

NOTHING = {"title": "", "summary": "", "open": [], "notes": [], "retire": []}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=json.loads(body or "0")))
        answer = self.server.answers.pop(0) if len(self.server.answers) > 1 else self.server.answers[0]
        answer = answer(self) if callable(answer) else answer
        if isinstance(answer, tuple):
            self.send(*answer)
        elif answer is not None:
            self.send(200, wrapped(self.path, answer if isinstance(answer, str) else json.dumps(answer)))

    do_GET = do_POST

    def send(self, status, body, headers=None):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    """`answers` are given in turn and the last is repeated. One is a model's reply, (status, body, headers), None to
    hang up, or a function of the handler that returns one of these."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.requests = [NOTHING], []

    def says(self, *answers):
        self.answers = list(answers)

    def shown(self, request=-1):
        return json.loads(self.requests[request].body["messages"][-1]["content"])

    def handle_error(self, request, address):
        if not isinstance(sys.exc_info()[1], ConnectionError):  # some tests kill the client
            super().handle_error(request, address)


def wrapped(path, text):
    if path.endswith("/api/chat"):
        return {"message": {"role": "assistant", "content": text}, "done_reason": "stop"}
    if path.endswith("/chat/completions"):
        return {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}
    return {
        "content": [{"type": "thinking", "thinking": "{"}, {"type": "text", "text": text}],
        "stop_reason": "end_turn",
    }


@pytest.fixture
def new_server():
    servers = []

    def start():
        servers.append(server := ModelServer())
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def model(new_server, monkeypatch):
    """The configured model. Every provider's address leads here."""
    server = new_server()
    monkeypatch.setenv("AGY_MEMORY_LLM", "ollama:small")
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    return server


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Writes a Python script into the only folder on the PATH, so that no real agent can be found."""
    folder = tmp_path / "my programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def write(name, source):
        (script := folder / f"{name}.py").write_text(f"import json, os, sys, time\n{source}\n")
        (path := folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{script}" "$@"\n')
        path.chmod(0o700)
        return path

    return write


def queue_turn(memory, user, assistant="Noted.", **fields):
    """Stores a turn for the configured model as `sync_turn` does, in a conversation that is over.

    It starts no worker.
    """
    packed = providers.for_new_turn(fields.get("agent", ""), providers.chosen())
    turn = Turn(user, assistant, **{"session": "s1", "providers": packed} | fields).cleaned()
    with memory._store.writing() as store:
        stored = store_turn(store, turn)
        queue.make_due(store)
    return stored


def noting(*notes, **fields):
    """A digest with these notes."""
    return NOTHING | {"notes": [{"kind": "fact", "scope": "project"} | note for note in notes]} | fields


def whole_digest(note):
    """A digest with every field, for a program that holds its model to the schema."""
    note = {"cues": "", "files": [], "always": False, "until": ""} | note
    return noting(note, summary="It was settled.", closed=[], private=[], links=[])


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def has_ended(pid):
    try:
        os.kill(pid, 0)
        stat = Path(f"/proc/{pid}/stat")  # in a container, nobody may reap an orphan
        return stat.exists() and stat.read_text().rpartition(") ")[2].startswith("Z")
    except (ProcessLookupError, FileNotFoundError):
        return True
