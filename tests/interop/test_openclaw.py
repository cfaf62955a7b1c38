"""The real OpenClaw gateway. Its model and Telegram are stand-ins."""

import json
import os
import re
import subprocess
import sys

from agy_memory import Memory
from tests.interop.agents import URL
from tests.support import ROOT, TOOLS

FOLDER = TOOLS / "openclaw"
COMMAND = [str(FOLDER / "node/bin/node"), str(FOLDER / "node_modules/openclaw/openclaw.mjs")]
OWNER, GUEST = 1001, 2002
TERMINAL, HEARTBEAT = ["agent", "--agent", "main", "--message"], ["system", "event", "--mode", "now", "--text"]
MODEL = {"id": "fake", "name": "fake", "contextWindow": 200000}
PROVIDER = {"baseUrl": f"{URL}/v1", "apiKey": "dummy", "api": "openai-completions", "models": [MODEL]}
TELEGRAM = {"enabled": True, "botToken": "7:dummy", "apiRoot": URL, "dmPolicy": "allowlist"}
SETTINGS = {
    "models": {"providers": {"fake": PROVIDER}},
    "agents": {"defaults": {"model": {"primary": "fake/fake"}, "heartbeat": {"every": "0m"}}},
    "gateway": {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": "dummy"}},
    "channels": {"telegram": TELEGRAM | {"allowFrom": [str(OWNER), str(GUEST)], "streaming": {"mode": "off"}}},
    "commands": {"ownerAllowFrom": [f"telegram:{OWNER}"]},
}
RULE, SERIAL, ADDRESS = "Always answer in short sentences", "QX-4471", "192.168.7.150"
TOLD, ASKED = f"Remember that our staging server IP is {ADDRESS}", "What is the serial number of the NAS?"
LONG = "Noted. " + "That is a fine address. " * 80 + "Done."  # it stores this compressed
SEARCH = {"tool": "tool_call", "arguments": {"id": "agy-memory__search_memory", "args": {"query": "NAS serial"}}}


def isolated(command, home, **options):
    path = os.pathsep.join([str(FOLDER / "node/bin"), os.defpath, "/usr/sbin", "/sbin"])
    environment = {"HOME": str(home), "PATH": path, "TMPDIR": str(home)}
    namespace = ["unshare", "--net", *["--map-root-user"] * bool(os.geteuid())]
    job = json.dumps({"command": COMMAND, "environment": environment} | options)
    done = subprocess.run([*namespace, *command], input=job, env=environment, cwd=ROOT, capture_output=True, text=True)
    print(done.stderr)
    assert done.returncode == 0
    return done.stdout


def history(memory):
    records = reversed(memory.list(kind=["message", "event"], project="*"))
    return sorted(((it["kind"], it["text"]) for it in records), key=lambda pair: pair[0])


def test_the_owner_is_recalled_for_and_recorded_and_another_sender_is_not(home, cli, memory):
    assert (FOLDER / "installed").exists(), "run .ci/install/openclaw first"
    (home / ".openclaw").mkdir()
    (home / ".openclaw/openclaw.json").write_text(json.dumps(SETTINGS))
    memory.add("style", RULE, category="preference")
    memory.add("nas.serial", f"The serial number of the NAS is {SERIAL}")
    isolated([*COMMAND, *re.search("`openclaw (.*?)`", cli("setup", "openclaw").stdout)[1].split()], home)

    failing = {"tool": "exec", "arguments": {"command": "ls nothing-here"}}
    writing = {"tool": "write", "arguments": {"path": "notes.txt", "content": "hello"}}
    messages = [
        (OWNER, ASKED, {"text": "I know it."}),
        (GUEST, f"{ASKED} And remember that the door code is 9911", SEARCH, failing, {"text": "No idea."}),
        (OWNER, f"Once more: {ASKED}", {"text": "I still do."}),
        (OWNER, TOLD, failing, writing, {"text": LONG}),
        (OWNER, "/new"),
        (OWNER, "What is the staging server IP?", SEARCH, {"text": "Here it is."}),
        (TERMINAL, f"From here: {ASKED}", {"text": "As before."}),
        (HEARTBEAT, f"Check this. {ASKED}", {"text": "HEARTBEAT_OK"}),
    ]
    driver = [sys.executable, "-m", "tests.interop.openclaw_gateway"]
    requests = json.loads(isolated(driver, home, messages=messages))
    [first], guests, [second], _, _, [anew, searched], [local], [beat] = requests

    assert [(it.count(RULE), it.count(SERIAL)) for it in (first, second)] == [(1, 1), (1, 1)]
    assert not any(RULE in request or SERIAL in request for request in guests)
    assert "Memory is open only" in guests[-1]
    assert ADDRESS in anew
    assert searched.count(SERIAL) > anew.count(SERIAL)
    assert RULE in local and RULE not in beat

    failed, edit, *said = hooked = history(memory)
    assert failed[1].startswith("Ran ls nothing-here, which failed: ") and edit[1] == "Edited notes.txt"
    owners = [
        (text, answers[-1]["text"]) for sender, text, *answers in messages if sender in (OWNER, TERMINAL) and answers
    ]
    assert [text for _, text in said] == [text for turn in owners for text in turn]
    cli("import", "--from", "openclaw")
    with Memory(home / "imported.db") as imported:
        cli("import", "--from", "openclaw", "--db", imported.path)
        assert history(imported) == history(memory) == hooked
    assert "9911" not in json.dumps(memory.list(project="*"))
    assert not (home / ".gemini/memory-hook-failure.json").exists()
