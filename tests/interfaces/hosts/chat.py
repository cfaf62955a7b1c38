"""Plays a host, with payloads in the shapes that it sends. Those of agy follow its description: it was not run."""

import io
import json
import sys

import pytest

from _agy_memory.hosts import host_named
from _agy_memory.interfaces.cli import main
from _agy_memory.text.secrets import clean

NAS = "The NAS is at 10.0.0.5"
PROMPT = {"agy": "PreInvocation", "claude": "UserPromptSubmit", "gemini": "BeforeAgent", "codex": "UserPromptSubmit"}
on_four_hosts = pytest.mark.parametrize("chat", PROMPT, indirect=True)


def on(*hosts):
    return pytest.mark.parametrize("chat", hosts, indirect=True)


class Chat:
    def __init__(self, host, home, monkeypatch, capsys):
        self.host, self.session, self.turn, self.folder = host, "s1", 0, home
        self.transcript, self.calls = home / "transcript.jsonl", 0
        self._monkeypatch, self._capsys = monkeypatch, capsys

    def raw(self, words, sent):
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sent)))
        assert main(["hook", *words]) == 0
        return json.loads(self._capsys.readouterr().out)

    def payload(self, **fields):
        if self.host == "agy":
            common = {"conversationId": self.session, "workspacePaths": [str(self.folder)]}
            return common | {"transcriptPath": str(self.transcript)} | fields
        turn = {"claude": {"prompt_id": f"t{self.turn}"}, "codex": {"turn_id": f"t{self.turn}"}}.get(self.host, {})
        return (
            {"session_id": self.session, "cwd": str(self.folder), "transcript_path": str(self.transcript)}
            | turn
            | fields
        )

    def send(self, event, *flags, **fields):
        """The injected text, from an answer in exactly the host's shape."""
        answer = self.raw([self.host, event, *flags], json.dumps(self.payload(**fields)).encode())
        self.notice = answer.pop("systemMessage", "")
        if not answer:
            return ""
        if self.host == "agy":
            text = answer["injectSteps"][0]["systemMessage"]["systemMessage"]
            assert answer == {"injectSteps": [{"systemMessage": {"systemMessage": text}}]}
        else:
            text = answer["hookSpecificOutput"]["additionalContext"]
            assert answer == {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
        assert len(text.encode()) < 8_000
        assert clean(f"{text}\n\nMy words") == "My words"
        return text

    def start(self):
        return self.send("SessionStart", source="startup") if "SessionStart" in host_named(self.host).events else ""

    def ask(self, prompt):
        self.turn, self.prompt = self.turn + 1, prompt
        fields = {"lastUserInput": prompt, "invocationNum": 0} if self.host == "agy" else {"prompt": prompt}
        return self.send(PROMPT[self.host], **fields)

    def answer(self, reply, *flags):
        if self.host == "gemini":
            return self.send("AfterAgent", *flags, prompt=self.prompt, prompt_response=reply)
        return self.send(
            "Stop", *flags, **{"finalModelOutput" if self.host == "agy" else "last_assistant_message": reply}
        )

    def edit(self, path):
        event, fields = {
            "agy": ("PostToolUse", {"toolCall": {"name": "write_to_file", "args": {"TargetFile": path}}}),
            "claude": ("PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": path, "new_string": "x"}}),
            "gemini": ("AfterTool", {"tool_name": "replace", "tool_input": {"file_path": path}}),
            "codex": (
                "PostToolUse",
                {"tool_name": "apply_patch", "tool_input": {"command": f"*** Begin Patch\n*** Update File: {path}\n"}},
            ),
        }[self.host]
        given = self.send(event, **fields)
        return given + self.send("PreInvocation", invocationNum=1) if self.host == "agy" else given

    def run(self, command, error=None):
        """Runs a command, and returns what the model is handed before it is called again."""
        self.calls += 1
        code, output, key = int(error is not None), error or "", f"call{self.calls}"
        if self.host == "agy":
            call = {"id": key, "name": "run_command", "args": {"CommandLine": command}}
            self.step("PLANNER_RESPONSE", "", tool_calls=[call])
            step = self.step("RUN_COMMAND", output, exit_code=code)
            assert self.send("PostToolUse", toolCall=call, stepIdx=step) == ""
            return self.send("PreInvocation", invocationNum=self.calls)
        fields = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": key}
        if self.host == "gemini":
            response = {"llmContent": output + "\nExit Code: 1" * code, "returnDisplay": output}
            return self.send("AfterTool", **fields | {"tool_name": "run_shell_command", "tool_response": response})
        if self.host == "codex":
            self.log({"type": "event_msg", "payload": {"item": {"id": key, "exit_code": code}}})
        elif code:
            return self.send("PostToolUseFailure", **fields, error=f"Exit code 1\n{error}")
        return self.send("PostToolUse", **fields, tool_response=output)

    def anew(self):
        """Begins another conversation, and returns its opening."""
        self.session += "+"
        self.transcript = self.transcript.with_name(f"{self.session}.jsonl")
        return self.start()

    def compact(self):
        if self.host == "agy":
            self.step("CHECKPOINT", "A summary")
            return self.send("PreInvocation", invocationNum=3, lastUserInput=self.prompt)
        if self.host == "gemini":
            self.log({"type": "user", "content": [{"text": "<state_snapshot>A summary</state_snapshot>"}]})
            return ""
        return self.send("PreCompact", trigger="auto") + self.send("SessionStart", source="compact")

    def log(self, entry):
        with self.transcript.open("a") as file:
            print(json.dumps(entry), file=file)

    def step(self, type, content, **fields):
        index = self.transcript.read_text().count("\n") if self.transcript.exists() else 0
        content = f"<USER_REQUEST>\n{content}\n</USER_REQUEST>" if type == "USER_INPUT" else content
        self.log({"step_index": index, "type": type, "content": content, **fields})
        return index


def said(memory):
    return [record["text"] for record in reversed(memory.list(kind="message", project="*"))]


def stored_bytes(db):
    return b"".join(path.read_bytes() for path in db.parent.iterdir() if path.is_file())
