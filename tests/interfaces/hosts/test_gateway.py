"""The examples of docs/connect/gateway.md, as they stand there."""

import os
import re
import subprocess
import sys
import threading

from tests.stand_ins import ModelServer
from tests.support import ROOT

EXAMPLES = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/connect/gateway.md").read_text(), re.DOTALL))
TOLD, ASKED = "Remember that the staging server IP is 192.168.1.150", "What is the staging server IP?"


def test_the_bot_remembers_what_its_owner_told_it(memory):
    texts = [(7, TOLD), (8, ASKED), (7, ASKED)]
    updates = [
        {"update_id": n, "message": {"chat": {"id": chat}, "text": text}} for n, (chat, text) in enumerate(texts)
    ]
    agent = [
        sys.executable,
        "-c",
        "import sys; print('It ends in 150.' if '1.150 [' in sys.stdin.read() else 'Noted.')",
    ]
    with ModelServer() as telegram:
        telegram.says((200, {"result": updates}), (200, {"result": {}}), (200, {"result": {}}), (401, {}))
        threading.Thread(target=telegram.serve_forever, args=[0.01], daemon=True).start()
        env = os.environ | {"BOT_URL": telegram.url, "OWNER": "7", "PYTHONPATH": str(ROOT), "no_proxy": "*"}
        done = subprocess.run([sys.executable, "-c", EXAMPLES["py"], *agent], env=env, capture_output=True, timeout=300)
        telegram.shutdown()
    assert b"HTTP Error 401" in done.stderr  # the stand-in's way to end it
    assert [request.body for request in telegram.requests[1:]] == [
        {"chat_id": 7, "text": "Noted."},
        {"chat_id": 7, "text": "It ends in 150."},
        {"offset": 3, "timeout": 60},
    ]
    assert len(memory.list(kind="message", session="telegram-7")) == 4


def test_the_commands_do_the_same(home):
    program = home / "agy-memory"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/agy_memory.py" "$@"\n')
    program.chmod(0o700)

    def turn(text):
        env = os.environ | {"PATH": str(home), "text": text, "reply": "OK", "chat": "7"}
        return subprocess.check_output(["/bin/sh", "-ec", EXAMPLES["shell"]], env=env, text=True)

    assert "•" not in turn(TOLD)
    assert re.search("• .*192.168.1.150", turn(ASKED))
