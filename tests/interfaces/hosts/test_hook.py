"""The payloads have the shapes that the hosts send. Those of agy follow its description: it was not run."""

import io
import json
import random
import sqlite3
import subprocess
import sys

import pytest

from _agy_memory.capture import live
from _agy_memory.capture.cleaning import clean
from _agy_memory.hosts import failures
from _agy_memory.hosts.table import HOSTS
from _agy_memory.interfaces.cli import main
from _agy_memory.memory import conversation
from tests.support import ROOT, fact
from tests.test_layout import SLOW

RULE, NAS = "Always answer in short sentences", "The NAS is at 10.0.0.5"
PROMPT = {"agy": "PreInvocation", "claude": "UserPromptSubmit", "gemini": "BeforeAgent", "codex": "UserPromptSubmit"}
everywhere = pytest.mark.parametrize("chat", HOSTS, indirect=True)


def on(*hosts):
    return pytest.mark.parametrize("chat", hosts, indirect=True)


class Chat:
    """Plays a host."""

    def __init__(self, host, home, monkeypatch, capsys):
        self.host, self.session, self.turn, self.folder = host, "s1", 0, home
        self.transcript = home / "transcript.jsonl"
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
        return self.send("SessionStart", source="startup") if "SessionStart" in HOSTS[self.host].events else ""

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
        return self.send(event, **fields)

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

    def step(self, type, content):
        index = self.transcript.read_text().count("\n") if self.transcript.exists() else 0
        content = f"<USER_REQUEST>\n{content}\n</USER_REQUEST>" if type == "USER_INPUT" else content
        self.log({"step_index": index, "type": type, "content": content})


@pytest.fixture
def chat(request, home, monkeypatch, capsys):
    return Chat(getattr(request, "param", "claude"), home, monkeypatch, capsys)


def said(memory):
    return [record["text"] for record in reversed(memory.list(kind="message", project="*"))]


def stored_bytes(db):
    return b"".join(path.read_bytes() for path in db.parent.iterdir() if path.is_file())


@everywhere
def test_a_conversation_opens_with_rules_and_a_brief_and_is_told_nothing_twice(chat, memory):
    memory.import_records([fact("style", RULE, category="preference"), fact("nas.ip", NAS)])
    memory.add_episode("move", "home", "Moving house", "The boxes are packed")
    given = chat.start() + chat.ask("Where is the NAS?")
    assert [given.count(text) for text in (RULE, NAS, "The boxes are packed")] == [1, 1, 1]
    assert chat.ask("Where is the NAS?") == ""
    memory.add("nas.ip", "The NAS is at 10.0.0.6")
    assert "10.0.0.6" in chat.ask("Where is the NAS?")
    chat.session = "s2"
    assert "10.0.0.6" in chat.ask("Where is the NAS?")
    assert failures.last() is None


@everywhere
def test_a_turn_is_stored_in_the_hosts_project_from_the_very_first_prompt(chat, memory, home):
    chat.folder = home / "shop"
    chat.ask("Remember that the staging server IP is 192.168.1.150")
    assert chat.answer("Noted.") == ""
    records = memory.list(kind="message", project="*")
    assert {(record["session"], record["agent"], record["project"]) for record in records} == {
        ("s1", chat.host, str(chat.folder))
    }
    assert said(memory) == [chat.prompt, "Noted."]
    chat.session = "s2"
    assert "192.168.1.150" in chat.ask("What is the staging server IP?")


def test_claude_stays_in_its_project_when_it_changes_folder(chat, memory, home, monkeypatch):
    memory.add("port", "The shop listens on port 8123", project=str(home / "shop"))
    assert chat.ask("Which port does the shop listen on?") == ""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home / "shop"))
    assert "8123" in chat.ask("Which port does the shop listen on?")


@everywhere
def test_interrupted_repeated_and_continued_turns(chat, memory):
    chat.ask("Start the build")
    chat.ask("Run the tests")
    chat.answer("Running.")
    chat.answer("Running. All pass.")
    chat.ask("Run the tests")
    chat.answer("One fails.")
    assert sorted(said(memory)) == [
        "One fails.",
        "Run the tests",
        "Run the tests",
        "Running. All pass.",
        "Start the build",
    ]


@everywhere
def test_a_secret_never_reaches_the_disk_nor_does_its_echo(chat, memory, db):
    chat.ask("Log in to the NAS with <private>tr0ub4dor</private>")
    chat.send("PostToolUse", toolCall={"args": {"CommandLine": "login tr0ub4dor"}})
    for tool in ("Bash", "run_shell_command"):
        chat.send("PostToolUse", tool_name=tool, tool_input={"command": "login tr0ub4dor"})
    chat.answer("I used tr0ub4dor.")
    assert said(memory)[0] == "Log in to the NAS with [redacted]"
    assert [event["text"] for event in memory.list(kind="event")] == ["Ran a command"]
    assert b"tr0ub4dor" not in stored_bytes(db)


def test_the_transcript_supplies_a_prompt_that_held_a_secret(chat, memory):
    chat.ask("Use <private>tr0ub4dor</private>")
    chat.log({"type": "user", "message": {"content": chat.prompt}})
    chat.answer("I used tr0ub4dor.")
    assert said(memory) == ["Use [redacted]", "I used [redacted]."]


def test_a_locked_file_delays_no_prompt_and_loses_no_turn(chat, memory, db, monkeypatch):
    memory.add("nas.ip", NAS)
    monkeypatch.setattr(live, "PATIENCE", 0.01)
    writer = sqlite3.connect(db, isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    assert NAS in chat.ask("Where is the NAS?")
    chat.log({"type": "user", "message": {"content": chat.prompt}})
    chat.answer("Here.")
    writer.close()
    memory.sync_turn("Later words")
    assert said(memory) == ["Where is the NAS?", "Here.", "Later words"]
    assert failures.last() is None


@everywhere
def test_a_file_that_cannot_be_written_still_gives_context(chat, memory, monkeypatch):
    memory.import_records([fact("style", RULE, category="preference"), fact("nas.ip", NAS)])

    def connect_read_only(path, **options):
        return sqlite3.connect(f"file:{path}?mode=ro", uri=True, isolation_level=None)

    monkeypatch.setattr("_agy_memory.store.connection.connect", connect_read_only)
    given = chat.start() + chat.ask("Where is the NAS?")
    assert RULE in given and NAS in given
    chat.send("Stop", prompt=chat.prompt, lastUserInput=chat.prompt)
    assert "read-only" in failures.last()["error"]


@on("gemini")
def test_what_gemini_adds_to_a_prompt_is_neither_searched_nor_stored(chat, memory):
    memory.add("nas.ip", NAS)
    files = "\n--- Content from referenced files ---\nWhere is the NAS?"
    assert chat.ask(f"<hook_context>Where is the NAS?</hook_context>\n\nExplain @a.txt{files}") == ""
    chat.answer("A list.")
    assert said(memory) == ["Explain @a.txt", "A list."]


@on("agy")
def test_agy_needs_only_its_transcript_and_a_timer_repeats_nothing(chat, memory):
    memory.add("nas.ip", NAS)
    chat.step("USER_INPUT", "Where is the NAS?")
    assert chat.send("PreInvocation", invocationNum=1) == ""
    assert NAS in chat.send("PreInvocation", invocationNum=0)
    for reply in ("Here.", "Still here."):
        chat.step("GENERIC", "The output of a tool")
        chat.step("PLANNER_RESPONSE", reply)
        chat.send("Stop")
        assert chat.send("PreInvocation", invocationNum=0) == ""
    chat.step("USER_INPUT", "Left without an answer")
    chat.send("Stop")
    assert said(memory) == ["Where is the NAS?", "Here.\n\nStill here.", "Left without an answer"]


@everywhere
def test_the_working_buffer_is_handed_back_once_after_a_compaction(chat, memory):
    memory.import_records([fact("style", RULE, category="preference"), fact("nas.ip", NAS)])
    chat.start()
    chat.ask("Remember that the staging server IP is 192.168.1.150")
    chat.answer("Noted.")
    assert NAS in chat.ask("Where is the NAS?")
    chat.edit("src/app.py")
    given = chat.compact() + chat.ask("Where is the NAS now?")
    for text in (RULE, NAS, "user: Where is the NAS?", "assistant: Noted.", "Edited src/app.py", "192.168.1.150"):
        assert text in given
    assert given.count(RULE) == 1
    chat.answer("There.")
    assert chat.ask("Where is the NAS?") == ""
    assert said(memory).count("Where is the NAS?") == 1


def test_a_buffer_that_no_start_hook_fetched_comes_with_the_next_prompt(chat):
    chat.ask("Rename the module")
    chat.send("PreCompact")
    assert "user: Rename the module" in chat.ask("Go on with it")
    assert chat.ask("Go on with it") == ""


@on("agy", "gemini")
def test_all_at_once_stays_within_what_a_host_passes_on(chat, memory):
    words = random.Random(1)
    memory.import_records(fact(f"rule.{n}", f"Rule {n} " + "ü" * 90, category="rule") for n in range(40))
    memory.import_records(fact(f"nas.{n}", f"NAS backup {words.randbytes(900).hex(' ')}") for n in range(3))
    for n in range(8):
        chat.ask(f"Step {n} " + "very long " * 99)
        chat.answer("Done " * 99)
    chat.prompt = "NAS backup"
    assert 6_000 < len((chat.compact() or chat.ask("NAS backup")).encode()) < 8_000


def test_tool_use(chat, memory, home):
    chat.send("PostToolUse", tool_name="Read", tool_input={"file_path": "a.py"})
    for _ in range(2):
        failed = {
            "tool_input": {"command": "export API_TOKEN=abc123xyz789\nmake"},
            "error": "Exit code 2\nno abc123xyz789",
        }
        chat.send("PostToolUseFailure", tool_name="Bash", tool_use_id="c1", **failed)
    chat.edit("../etc/hosts")
    edit, command = memory.list(kind="event")
    assert command["text"] == "Ran export API_TOKEN=[redacted] make, which failed: Exit code 2 no [redacted]"
    assert (command["details"], command["source"], command["session"]) == ({"outcome": "failure"}, "log", "s1")
    assert edit["details"] == {"outcome": "success", "files": [str(home.parent / "etc/hosts")]}


@on("codex")
def test_an_outcome_that_the_host_does_not_give_is_unknown(chat, memory):
    chat.send("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response="", transcript_path=None)
    assert memory.list(kind="event")[0]["details"] == {"outcome": "unknown"}


def test_a_model_reads_a_turn_only_if_setup_named_one(chat, db, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_LLM", "")
    monkeypatch.setenv("AGY_BIN", sys.executable)
    monkeypatch.setattr("_agy_memory.capture.worker.start", lambda store: None)
    for flags in ([], ["--llm", "claude"]):
        chat.ask(f"We talked about the garden {len(flags)} times")
        chat.answer("Yes.", *flags)
    queued = sqlite3.connect(db).execute("SELECT providers FROM queue").fetchall()
    assert [json.loads(providers)[0][0] for (providers,) in queued] == ["claude"]


def test_our_own_call_of_a_model_fires_no_hook(chat, db, monkeypatch):
    monkeypatch.setenv("AGY_INTERNAL_INVOCATION", "1")
    chat.ask("Remember that the NAS is at 10.0.0.5")
    chat.answer("Noted.")
    assert not db.exists()


def test_forget_reaches_what_the_hooks_keep(chat, memory, db):
    memory.add("locker", "The locker code is QX-4471")
    chat.ask("Is the locker code QX-4471?")
    memory.forget("locker")
    assert b"QX-4471" not in stored_bytes(db)


@pytest.mark.parametrize(
    ("words", "sent", "cause"),
    [
        ([], b"{}", "takes a host"),
        (["cursor", "Stop"], b"{}", "is no host"),
        (["claude", "stop"], b"{}", "is no event"),
        (["claude", "Stop", "--db"], b"{}", "only --db and --llm"),
        (["claude", "Stop"], b"", "no JSON object with session_id"),
        (["agy", "Stop"], b"\xff\x00[", "no JSON object with conversationId"),
        pytest.param(["codex", "Stop"], b"[" * 100_000, "no JSON object", id="deep"),
        (["--db=.", "claude", "SessionStart"], b'{"session_id": "s"}', "Cannot open"),
    ],
)
def test_whatever_is_wrong_the_answer_is_valid_and_the_cause_is_kept(chat, words, sent, cause):
    assert chat.raw(words, sent) == {}
    assert cause in failures.last()["error"]


def test_doctor_shows_the_last_failure_even_of_a_damaged_file(chat, cli, db):
    db.parent.mkdir()
    db.write_bytes(b"not a database" * 100)
    sent = json.dumps(chat.payload(prompt="Where is the NAS?"))
    assert cli("hook", "claude", "UserPromptSubmit", stdin=sent).stdout == "{}\n"
    assert "claude UserPromptSubmit" in cli("doctor", code=1).stdout


def test_a_bug_costs_no_context_and_quotes_no_prompt(chat, memory, monkeypatch):
    memory.add("nas.ip", NAS)
    monkeypatch.setattr(conversation.Conversation, "note_prompt", lambda self, prompt, turn: {}[prompt])
    assert NAS in chat.ask("Where is the NAS?")
    assert failures.last()["error"].startswith("KeyError in ") and "NAS" not in failures.last()["error"]


@everywhere
def test_fields_of_any_type_are_no_failure(chat):
    chance = random.Random(1)
    odd = [
        None,
        7,
        -1.5,
        True,
        "",
        "\ud800\0",
        "\x1b[2J",
        "/",
        [],
        [[]],
        ["\0"],
        {},
        {"command": 1},
        {"command": "\ud800\0"},
    ]
    names = sorted(
        {path.partition(".")[0] for path in HOSTS[chat.host].fields.values()} - {"session_id", "conversationId"}
    )
    for event in HOSTS[chat.host].events * 6:
        chat.send(event, **{name: chance.choice(odd) for name in names} | {"tool_name": "Bash"})
        assert failures.last() is None


@everywhere
@pytest.mark.parametrize("prompt", ["Where is the NAS?", "Where is the NAS?\n• <b>a private one</b>"])
def test_the_prompt_hook_imports_nothing_slow(chat, memory, prompt):
    memory.import_records([fact("nas.ip", NAS, details={"racks": [1, 2]})])
    chat.ask("An earlier prompt")
    chat.answer("An earlier answer")
    chat.step("USER_INPUT", prompt)
    command = [sys.executable, "-S", "-X", "importtime", ROOT / "agy_memory.py", "hook", chat.host, PROMPT[chat.host]]
    sent = json.dumps(chat.payload(prompt=prompt))
    done = subprocess.run(command, input=sent, capture_output=True, text=True, check=True)
    assert NAS in done.stdout
    assert SLOW.isdisjoint(line.rpartition("|")[2].strip() for line in done.stderr.splitlines())
