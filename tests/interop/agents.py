"""Runs a real agent program against a stand-in for its model.

Each run is a process in a network namespace of its own, which holds the stand-in and the program and nothing else.
"""

import fcntl
import json
import os
import pty
import select
import shutil
import struct
import subprocess
import sys
import termios
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

OWN_PROMPT = "[agy-memory internal request]"
PORT = 8099  # free, since the namespace is new
URL = f"http://127.0.0.1:{PORT}"

GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
CODEX_SETTINGS = f"""\
model = "fake"
model_provider = "fake"  # the stand-in
check_for_update_on_startup = false
analytics = {{enabled = false}}
features = {{plugins = false, apps = false, daemon_auto_start = false}}
[model_providers.fake]
name = "fake"
base_url = "{URL}/v1"
env_key = "FAKE_KEY"
wire_api = "responses"
"""
OPENCODE_SETTINGS = {
    "model": "fake/fake",
    "provider": {
        "fake": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {"fake": {}},
        }
    },
}
HERMES_SETTINGS = f"""\
model: {{provider: custom, default: fake, base_url: "{URL}/v1", api_key: dummy, context_length: 200000}}
hooks_auto_accept: true
security: {{allow_lazy_installs: false}}  # or it runs pip by itself
"""
MORE = "../../more-hosts/node_modules"
PROMPT = "PROMPT"  # stands for it in the command of a program that does not read it from standard input
# Each program may run the few tools that the tests have the stand-in call, without asking.
CLAUDE_TOOLS = "Agent,Bash,Write,mcp__agy-memory,mcp__plugin_agy-memory_agy-memory"
PROGRAMS = {
    "claude": {
        "command": [
            "@anthropic-ai/claude-code-linux-{arch}/claude",
            "-p",
            f"--allowedTools={CLAUDE_TOOLS}",
        ],
        "resume": ["--continue"],
        "environment": {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        },
        "settings": {},
    },
    "gemini": {
        "command": [".bin/gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", ""],
        "resume": ["--resume", "latest"],
        "environment": {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        "settings": {".gemini/settings.json": json.dumps(GEMINI_SETTINGS)},
    },
    "codex": {
        "command": [
            ".bin/codex",
            "exec",
            "--skip-git-repo-check",
            "--dangerously-bypass-hook-trust",
            "-s",
            "workspace-write",
        ],
        "resume": ["resume", "--last", "-"],
        "environment": {"FAKE_KEY": "dummy"},
        "settings": {".codex/config.toml": CODEX_SETTINGS},
    },
    "copilot": {
        "command": [
            f"{MORE}/@github/copilot-linux-{{arch}}/copilot",
            "--allow-all-tools",
            "--no-auto-update",
            "-p",
            PROMPT,
        ],
        "resume": ["--continue"],
        "environment": {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "fake",
        },
        "settings": {},
    },
    "opencode": {
        "command": [f"{MORE}/opencode-linux-{{arch}}/bin/opencode", "run", "--title", "Test"],
        "resume": ["--continue"],
        "environment": {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"},
        "settings": {".config/opencode/opencode.json": json.dumps(OPENCODE_SETTINGS)},
    },
    "hermes": {
        "command": ["../../hermes/bin/hermes", "chat", "-Q", "-q", PROMPT],
        "resume": ["--continue"],
        "environment": {},
        "settings": {".hermes/config.yaml": HERMES_SETTINGS},
    },
    "agy": {  # only its engine, which loads no hooks
        "command": ["../../antigravity/bin/python", str(Path(__file__).with_name("agy_engine.py")), URL],
        "resume": [],
        "environment": {},
        "settings": {},
    },
}


class Agent:
    def __init__(self, name, modules, home):
        self.name, self.home, self.program = name, home, PROGRAMS[name]
        first, *rest = self.program["command"]
        self.command = [str(modules / first.format(arch="arm64" if os.uname().machine == "aarch64" else "x64")), *rest]
        assert Path(self.command[0]).exists(), "run .ci/install/hosts first"
        self.folder = home / "my project"
        self.folder.mkdir(exist_ok=True)
        for path, text in self.program["settings"].items():
            (home / path).parent.mkdir(exist_ok=True, parents=True)
            (home / path).write_text(text)
        if name == "opencode":  # it would fetch its plugin package
            (home / ".config/opencode/node_modules").symlink_to(modules / MORE)
            for file in ("package.json", "package-lock.json"):
                shutil.copy(modules / MORE / ".." / file, home / ".config/opencode")

    def ask(self, prompt, *answers, resume=False, headless="user", command=None, keys=()):
        """One turn. Returns the bodies of the model requests, as text.

        The stand-in gives the answers in order, then "OK". An answer has `text`, or `tool` (the end of a tool's name)
        and `arguments`; `tokens` is the size of the context that it reports. The programs run headless here, so a
        setting says whether the prompt counts as the user's. With `keys`, the command runs in a terminal: each is a
        text to wait for on the screen, and what to type then.
        """
        path = os.pathsep.join([str(Path(shutil.which("node")).parent), os.defpath, "/usr/sbin", "/sbin"])
        job = {
            "command": command
            or [prompt if it == PROMPT else it for it in self.command] + self.program["resume"] * resume,
            "environment": {"HOME": str(self.home), "PATH": path, "AGY_MEMORY_HEADLESS": headless}
            | self.program["environment"],
            "prompt": "" if PROMPT in self.command else prompt,
            "answers": answers,
            "keys": keys,
        }
        namespace = ["unshare", "--net", *["--map-root-user"] * bool(os.geteuid())]
        done = subprocess.run(
            [*namespace, sys.executable, __file__],
            input=json.dumps(job),
            env={"PATH": path},
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return [json.dumps(request, ensure_ascii=False) for request in json.loads(done.stdout)]


def anthropic(answer, number):
    if "tool" in answer:
        block = {"type": "tool_use", "id": f"call_{number}", "name": answer["tool"]["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer["arguments"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer["text"]}
    usage = {"input_tokens": answer.get("tokens", 1), "output_tokens": 1}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "model": "x", "content": [], "usage": usage}
    reason = "tool_use" if "tool" in answer else "end_turn"
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]


def google(answer, number):
    if "tool" in answer:
        part = {"functionCall": {"name": answer["tool"]["name"], "args": answer["arguments"]}}
    else:
        part = {"text": answer["text"]}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": answer.get("tokens", 1)}}]


def openai(answer, number):
    if "tool" in answer:
        item = {"type": "function_call", "call_id": f"call_{number}", "arguments": json.dumps(answer["arguments"])}
        item |= answer["tool"]
    else:
        content = [{"type": "output_text", "text": answer["text"]}]
        item = {"type": "message", "id": f"m{number}", "role": "assistant", "content": content}
    usage = {"input_tokens": answer.get("tokens", 1), "output_tokens": 0, "total_tokens": answer.get("tokens", 1)}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}},
    ]


def chat(answer, number):
    if "tool" in answer:
        function = {"name": answer["tool"]["name"], "arguments": json.dumps(answer["arguments"])}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]}
    else:
        delta = {"content": answer["text"]}
    usage = {"prompt_tokens": answer.get("tokens", 1), "completion_tokens": 1, "total_tokens": answer.get("tokens", 1)}
    chunk = {"id": f"c{number}", "object": "chat.completion.chunk", "created": 0, "model": "fake"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if "tool" in answer else "stop"}
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": None}]},
        chunk | {"choices": [end], "usage": usage},
    ]


def offered(request):
    """The tools in a request, each with the fields that a call of it needs."""
    for tool in request.get("tools", []):
        namespace = {"namespace": tool["name"]} if "tools" in tool else {}
        for member in tool.get("functionDeclarations") or tool.get("tools") or [tool.get("function", tool)]:
            yield {"name": member.get("name", ""), **namespace}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        action = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        protocols = {
            "messages": anthropic,
            "responses": openai,
            "completions": chat,
            "streamGenerateContent": google,
            "generateContent": google,
        }
        is_digest = OWN_PROMPT in json.dumps(request)
        if action not in protocols or (action == "completions" and not (request.get("tools") or is_digest)):  # a title
            return self.send_error(404)
        self.server.requests.append({"model": self.path} | request)  # Google names it in the path
        answer = self.server.answers.pop(0) if self.server.answers else {"text": "OK"}
        if "tool" in answer:
            fitting = (tool for tool in offered(request) if tool["name"].endswith(answer["tool"]))
            answer["tool"] = min(fitting, key=lambda tool: len(tool["name"]))
        events = protocols[action](answer, os.urandom(6).hex())
        if action == "generateContent":
            return self.answer("application/json", json.dumps(events[0]))
        named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
        stream = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True))
        return self.answer("text/event-stream", stream + "data: [DONE]\n\n" * (action == "completions"))

    def answer(self, content_type, text):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())


def in_terminal(job):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    environment = job["environment"] | {"TERM": "xterm-256color"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    program = subprocess.Popen(job["command"], env=environment, start_new_session=True, **streams)
    deadline = time.monotonic() + 240

    def wait(is_done):
        shown = b""
        while not is_done(shown):
            assert time.monotonic() < deadline and program.poll() in (None, 0), shown[-3_000:].decode(errors="replace")
            shown += os.read(screen, 65_536) if select.select([screen], [], [], 0.1)[0] else b""

    try:
        for awaited, typed in job["keys"]:
            wait(lambda shown, awaited=awaited: awaited.encode() in shown)
            for keys in (typed, "\r"):  # together they would count as pasted
                time.sleep(1)
                os.write(screen, keys.encode())
        wait(lambda _: program.poll() == 0)
    finally:
        if program.poll() is None:
            os.killpg(program.pid, 9)


def main():
    job = json.load(sys.stdin)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.requests, server.answers = [], job["answers"]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    if job["keys"]:
        in_terminal(job)
    else:
        prompt = job["prompt"].encode()
        subprocess.run(job["command"], input=prompt, env=job["environment"], stdout=sys.stderr, timeout=240, check=True)
    for database in Path(job["environment"]["HOME"]).glob(".gemini/memory.db.worker"):
        with database.open() as lock:  # a worker needs the stand-in until it has ended
            fcntl.flock(lock, fcntl.LOCK_EX)
    json.dump(server.requests, sys.stdout)


if __name__ == "__main__":
    main()
